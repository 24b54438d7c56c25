import type { CheckRun } from '../../../goal/state/checks.ts';
import { fenced } from '../../../lib/markdown/escape.ts';
import { details } from '../../../lib/markdown/layout.ts';
import { allPass, blockingOf, failureDetail, listChecks } from '../../checks/results.ts';
import { missingDependency, missingProgram } from '../../checks/run.ts';
import type { Gate } from '../gate.ts';

/** `setup` and the checks pass in a fresh checkout of the commit, with a fresh home. */
export const cleanRoomGate: Gate = {
  id: 'clean_room',
  title: 'Fresh checkout',
  async run(candidate) {
    const run = await candidate.cleanRoom();
    if (allPass(run)) {
      const what = run.checks.length > 0 ? '`setup` and the checks pass' : '`setup` passes';
      return { outcome: 'passed', note: `${what} in a fresh checkout${candidate.proviso}.` };
    }
    const what = run.setupFailure ? '`setup`' : listChecks(blockingOf(run.checks));
    const note = `${what} did not pass in a fresh checkout. Ignored files, patched dependencies and anything outside the commit do not count.${remedyOf(run)}`;
    return { outcome: 'failed', code: 'failing', note, detail: failureDetail(run) };
  },
  // The table of checks shows the worker's checkout, where all may look well.
  render: ({ detail }) => ({ handOff: detail && details('What fails in a fresh checkout', fenced(detail, 4000)) }),
};

/** What was installed by hand in the worker's checkout, and the `setup` that would install it here. */
function remedyOf({ checks }: CheckRun): string {
  const [lack] = blockingOf(checks).flatMap((result) => {
    const program = missingProgram(result);
    return missingDependency(result.excerpt) ?? (program ? { name: program, install: undefined } : []);
  });
  if (!lack) return '';
  const line = lack.install ? `a line such as \`${lack.install}\`` : 'a line that installs it';
  return ` \`${lack.name}\` is missing there. It has to be a declared dependency, or \`setup\` in \`.github/goal.yml\` needs ${line}.`;
}
