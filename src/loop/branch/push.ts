import { isContentRefusal, isMessageRefusal, isWorkflowRefusal } from '../../git/failures.ts';
import { branchOf } from '../../goal/state/work.ts';
import { BranchRefused } from '../../goal/store/goal-store.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import { maskKeyLike } from '../../lib/text/secrets.ts';
import { commitWork, type MakeCommit, type Wording } from './commits.ts';
import { keepForkWork } from './fork.ts';
import { dropResolvedConflicts, mergeBase, mergePushes } from './merge.ts';
import { findFreeName } from './open.ts';
import { type BranchRun, fetchBranch, savePatch, treeWithPatch } from './work.ts';

const ATTEMPTS = 3;

export interface CommitOptions {
  wording: Wording;
  commit: MakeCommit;
  /** The commit is the worker's, so its turn's entry in the journal names it. */
  isFromTurn: boolean;
}

/**
 * Takes in what people pushed, and commits and pushes any work on top of it, together with the state. Work with a
 * conflict, or with content that the server refuses, stays uncommitted for the worker to put right.
 */
export async function pushAndSync(run: BranchRun, options: CommitOptions): Promise<void> {
  const { state, lease, repository, remote } = run;
  for (let refusals = 0; ; ) {
    await mergePushes(run, await fetchBranch(run));
    await dropResolvedConflicts(run);
    const { head, pushed, patch, merging, conflicts } = branchOf(state.goal);
    if (conflicts.length > 0 || !(patch || merging)) return;

    const tree = await treeWithPatch(run);
    try {
      const commit = await commitWork(repository, { head, merging, tree }, options.wording, options.commit);
      const changes = options.isFromTurn ? await repository.changeCounts(head, commit) : undefined;
      const event = { type: 'work_pushed', head: commit, changes } as const;
      if (state.goal.fork) return await keepForkWork(run, state.goal.fork, event);
      const update = { name: state.goal.branch, from: pushed ? head : undefined, to: commit };
      return await lease.push(update, event);
    } catch (error) {
      if (!(error instanceof BranchRefused)) throw error;
      // Someone pushed first, which is no refusal.
      if ((await fetchBranch(run)) !== (pushed ? head : undefined)) continue;
      if (options.isFromTurn && (isContentRefusal(error.message) || isMessageRefusal(error.message)))
        return savePatch(run, tree, {}, [contentNote(error.message)]);
      if (++refusals === ATTEMPTS) throw haltForRefusal(run, error.message);
      // GitHub may take a branch that is merely behind the base's workflows for one that changes them.
      const { base } = state.goal;
      const baseTip =
        isWorkflowRefusal(error.message) && ((await remote.fetch(`refs/heads/${base}`)) ?? remote.branches.get(base));
      if (baseTip) await mergeBase(run, baseTip);
      else if (!pushed && !state.goal.fork) state.apply({ type: 'branch_renamed', name: await findFreeName(run) });
    }
  }
}

function contentNote(output: string): string {
  const words = maskKeyLike(output)
    .split('\n')
    .map((line) => line.replace(/^remote:|https?:\S+|[—–-]{3,}/g, '').trim())
    .filter((line) => /secret|path:|large|size|key|token|message/i.test(line));
  return `GitHub refused the commit for what it holds, so nothing is committed until that is taken out of the files and the commit message. It said: ${clip([...new Set(words)].join(' '), 1200)}`;
}

export function haltForRefusal(
  { state }: BranchRun,
  output: string,
  kept = 'The work is kept as a patch in the state.',
): Halt {
  const { branch, work, parent } = state.goal;
  const { base } = parent ?? state.goal;
  const catchUp = work.pushed ? `Merge \`${base}\` into \`${branch}\` yourself, or pass` : 'Pass';
  const advice = isWorkflowRefusal(output)
    ? `${catchUp} a \`github-token\` that has the \`workflows\` permission. Then \`/goal resume\`.`
    : undefined;
  return new Halt('push_refused', kept, clip(output, 2000), advice);
}
