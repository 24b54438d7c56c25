import { isRefusal } from '../../git/failures.ts';
import type { Identity, ServerCommit } from '../../git/repository.ts';
import { BranchRefused } from '../../goal/store/goal-store.ts';
import type { BranchRun } from './work.ts';

/** Has the server make a commit of objects that it already holds. */
export type Signer = (tree: string, parents: readonly string[], message: string) => Promise<ServerCommit>;

export interface UnsignedCommit {
  tree: string;
  parents: readonly string[];
  /** A sign-off has to name the author, and the server decides who that is. */
  message: (author: Identity) => string;
}

/**
 * The commit as the server signs it, fetched, or `undefined` if the server does not sign for this token. The tree goes
 * up on `scratchRef` first, so that the branch still moves in one atomic push with the state.
 */
export async function signCommit(
  { repository, remote, lease }: BranchRun,
  signer: Signer,
  scratchRef: string,
  { tree, parents, message }: UnsignedCommit,
): Promise<string | undefined> {
  const carrier = await repository.commit(tree, parents, 'To be signed [skip ci]\n');
  await lease.confirm();
  await remote
    .withRetries(() => remote.git(['push', remote.url, `+${carrier}:${scratchRef}`]))
    .catch((error: unknown) => {
      throw isRefusal(error) ? new BranchRefused(error.output) : error;
    });
  try {
    const expected = message(repository.identity);
    let made = await signer(tree, parents, expected);
    if (made.isSigned && message(made.author) !== expected) made = await signer(tree, parents, message(made.author));
    if (!made.isSigned) return undefined;
    const commit = await remote.fetch(made.id);
    const found = commit && (await repository.git(['log', '-1', '--format=%T %P', commit]));
    if (found !== [tree, ...parents].join(' '))
      throw new Error(`The signed commit ${made.id} is not the one that was asked for.`);
    return commit;
  } finally {
    // A scratch ref that stays behind is overwritten by the next commit.
    await remote.git(['push', remote.url, `:${scratchRef}`]).catch(() => {});
  }
}
