import { abridge, type CheckResult, type GateResult, type Proof } from '../goal/evidence.ts';
import type { Stop, Turn } from '../goal/goal.ts';
import { currentStory, regressions } from '../goal/stories.ts';
import type { Case } from '../proof/gates/case.ts';
import { failsOnlyAsBefore } from '../proof/gates/checks.ts';
import { prove } from '../proof/prove.ts';
import { inFreshRoom, runSetup } from '../proof/trial.ts';
import { type Hearing, verify } from '../proof/verifier.ts';
import type { Bench, Run } from './run.ts';

const GATE_NAMES: Record<GateResult['gate'], string> = {
  checks: 'the checks',
  protected: 'the protected paths',
  clean_room: 'the clean room',
  machinery: 'the original machinery',
  tests: 'the original tests',
  verifier: 'the verifier',
};
const HELD_ADVICE =
  'Make the code pass them as they were. If the goal requires this change, keep it and give the reason in changed_tests; a person must then approve.';

/** Tests the worker's proposal. */
export async function hear(run: Run, bench: Bench, subject: Case, turn: Turn, results: CheckResult[]): Promise<Proof> {
  const { holding, host, secrets } = run;
  const hearing = (): Hearing => ({
    model: bench.verifier,
    secrets,
    goal: holding.goal,
    claim: { ...turn, proposal: turn.proposal === 'blocked' ? 'blocked' : 'complete' },
    onCall: (call) => host.emit({ type: 'tool', by: 'verifier', ...call }),
  });
  host.emit({ type: 'step', text: `Testing the claim "${turn.proposal}"` });

  if (turn.proposal === 'complete') {
    const isStory = currentStory(holding.goal) !== undefined;
    const broken = isStory ? regressions(holding.goal, results) : [];
    return prove(subject, {
      results,
      holdFailures: isStory && broken.length === 0,
      trustPeople: true,
      verify: async (judged, room, explain) => {
        const proof = leftToLaterStories(judged);
        const held = proof.gates
          .filter(({ outcome }) => outcome === 'held')
          .map(({ gate, paths = [] }) => [gate, ...paths].join(' '));
        const unheard = held.filter((key) => !holding.goal.sentBack.includes(key));
        if (unheard.length === 0 || turn.changedTests)
          return verify(
            subject,
            { ...(await explain()), gates: proof.gates, changedTests: turn.changedTests },
            room,
            hearing(),
          );
        holding.update({ sentBack: [...holding.goal.sentBack, ...unheard] });
        return proof;
      },
    });
  }

  // Work that leaves only the baseline's failures can be approved as it is, so it goes through the other gates too.
  if (subject.commit !== subject.baseline.commit && failsOnlyAsBefore(subject, results)) {
    const proof = await prove(subject, {
      results,
      holdFailures: true,
      trustPeople: true,
      verify: (judged, room) => verify(subject, judged, room, hearing()),
    });
    if (proof.verdict) return proof;
  }
  const bare: Proof = { commit: subject.commit, gates: [], checks: results.map(abridge), fixed: [], granted: [] };
  return inFreshRoom(bench.lab, subject.commit, async (room) => {
    await runSetup(room, bench.lab);
    return verify(subject, bare, room, hearing());
  });
}

function leftToLaterStories(proof: Proof): Proof {
  const note = 'Some still fail, and none does worse than before this story. All must pass after the last one.';
  const gates = proof.gates.map(
    (gate): GateResult =>
      gate.gate === 'checks' && gate.outcome === 'held' ? { gate: 'checks', outcome: 'skipped', note } : gate,
  );
  return { ...proof, gates };
}

export function stopFor(turn: Turn, proof: Proof): Stop {
  if (turn.proposal === 'blocked') return { reason: 'worker_blocked', detail: '' };
  return { reason: proof.gates.some(({ outcome }) => outcome === 'held') ? 'needs_approval' : 'proven', detail: '' };
}

/** What the worker is told of a refusal. */
export function findings({ proposal }: Turn, { gates }: Proof): string[] {
  return gates
    .filter(({ outcome, gate }) => outcome === 'failed' || (outcome === 'held' && gate !== 'checks'))
    .map(({ gate, outcome, note, detail }) => {
      // The turn's opening already shows the output of the checks.
      const output = gate === 'checks' ? undefined : detail;
      return [
        `Your "${proposal}" was rejected by ${GATE_NAMES[gate]}: ${note}`,
        outcome === 'held' && HELD_ADVICE,
        output,
      ]
        .filter(Boolean)
        .join('\n');
    });
}
