import { pathMatcher } from '../contract/paths.ts';
import { redact } from '../git/redact.ts';
import { startedWork } from '../goal/work.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import { listSome } from '../text/clip.ts';
import type { Secrets } from '../text/secrets.ts';
import type { BranchRun } from './work.ts';

/** The tree in the worker's checkout, less what may not be committed, and a note on each thing that was taken out. */
export async function collectWork(
  run: BranchRun & { secrets: Secrets },
  checkout: SandboxedCheckout,
  merging = startedWork(run.state.goal).merging,
): Promise<{ tree: string; notes: string[] }> {
  const snapshot = await checkout.workTree.snapshot();
  const allowed = await undoProtected(run, snapshot.tree, merging);
  const masked = await redact(run.repository, startedWork(run.state.goal).head, allowed.tree, run.secrets);
  const notes = [
    allowed.paths.length > 0 && `Changes to protected paths were undone: ${listSome(allowed.paths)}.`,
    masked.paths.length > 0 && `A secret was taken out of ${listSome(masked.paths)} before the commit.`,
    ...snapshot.leftOut.slice(0, 10).map(({ path, why }) => `${listSome([path])} was left out of the commit: ${why}.`),
  ];
  return { tree: masked.tree, notes: notes.filter((note) => note !== false) };
}

/**
 * `tree` without the worker's changes to protected paths: those of this turn, and those that it committed before the
 * path became protected. What people committed stays.
 */
async function undoProtected(
  { state, repository }: BranchRun,
  tree: string,
  merging: string | undefined,
): Promise<{ tree: string; paths: string[] }> {
  const { head, baseline, plan } = startedWork(state.goal);
  const isProtected = pathMatcher(plan.protect);
  // What a merge brought in is not the worker's doing.
  const given = merging ? (await repository.merge(head, merging)).tree : head;
  const recent = (await repository.changes(given, tree)).filter(({ path }) => isProtected(path));
  const committed = (await repository.changes(baseline.commit, head)).filter(({ path }) => isProtected(path));
  const own = committed.length > 0 ? await repository.pathsCommittedByUs(baseline.commit, head) : new Set();
  const undone = [...recent, ...committed.filter(({ path }) => own.has(path) && path !== plan.prd)];
  return { tree: await repository.undo(tree, undone), paths: [...new Set(undone.map(({ path }) => path))] };
}
