import { Halt } from '../errors/errors.ts';
import type { Repository } from '../git/repository.ts';
import { branchOf } from '../goal/work.ts';
import type { BranchRun } from './work.ts';

/** The commit that the work is measured against: where it started, or the base as last merged in. */
export async function baselineCommit({ state, repository, remote }: BranchRun, baseTip: string): Promise<string> {
  const { branch, base, adopted, work } = state.goal;
  const { head } = branchOf(state.goal);
  const fork = await repository.mergeBase(baseTip, head);
  if (!fork) throw new Halt('unsupported_repository', `\`${branch}\` shares no history with \`${base}\`.`);
  if (adopted && (await remote.obtain(adopted))) return withBase(repository, adopted, fork);
  const known = work.baseline?.commit;
  if (!known || !(await repository.resolve(`${known}^{commit}`))) return fork;
  // Once the goal's own commits have been merged into the base, the fork point would hide them from the proof.
  const stillFits =
    (await repository.mergeBase(known, head)) === known &&
    (fork === head || (await repository.mergeBase(fork, known)) === fork);
  return stillFits ? known : fork;
}

/** A person's tests and the base's newer ones both bind the worker, so the baseline is their merge. It is never pushed. */
async function withBase(repository: Repository, theirs: string, fork: string): Promise<string> {
  if ((await repository.mergeBase(theirs, fork)) === fork) return theirs;
  const { tree, conflicts } = await repository.merge(theirs, fork);
  const unresolved = (await repository.changes(theirs, tree)).filter(({ path }) => conflicts.includes(path));
  return repository.commit(await repository.undo(tree, unresolved), [theirs, fork], 'Baseline\n', '@1 +0000');
}
