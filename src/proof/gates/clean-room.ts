import { allPass, failing, failureDetail, labels } from '../checks/results.ts';
import type { Gate } from './gate.ts';

/** `setup` and the checks pass in a fresh checkout of the commit, with a fresh home. */
export const cleanRoomGate: Gate = {
  id: 'clean_room',
  title: 'Clean room',
  needsModel: false,
  async run(candidate) {
    const run = await candidate.cleanRoom();
    if (allPass(run)) {
      const what = run.checks.length > 0 ? '`setup` and the checks pass' : '`setup` passes';
      return { outcome: 'passed', note: `${what} in a fresh checkout${candidate.proviso}.` };
    }
    const what = run.setupFailure ? '`setup`' : labels(failing(run.checks));
    const note = `${what} did not pass in a fresh checkout. Ignored files, patched dependencies and anything outside the commit do not count.`;
    return { outcome: 'failed', note, detail: failureDetail(run) };
  },
};
