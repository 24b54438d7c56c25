import type { RelativeCheck } from '../../../goal/contract/check.ts';
import { isPassing } from '../../../goal/state/checks.ts';
import { type Gain, gainIn } from '../../../goal/state/metric/gain.ts';
import type { SandboxedCheckout } from '../../../sandbox/checkout.ts';
import type { Candidate } from '../../candidate.ts';
import { inFreshCheckout } from '../../checks/check-runner.ts';
import { failureDetail } from '../../checks/results.ts';
import { runChecks } from '../../checks/run.ts';
import { runSetup } from '../../checks/setup.ts';
import { originalsOf } from '../../originals/originals.ts';

type SideName = 'before' | 'after';

interface Unmeasured {
  side: SideName;
  output: string;
}

/**
 * Measures a metric on `before` and on the candidate, in two fresh checkouts that take turns. Both have the baseline's
 * tests and configuration, so a change to the benchmark is no gain. No result is kept for another run, whose machine
 * would differ.
 */
export async function measureGain(
  candidate: Candidate,
  check: RelativeCheck,
  before: string,
): Promise<Gain | Unmeasured> {
  const { checkRunner, repository, baseline } = candidate;
  const { withOriginals } = await originalsOf(candidate);
  const measured = async (commit: string): Promise<string> =>
    repository.commit(await withOriginals(commit), [baseline.commit], 'Proof\n');
  const commits = { before: await measured(before), after: await measured(candidate.commit) };
  return inFreshCheckout(checkRunner, commits.before, (old) =>
    inFreshCheckout(checkRunner, commits.after, (now) => measureInTurn(candidate, check, { before: old, after: now })),
  );
}

async function measureInTurn(
  candidate: Candidate,
  check: RelativeCheck,
  checkouts: Record<SideName, SandboxedCheckout>,
): Promise<Gain | Unmeasured> {
  const { checkRunner } = candidate;
  const order: SideName[] = ['before', 'after'];
  for (const side of order) {
    const { failure } = await runSetup(checkouts[side], checkRunner);
    if (failure) return { side, output: failure.output };
    await runChecks(checkouts[side], candidate.buildsBefore([check]), [], checkRunner.limits);
    await checkouts[side].services.stop();
  }
  const samples: Record<SideName, number[]> = { before: [], after: [] };
  // The sides take turns at going first, so that a machine that warms up or slows down favours neither.
  for (; ; order.reverse()) {
    for (const side of order) {
      const checks = await runChecks(checkouts[side], [check], [], checkRunner.limits);
      await checkouts[side].services.stop();
      const value = checks.find(isPassing)?.value;
      if (value === undefined) return { side, output: failureDetail({ checks }) };
      samples[side].push(value);
    }
    const gain = gainIn(samples, check.metric);
    if (gain) return gain;
  }
}
