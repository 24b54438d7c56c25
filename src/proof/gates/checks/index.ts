import { failedNames, readNoTest } from '../../../goal/state/checks.ts';
import { failuresOf, KNOWN_FAILURES, needsApproval } from '../../../goal/state/proof/evidence.ts';
import { listSome } from '../../../lib/text/clip.ts';
import { blockingOf, failureDetail, listChecks } from '../../checks/results.ts';
import type { Gate } from '../gate.ts';

const OUTSIDE_THE_GOAL = `What still fails also failed before the work began. Decide whether it lies outside the goal. If the goal covers it, reject. If it does not, it is no reason to reject: a person will be asked to accept it.`;

/** Every check exits 0. */
export const checksGate: Gate = {
  id: 'checks',
  title: 'Checks',
  async run(candidate) {
    if (!candidate.options.measured && (await candidate.cleanRoom()).setupFailure)
      return { outcome: 'skipped', note: 'They did not run, since `setup` fails.' };
    const results = candidate.latestResults();
    if (results.length === 0) return { outcome: 'skipped', note: 'There are no checks, so the verifier judges alone.' };

    const failed = blockingOf(results);
    if (failed.length === 0) {
      const flaky = results.filter((result) => result.flaky);
      const retried = flaky.length > 0 ? ` Flaky, passing on a second try: ${listChecks(flaky)}.` : '';
      const red = results.filter((result) => result.advisory);
      const aside =
        red.length > 0 ? `, except ${listChecks(red)}, which failed at the baseline too and does not bind` : '';
      const unread = results.some(({ tests }) => tests?.passed) ? [] : results.filter(readNoTest);
      const doubt =
        unread.length > 0 ? ` No test was read from ${listChecks(unread)}, so only the exit code speaks.` : '';
      return { outcome: 'passed', note: `All pass${aside}.${retried}${doubt}` };
    }
    const detail = failureDetail({ checks: failed });
    if (!candidate.toleratesFailures)
      return { outcome: 'failed', code: 'failing', note: `${listChecks(failed)} did not pass.`, detail };
    const known = [...new Set(candidate.known.flatMap(failedNames))];
    const named =
      known.length > 0
        ? ` Known failures: ${listSome(known)}. Any step that follows only when they pass has not run.`
        : '';
    return {
      outcome: 'held',
      code: KNOWN_FAILURES,
      about: failuresOf(results),
      note: `${listChecks(failed)} still fails, as it did at the baseline.${named}`,
      detail,
    };
  },
  render: () => ({ repeatsChecks: true }),
  brief: (finding) => ({ guidance: [needsApproval(finding) && OUTSIDE_THE_GOAL] }),
};
