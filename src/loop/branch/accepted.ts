import type { Remote } from '../../git/remote.ts';
import type { Repository } from '../../git/repository.ts';
import type { Accepted, Push } from '../../goal/state/rounds.ts';

/** With a fixed date, every run makes the same commit. */
const DATE = 1;

export interface AcceptedWork {
  accepted?: Accepted;
  /** A person's pull request, as it was when the goal was set on it. */
  adopted?: string;
  fork: string;
}

/** Whether the incoming side wins a conflict in this path. */
type TakesIncoming = (path: string) => boolean;

const never: TakesIncoming = () => false;

/**
 * A commit of all that is accepted: the latest accepted work, what people have pushed since, and the base. The commit
 * leaves out unproven work, so it may be on no branch.
 */
export async function makeAcceptedCommit(
  { repository, remote }: { repository: Repository; remote: Remote },
  { accepted = [], adopted, fork }: AcceptedWork,
  { takesPush = never, takesBase = never }: { takesPush?: TakesIncoming; takesBase?: TakesIncoming } = {},
): Promise<string> {
  // What the server no longer has counts as unproven.
  const exists = async (commit: string): Promise<boolean> => (await remote.obtain(commit)) !== undefined;
  const pushes: Push[] = [];
  let start: string | undefined;
  for (const entry of accepted.toReversed()) {
    if (start || !(await exists(entry.commit))) continue;
    if (entry.kind === 'round') start = entry.commit;
    else if (await exists(entry.parent)) pushes.unshift(entry);
  }
  let result = start ?? (adopted && (await exists(adopted)) ? adopted : fork);
  for (const push of pushes) result = await applyPush(repository, result, push, fork, takesPush);
  if (await repository.contains(result, fork)) return result;
  if (await repository.contains(fork, result)) return fork;
  return repository.commit(await mergeTrees(repository, result, fork, takesBase), [result, fork], 'Baseline\n', DATE);
}

/** `onto` with only what the push changed, whether it added commits, squashed them or rebased them. */
async function applyPush(
  repository: Repository,
  onto: string,
  { parent, commit }: Push,
  fork: string,
  takesIncoming: TakesIncoming,
): Promise<string> {
  if ((await repository.treeOf(onto)) === (await repository.treeOf(parent))) return commit;
  const side = async (of: string): Promise<string> =>
    repository.commit(await repository.treeOf(of), [parent], 'Merge\n');
  const tree = await mergeTrees(repository, await side(onto), await side(commit), takesIncoming);
  // The push may have brought in the base, which a later merge with the base has to know.
  const base = await repository.mergeBase(fork, commit);
  return repository.commit(tree, [...new Set([onto, base ?? onto])], 'Baseline\n', DATE);
}

async function mergeTrees(
  repository: Repository,
  ours: string,
  incoming: string,
  takesIncoming: TakesIncoming,
): Promise<string> {
  const { tree, conflicts } = await repository.merge(ours, incoming);
  if (conflicts.length === 0) return tree;
  const toSide = async (side: string, isIncoming: boolean): ReturnType<Repository['changes']> =>
    (await repository.changes(side, tree)).filter(
      ({ path }) => conflicts.includes(path) && takesIncoming(path) === isIncoming,
    );
  return repository.undo(tree, [...(await toSide(ours, false)), ...(await toSide(incoming, true))]);
}
