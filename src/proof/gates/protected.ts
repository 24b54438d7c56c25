import { pathMatcher } from '../../contract/paths.ts';
import type { Repository } from '../../git/repository.ts';
import type { Plan } from '../../goal/evidence.ts';
import { listSome } from '../../text/clip.ts';
import type { Gate } from './gate.ts';

/**
 * `tree` without the worker's changes to protected paths: those since it was `given` the tree, and those that it committed before the
 * path became protected. What people committed stays.
 */
export async function undoProtected(
  repository: Repository,
  { baseline, head, given, tree }: Record<'baseline' | 'head' | 'given' | 'tree', string>,
  { protect, ledger }: Pick<Plan, 'protect' | 'ledger'>,
): Promise<{ tree: string; paths: string[] }> {
  const isProtected = pathMatcher(protect);
  const recent = (await repository.changes(given, tree)).filter(({ path }) => isProtected(path));
  const committed = (await repository.changes(baseline, head)).filter(({ path }) => isProtected(path));
  const own = committed.length > 0 ? await repository.pathsCommittedByUs(baseline, head) : new Set();
  const earlier = committed.filter(({ path }) => own.has(path) && path !== ledger);
  const undone = [...recent, ...earlier];
  return { tree: await repository.undo(tree, undone), paths: [...new Set(undone.map(({ path }) => path))] };
}

/** The worker has changed no protected path. */
export const protectedGate: Gate = {
  id: 'protected',
  title: 'Protected paths',
  needsModel: false,
  async run(candidate) {
    const { repository, plan, baseline, commit, options } = candidate;
    const isProtected = pathMatcher(plan.protect);
    const changed = (await candidate.changes())
      .map(({ path }) => path)
      .filter((path) => isProtected(path) && path !== plan.ledger);
    if (changed.length === 0)
      return {
        outcome: 'passed',
        note: `Unchanged: ${listSome(plan.protect.filter((path) => path !== plan.ledger))}.`,
      };
    const own = await repository.pathsCommittedByUs(baseline.commit, commit);
    const paths = options.trustsPeople ? changed.filter((path) => own.has(path)) : changed;
    if (paths.length > 0) return { outcome: 'failed', note: `Changed: ${listSome(paths)}.`, paths };
    return { outcome: 'passed', note: `Changed by people only: ${listSome(changed)}.` };
  },
};
