import { protectionMatcher } from '../../../goal/contract/paths.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Gate } from '../gate.ts';

/** The worker has changed no path since it was protected. */
export const protectedGate: Gate = {
  id: 'protected',
  title: 'Protected paths',
  async run(candidate) {
    const { repository, plan, baseline, commit, change } = candidate;
    const isProtected = protectionMatcher(plan.protect);
    const changed = (await candidate.changes())
      .map(({ path }) => path)
      .filter((path) => isProtected(path) && path !== plan.prd);
    const since = changed.filter((path) => !plan.changedBefore?.includes(path));
    const isWorkers = since.length > 0 && change.trust === 'worker';
    const own = isWorkers ? await repository.pathsCommittedByUs(baseline.commit, commit) : new Set(since);
    const paths = since.filter((path) => own.has(path));
    if (paths.length > 0) return { outcome: 'failed', code: 'changed', note: `Changed: ${listSome(paths)}.`, paths };

    const files = await repository.files(commit);
    const unchanged = plan.protect.filter((pattern) => {
      const matches = protectionMatcher([pattern]);
      return !(plan.prd && matches(plan.prd)) && files.some(matches) && !changed.some(matches);
    });
    const earlier = changed.filter((path) => !since.includes(path));
    const sentences = [
      unchanged.length > 0 && `Unchanged: ${listSome(unchanged)}.`,
      since.length > 0 && `Changed by people only: ${listSome(since)}.`,
      earlier.length > 0 && `Changed before the protection was given: ${listSome(earlier)}.`,
    ];
    return { outcome: 'passed', note: sentences.filter(Boolean).join(' ') || 'No file is in a protected path.' };
  },
};
