import { type Baseline, type CheckResult, failedNames, resultFor } from '../../../goal/state/checks.ts';
import { hasFailed, type Proof } from '../../../goal/state/proof/evidence.ts';
import { type Change, cleanRoomTrial, type ProofOptions } from '../../../proof/candidate.ts';
import { failsOnlyAsBefore } from '../../../proof/checks/known-failures.ts';
import { checksGate } from '../../../proof/gates/checks/index.ts';
import { cleanRoomGate } from '../../../proof/gates/clean-room/index.ts';
import type { Gate } from '../../../proof/gates/gate.ts';
import { mechanicalGates } from '../../../proof/gates/index.ts';
import { protectedGate } from '../../../proof/gates/protected/index.ts';
import { strayFilesGate } from '../../../proof/gates/stray-files/index.ts';
import { prove } from '../../../proof/prove.ts';
import type { Trials } from '../../../proof/trials/trials.ts';

export type ReviewOptions = ProofOptions & { baseline: Baseline; trials: Trials };

/** The gates that need no model. A failure ends nothing, unless it is that of `setup`. */
export async function runGates(change: Change, options: ReviewOptions): Promise<Proof> {
  const { trials, plan, baseline } = options;
  const { checks, setupFailure } = await trials.run(cleanRoomTrial(change.head, plan));
  if (setupFailure) return prove(change, [cleanRoomGate], options);
  const known = { ...options, tolerates: failsOnlyAsBefore };
  const checked = await prove(change, [checksGate], known);

  // The other gates see past tests that the change breaks, as they see past those that were red before it.
  const excused = { ...baseline, checks: baseline.checks.map((old) => withFailuresOf(resultFor(checks, old), old)) };
  const rest = hasFailed(checked) ? { ...options, baseline: excused, tolerates: () => true } : known;
  const skipped: Gate[] = [checksGate, cleanRoomGate, strayFilesGate, protectedGate];
  // A held finding with paths makes later gates distrust the tests, so protected paths come last.
  const gates = [...mechanicalGates.filter((gate) => !skipped.includes(gate)), protectedGate];
  return prove(change, gates.map(neverFailing), rest, checked);
}

function neverFailing(gate: Gate): Gate {
  const run: Gate['run'] = async (candidate, proof) => {
    const finding = await gate.run(candidate, proof);
    return finding.outcome === 'failed' ? { ...finding, outcome: 'held' } : finding;
  };
  return { ...gate, run };
}

/** The old code's result, as it would be if the tests that fail `now` had failed there too. */
function withFailuresOf(now: CheckResult | undefined, old: CheckResult): CheckResult {
  if (now?.outcome !== 'failed' || !now.tests || !old.tests) return old;
  const names = failedNames(now);
  const others = old.tests.cases.filter(({ name, status }) => status !== 'failed' && !names.includes(name));
  const cases = [...others, ...now.tests.cases.filter(({ status }) => status === 'failed')];
  const passed = Math.min(now.tests.passed, others.filter(({ status }) => status === 'passed').length);
  const { failed, unloaded } = now.tests;
  return { ...old, outcome: 'failed', tests: { ...old.tests, cases, passed, failed, unloaded } };
}
