import { pathMatcher } from '../../contract/paths.ts';
import { listSome } from '../../text/clip.ts';
import type { Gate } from './gate.ts';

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
      .filter((path) => isProtected(path) && path !== plan.prd);
    if (changed.length === 0)
      return {
        outcome: 'passed',
        note: `Unchanged: ${listSome(plan.protect.filter((path) => path !== plan.prd))}.`,
      };
    const own = await repository.pathsCommittedByUs(baseline.commit, commit);
    const paths = options.trustsPeople ? changed.filter((path) => own.has(path)) : changed;
    if (paths.length > 0) return { outcome: 'failed', note: `Changed: ${listSome(paths)}.`, paths };
    return { outcome: 'passed', note: `Changed by people only: ${listSome(changed)}.` };
  },
};
