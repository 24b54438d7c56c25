import type { Repository } from '../../git/repository.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { Withheld, Workspace } from '../../sandbox/workspace.ts';
import type { CheckLimits } from './run.ts';

/** What it takes to try a commit out. */
export interface CheckRunner {
  workspace: Workspace;
  repository: Repository;
  branch: string;
  recipe: Recipe;
  limits: CheckLimits;
  trusted: TrustedCode;
  withholds?: Withheld;
}

/** The only code that may widen the network or run with the values of `setup-env`. */
export interface TrustedCode {
  /** A commit of the branch that the work goes to. */
  commit: string;
  /** `commit` with the dependencies that a writer approved, which gets `setup-env` and teaches no host. */
  withApproved?: string;
}

export async function rewrittenIn(
  checkout: SandboxedCheckout,
  { repository }: CheckRunner,
  commit: string,
): Promise<string[]> {
  const { tree, leftOut } = await checkout.workTree.snapshot();
  return [...(await repository.changes(commit, tree)), ...leftOut].map(({ path }) => path);
}

export async function inFreshCheckout<T>(
  { workspace, branch, limits, withholds }: CheckRunner,
  commit: string,
  work: (checkout: SandboxedCheckout) => Promise<T>,
): Promise<T> {
  const checkout = await workspace.openCheckout(commit, branch, limits.signal, withholds);
  try {
    return await work(checkout);
  } finally {
    await workspace.closeCheckout(checkout);
  }
}
