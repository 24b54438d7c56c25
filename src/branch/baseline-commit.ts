import { Halt } from '../errors/errors.ts';
import type { Repository } from '../git/repository.ts';
import { branchOf, forkPointOf } from '../goal/work.ts';
import { droppedFromBase } from './rewritten-base.ts';
import type { BranchRun } from './work.ts';

/** The commit that the work is measured against: where it started, or the base as last merged in. */
export async function baselineCommit({ state, repository, remote }: BranchRun, baseTip: string): Promise<string> {
  const { branch, base, adopted, work } = state.goal;
  const { head, merging } = branchOf(state.goal);
  const known = forkPointOf(state.goal);
  // Until the work has been moved onto a rewritten base, it is still measured against the old one.
  const dropped = adopted ? undefined : await droppedFromBase(repository, state.goal, head, baseTip);
  if (dropped) return dropped;
  if (merging && merging === known) return work.baseline?.commit ?? merging;

  const fork = await repository.mergeBase(baseTip, head);
  if (!fork) throw new Halt('unsupported_repository', `\`${branch}\` shares no history with \`${base}\`.`);
  // Once the goal's own commits have been merged into the base, the fork point would hide them from the proof.
  const stillFits =
    !adopted &&
    known !== undefined &&
    (await repository.has(known)) &&
    (await repository.contains(head, known)) &&
    (fork === head || (await repository.contains(known, fork)));
  const start = stillFits ? known : fork;
  state.apply({ type: 'fork_found', commit: start });
  return adopted && (await remote.obtain(adopted)) ? withBase(repository, adopted, fork) : start;
}

/** A person's tests and the base's newer ones both bind the worker, so the baseline is their merge. It is never pushed. */
async function withBase(repository: Repository, theirs: string, fork: string): Promise<string> {
  if ((await repository.mergeBase(theirs, fork)) === fork) return theirs;
  const { tree, conflicts } = await repository.merge(theirs, fork);
  const unresolved = (await repository.changes(theirs, tree)).filter(({ path }) => conflicts.includes(path));
  return repository.commit(await repository.undo(tree, unresolved), [theirs, fork], 'Baseline\n', '@1 +0000');
}
