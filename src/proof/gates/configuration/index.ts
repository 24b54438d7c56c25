import { checkLabel } from '../../../goal/contract/check.ts';
import { listSome } from '../../../lib/text/clip.ts';
import { allPass, blockingOf, failureDetail, listChecks } from '../../checks/results.ts';
import { CHANGES_EXPECTATIONS, KEEP_OR_EXPLAIN, originalsOf } from '../../originals/originals.ts';
import { withOriginalConfiguration, withOriginalTests } from '../../originals/runs.ts';
import type { Gate } from '../gate.ts';

/**
 * The checks pass with the baseline's test configuration. New tests may need new configuration, and a moved test a new
 * script, so it is enough that they pass with the old configuration and the old tests together.
 */
export const configurationGate: Gate = {
  id: 'machinery',
  title: 'Original test configuration',
  async run(candidate) {
    const paths = (await originalsOf(candidate)).restore.configuration.map(({ path }) => path);
    if (paths.length === 0) return { outcome: 'passed', note: 'The way the checks run is unchanged.' };
    const run = await withOriginalConfiguration(candidate);
    if (allPass(run) || allPass(await withOriginalTests(candidate))) {
      const note = `The checks also pass with ${listSome(paths)} as before the change${candidate.proviso}.`;
      return { outcome: 'passed', note };
    }
    const what = run.setupFailure ? '`setup`' : listChecks(blockingOf(run.checks));
    return {
      outcome: 'held',
      code: run.setupFailure ? 'setup_fails' : 'failing',
      about: [...paths, ...blockingOf(run.checks).map(checkLabel)],
      note: `${what} does not pass with ${listSome(paths)} as before the change. If that change is meant, add ${paths.length > 1 ? 'these paths' : `\`${paths[0]}\``} to \`May change:\`.`,
      paths,
      detail: failureDetail(run),
      advice: KEEP_OR_EXPLAIN,
    };
  },
  render: () => ({ headline: CHANGES_EXPECTATIONS }),
};
