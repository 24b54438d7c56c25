import type { Repository } from '../../git/repository.ts';
import { listSome } from '../../lib/text/clip.ts';
import { MASK, maskKeyLike } from '../../lib/text/secrets.ts';
import type { Goal } from '../state/goal.ts';
import { branchOf, withBranch } from '../state/work.ts';
import { maskedForStore } from './masking.ts';

/** GitHub's limit for one file. */
const LARGEST_BLOB = 100 * 1024 * 1024;

/**
 * Ever smaller forms of a goal whose state the server refused, as push protection may. What it objects to is left out
 * and never disguised, since it may be a real key. The run's own copy stays whole.
 */
export async function* reducedForms(repository: Repository, goal: Goal, refusal: string): AsyncGenerator<Goal> {
  yield maskedForStore(await withoutSuspectFiles(repository, goal, refusal), maskKeyLike, maskKeyLike);
  yield maskedForStore(withoutWork(goal), (text) => text.replace(/[^\s`]{12,}/g, MASK), maskKeyLike);
}

async function withoutSuspectFiles(repository: Repository, goal: Goal, refusal: string): Promise<Goal> {
  if (!goal.work.patch) return goal;
  const branch = branchOf(goal);
  // A merge that lacked some files would undo the other side's changes to them.
  if (branch.merging || !(await repository.has(branch.head))) return withoutWork(goal);
  const tree = await repository.applyPatch(branch.head, goal.work.patch);
  const changes = await repository.changes(branch.head, tree);
  const isTooLarge = Number(await repository.git(['cat-file', '-s', goal.work.patch])) > LARGEST_BLOB;
  const suspects = [];
  for (const change of changes) {
    const diff = await repository.diff(branch.head, tree, '--unified=0', '--', change.path).catch(() => undefined);
    const lines = diff?.slice(diff.indexOf('\n@@')) ?? '';
    const isLarge = isTooLarge && (diff === undefined || diff.length > 2 ** 20 || /^Binary files/m.test(diff));
    if (isLarge || refusal.includes(`path: ${change.path}:`) || maskKeyLike(lines) !== lines) suspects.push(change);
  }
  if (suspects.length === 0) return goal;
  const rest = await repository.undo(tree, suspects);
  const patch = suspects.length < changes.length ? await repository.writePatch(branch.head, rest) : undefined;
  const work = withBranch(goal.work, { ...branch, patch });
  return withRefusalNoted({ ...goal, work }, `the unfinished changes to ${listSome(suspects.map(({ path }) => path))}`);
}

function withoutWork(goal: Goal): Goal {
  if (!goal.work.patch) return goal;
  const work = withBranch(goal.work, { ...branchOf(goal), patch: undefined, merging: undefined, conflicts: [] });
  return withRefusalNoted({ ...goal, work }, 'the changes since the last commit');
}

function withRefusalNoted(goal: Goal, what: string): Goal {
  const note = `GitHub refused to store ${what}, so a later run will not have them.`;
  return { ...goal, cautions: [...(goal.cautions ?? []), note], feedback: [...goal.feedback, note] };
}
