import { type CheckRun, isPassing, resultFor } from '../../goal/state/checks.ts';
import { Candidate, type Change, cleanRoomTrial } from '../candidate.ts';
import { allPass } from '../checks/results.ts';
import type { InstallAhead } from '../setup/ahead.ts';
import type { Trials } from '../trials/trials.ts';
import { wholeRunWithOriginalTests } from './runs.ts';

type Options = Candidate['options'] & { trials: Trials };

/** Load may have caused a failure, so only a run with none is kept. */
const isSound = (run: CheckRun): boolean => allPass(run) && !run.isUnbuilt && run.timedOutAfter === undefined;

/** The clean room's run. If the whole suite has to run with the original tests too, that goes on beside it. */
export async function cleanRoomBesideOriginals(
  change: Change,
  options: Options,
  ahead: InstallAhead,
): Promise<CheckRun> {
  const { trials, plan } = options;
  const cleanRoom = cleanRoomTrial(change.head, plan);
  const originals = await foresee(change, options);
  if (!originals) return trials.run(cleanRoom);
  const needless = new AbortController();
  await using lane = trials.beside(needless.signal);
  lane.checkouts.ahead = ahead;
  const isKept = (run: CheckRun): boolean =>
    isSound({ ...run, checks: run.checks.filter((result) => !originals.isEnough(result)) });
  // The gate asks for this run in its turn, and meets any error itself.
  const beside = lane.run(originals, isKept).catch(() => {});
  let run: CheckRun | undefined;
  try {
    return (run = await trials.run(cleanRoom, isSound));
  } finally {
    if (!run || !isSound(run)) needless.abort();
    await beside;
  }
}

/** Supposes that the clean room does as the baseline did. A change whose files only a run can sort gives nothing. */
async function foresee(change: Change, options: Options): ReturnType<typeof wholeRunWithOriginalTests> {
  const { trials, plan, baseline } = options;
  await using none = trials.beside(AbortSignal.abort());
  const candidate = new Candidate(change, { ...options, trials: none });
  const checks = plan.checks.flatMap((check) => resultFor(baseline.checks, check) ?? []).filter(isPassing);
  candidate.cleanRoom = async () => ({ checks, rewritten: [], seconds: 0 });
  return await wholeRunWithOriginalTests(candidate).catch(() => undefined);
}
