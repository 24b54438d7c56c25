import { pathMatcher } from '../contract/paths.ts';
import { redact } from '../git/redact.ts';
import { startedWork } from '../goal/work.ts';
import type { Snapshot } from '../sandbox/tree/work-tree.ts';
import { listSome } from '../text/clip.ts';
import type { Secrets } from '../text/secrets.ts';
import type { BranchRun } from './work.ts';

const MOST_REASONS = 5;

export interface CollectedWork {
  tree: string;
  /** What was taken out, for the worker and the turn's report. */
  notes: string[];
  /** Every reason for which a file of the checkout is not in the tree. */
  leftOut: string[];
}

/** The tree of the worker's checkout, less what may not be committed. */
export async function collectWork(
  run: BranchRun & { secrets: Secrets },
  snapshot: Snapshot,
  merging = startedWork(run.state.goal).merging,
): Promise<CollectedWork> {
  const allowed = await undoProtected(run, snapshot.tree, merging);
  const masked = await redact(run.repository, startedWork(run.state.goal).head, allowed.tree, run.secrets);
  const reasons = [...Map.groupBy(snapshot.leftOut, ({ why }) => why)];
  const unfit = reasons.slice(0, MOST_REASONS).map(([why, files]) =>
    leftOutNote(
      files.map(({ path }) => path),
      why,
    ),
  );
  const others = reasons.slice(MOST_REASONS).flatMap(([, files]) => files.map(({ path }) => path));
  if (others.length > 0) unfit.push(leftOutNote(others, 'git cannot take it'));
  const generated =
    snapshot.generated.length > 0 ? [leftOutNote(snapshot.generated, '`setup` or a check generates it')] : [];
  const notes = [
    allowed.paths.length > 0 && `Changes to protected paths were undone: ${listSome(allowed.paths)}.`,
    masked.paths.length > 0 && `A secret was taken out of ${listSome(masked.paths)} before the commit.`,
    ...unfit,
  ];
  return { tree: masked.tree, notes: notes.filter((note) => note !== false), leftOut: [...unfit, ...generated] };
}

function leftOutNote(paths: readonly string[], why: string): string {
  return `${paths.length > 1 ? 'Each of ' : ''}${listSome(paths)} was left out of the commit: ${why}.`;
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
