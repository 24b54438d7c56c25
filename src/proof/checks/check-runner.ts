import type { Check } from '../../contract/check.ts';
import type { Repository } from '../../git/repository.ts';
import type { CheckResult } from '../../goal/evidence.ts';
import type { Recipe } from '../../goal/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import { type CheckLimits, runChecks } from './run.ts';
import { runSetup } from './setup.ts';

/** What it takes to try a commit out. */
export interface CheckRunner {
  workspace: Workspace;
  repository: Repository;
  branch: string;
  recipe: Recipe;
  limits: CheckLimits;
}

export interface CheckRun {
  /** The output of a `setup` that failed. No check ran then. */
  setupFailure?: string;
  checks: CheckResult[];
  /** Files that `setup` and the checks created, changed or deleted. */
  rewritten: string[];
}

export async function rewrittenIn(
  checkout: SandboxedCheckout,
  { repository }: CheckRunner,
  commit: string,
): Promise<string[]> {
  const { tree } = await checkout.workTree.snapshot();
  return (await repository.changes(commit, tree)).map(({ path }) => path);
}

async function runInCheckout(
  checkout: SandboxedCheckout,
  checkRunner: CheckRunner,
  commit: string,
  checks: readonly Check[],
  baseline: readonly CheckResult[],
): Promise<CheckRun> {
  const setupFailure = (await runSetup(checkout, checkRunner)).failure?.output;
  if (setupFailure) return { setupFailure, checks: [], rewritten: [] };
  return {
    checks: await runChecks(checkout, checks, baseline, checkRunner.limits),
    rewritten: await rewrittenIn(checkout, checkRunner, commit),
  };
}

export async function inFreshCheckout<T>(
  { workspace, branch }: CheckRunner,
  commit: string,
  work: (checkout: SandboxedCheckout) => Promise<T>,
): Promise<T> {
  const checkout = await workspace.openCheckout(commit, branch);
  try {
    return await work(checkout);
  } finally {
    await workspace.closeCheckout(checkout);
  }
}

/** Runs `setup` and the checks on a tree that was put together for the proof. */
export async function runOnTree(
  checkRunner: CheckRunner,
  tree: string,
  parent: string,
  checks: readonly Check[],
  baseline: readonly CheckResult[],
): Promise<CheckRun> {
  const commit = await checkRunner.repository.commit(tree, [parent], 'Proof\n');
  return inFreshCheckout(checkRunner, commit, (checkout) =>
    runInCheckout(checkout, checkRunner, commit, checks, baseline),
  );
}
