import { branchOf } from '../../goal/state/work.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { findDroppedCommit } from './rewritten-base.ts';
import type { BranchRun } from './work.ts';

/** The commit of the base that the work stands on: where it started, or the base as last merged in. */
export async function findForkPoint({ state, repository }: BranchRun, baseTip: string): Promise<string> {
  const { branch, base, adopted } = state.goal;
  const { head, merging } = branchOf(state.goal);
  const known = state.goal.forkPoint;
  // Until the work has been moved onto a rewritten base, it is still measured against the old one.
  const dropped = adopted ? undefined : await findDroppedCommit(repository, state.goal, head, baseTip);
  if (dropped) return dropped;
  if (merging && merging === known) return merging;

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
  return start;
}
