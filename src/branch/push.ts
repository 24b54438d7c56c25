import { Halt } from '../errors/errors.ts';
import { branchOf } from '../goal/work.ts';
import { BranchRefused } from '../store/goal-store.ts';
import { clip } from '../text/clip.ts';
import { type Commit, commitWork, type Wording } from './commits.ts';
import { dropResolvedConflicts, mergeBase, mergePushes } from './merge.ts';
import { type BranchRun, fetchBase, fetchBranch, workTree } from './work.ts';

const ATTEMPTS = 3;

export interface CommitOptions {
  wording: Wording;
  commit: Commit;
  /** The commit is the worker's, so its turn's entry in the journal names it. */
  isTurns: boolean;
}

/** Takes in what people pushed, and commits and pushes any work on top of it, together with the state. */
export async function pushAndSync(run: BranchRun, options: CommitOptions): Promise<void> {
  const { state, lease, repository } = run;
  for (let attempt = 1; ; attempt++) {
    const start = state.goal.work.baseline?.commit ?? branchOf(state.goal).head;
    await mergePushes(run, await fetchBranch(run), start);
    await dropResolvedConflicts(run);
    const { head, pushed, patch, merging, conflicts } = branchOf(state.goal);
    if (conflicts.length > 0 || !(patch || merging)) return;

    try {
      const work = { head, merging, tree: await workTree(run) };
      const commit = await commitWork(repository, work, options.wording, options.commit);
      const changes = options.isTurns ? await repository.changeCounts(head, commit) : undefined;
      const update = { name: state.goal.branch, from: pushed ? head : undefined, to: commit };
      return await lease.push(update, { type: 'work_pushed', head: commit, changes });
    } catch (error) {
      if (!(error instanceof BranchRefused)) throw error;
      if (attempt === ATTEMPTS)
        throw new Halt('push_refused', 'The work is kept as a patch in the state.', clip(error.message, 2000));
      // GitHub may take a branch that is merely behind the base's workflows for one that changes them.
      if (/`workflows?` (?:permission|scope)/.test(error.message)) await mergeBase(run, await fetchBase(run));
    }
  }
}
