import { abridge, type CheckResult, type GateResult, isPassing, type Proof, resultFor } from '../goal/evidence.ts';
import type { Room } from '../workspace/room.ts';
import { turnedGreen } from './compare-tests.ts';
import { type Case, failing, labels } from './gates/case.ts';
import { checksGate } from './gates/checks.ts';
import { cleanRoomGate } from './gates/clean-room.ts';
import { protectedGate } from './gates/protected.ts';
import { judgeByOriginals, tryNewTests } from './originals.ts';
import { inFreshRoom, tryInRoom } from './trial.ts';

export interface ProofOptions {
  /** The checks as they ran at the checkpoint. Without one, the clean room's run serves for gate 1 too. */
  results?: readonly CheckResult[];
  /** Hold failing checks for a person instead of ending the proof at gate 1. */
  holdFailures?: boolean;
  /** People's own commits may touch protected paths. */
  trustPeople: boolean;
  /** Gate 6, in the clean room once it has served. `explain` adds the evidence that only a verifier needs. */
  verify?: (proof: Proof, room: Room, explain: () => Promise<Proof>) => Promise<Proof>;
}

/** Runs the gates, cheapest first, and stops at the first that fails outright. */
export async function prove(
  subject: Case,
  { results, holdFailures, trustPeople, verify }: ProofOptions,
): Promise<Proof> {
  const { lab, plan, baseline, commit } = subject;
  const proof = (gates: GateResult[], checks: readonly CheckResult[]): Proof => ({
    commit,
    gates,
    checks: checks.map(abridge),
    fixed: [],
    granted: [],
  });

  const firstGates = async (ran: readonly CheckResult[]): Promise<GateResult[]> => {
    const first = checksGate(ran);
    if (first.outcome === 'failed' && !holdFailures) return [first];
    const held: GateResult = {
      ...first,
      outcome: 'held',
      note: `${labels(failing(ran))} still fails, as it did at the baseline.`,
    };
    return [first.outcome === 'failed' ? held : first, await protectedGate(subject, trustPeople)];
  };
  const hasFailed = (): boolean => gates.some(({ outcome }) => outcome === 'failed');
  const gates = results ? await firstGates(results) : [];
  if (hasFailed()) return proof(gates, results ?? []);

  return inFreshRoom(lab, commit, async (room) => {
    const clean = await tryInRoom(room, lab, commit, results?.filter(isPassing) ?? plan.checks, baseline.checks);
    if (!results && !clean.setupFailure) gates.push(...(await firstGates(clean.checks)));
    if (!hasFailed()) gates.push(cleanRoomGate(clean));
    const checks = (results ?? clean.checks).map((result) => {
      const rerun = resultFor(clean.checks, result) ?? result;
      return { ...rerun, flaky: rerun.flaky ?? result.flaky };
    });
    if (hasFailed()) return proof(gates, checks);

    const { gates: originals, putBack } = await judgeByOriginals(subject, clean);
    const isSound = originals.every(({ outcome }) => outcome !== 'held');
    const judged: Proof = {
      ...proof([...gates, ...originals], checks),
      fixed: isSound
        ? checks.flatMap((result) => turnedGreen(resultFor(baseline.checks, result), result)).slice(0, 500)
        : [],
      granted: putBack.granted.map(({ path }) => path),
    };
    const explain = async (): Promise<Proof> => ({
      ...judged,
      newTests: await tryNewTests(subject, putBack, clean.checks),
    });
    return verify ? verify(judged, room, explain) : judged;
  });
}
