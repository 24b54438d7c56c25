import {
  type CheckResult,
  completionOf,
  failedNames,
  type GateResult,
  hasFailed,
  type Proof,
} from '../goal/evidence.ts';
import type { Stop, Turn } from '../goal/goal.ts';
import { currentStory, regressions } from '../goal/stories.ts';
import { Candidate, type CandidateOptions } from '../proof/candidate.ts';
import { failsOnlyAsBefore } from '../proof/checks/known-failures.ts';
import { mechanicalGates, modelGates } from '../proof/gates/index.ts';
import { emptyProof, prove } from '../proof/prove.ts';
import { listSome } from '../text/clip.ts';
import type { Bench, Run } from './run.ts';

const KNOWN_FAILURES = 'known failures';

export type Case = Pick<CandidateOptions, 'checkRunner' | 'plan' | 'baseline' | 'commit'>;

/** Tests the worker's proposal. */
export async function hear(run: Run, bench: Bench, subject: Case, turn: Turn, measured: CheckResult[]): Promise<Proof> {
  const { holding, host, secrets, settings } = run;
  host.emit({ type: 'step', text: `Testing the claim "${turn.proposal}"` });
  const isBlocked = turn.proposal === 'blocked';
  const isStory = !isBlocked && currentStory(holding.goal) !== undefined;
  const failsAsBefore = subject.commit !== subject.baseline.commit && failsOnlyAsBefore(subject.baseline, measured);
  const toleratesFailures = isStory
    ? regressions(holding.goal, measured).length === 0
    : failsAsBefore && (isBlocked || holding.goal.sentBack.includes(KNOWN_FAILURES));
  await using candidate = new Candidate({
    ...subject,
    measured,
    toleratesFailures,
    trustsPeople: true,
    requiresWitness: settings.require === 'proof' && !isStory,
    verifier: {
      model: bench.verifier,
      secrets,
      goal: () => holding.goal,
      claim: { ...turn, proposal: isBlocked ? 'blocked' : 'complete' },
      onCall: (call) => host.emit({ type: 'tool', by: 'verifier', ...call }),
    },
  });

  if (isBlocked) {
    // Work that leaves only the baseline's failures can be approved as it is, so it goes through the other gates too.
    const proof = toleratesFailures ? await prove(candidate, mechanicalGates) : emptyProof(candidate);
    return await prove(candidate, modelGates, hasFailed(proof) ? emptyProof(candidate) : proof);
  }

  let proof = await prove(candidate, mechanicalGates);
  if (isStory) proof = withChecksGate(proof, LEFT_TO_LATER_STORIES);
  else if (failsAsBefore && !(toleratesFailures && (hasFailed(proof) || proof.witnesses?.length))) {
    holding.update({ sentBack: [...new Set([...holding.goal.sentBack, KNOWN_FAILURES])] });
    const known = listSome(measured.flatMap(failedNames));
    const advice = `What fails also failed before you began${known && ` (${known})`}. If the goal covers it, fix it. If not, leave it alone, make sure that a test fails without your change and passes with it, and claim complete again. If no such test can be written, report blocked, and a person can accept the work as it is.`;
    return {
      ...proof,
      gates: proof.gates.map((gate) => (gate.gate === 'checks' ? { ...gate, outcome: 'failed', advice } : gate)),
    };
  }
  const unheard = proof.gates
    .filter(({ outcome, advice }) => outcome === 'held' && advice)
    .map(({ gate, paths = [] }) => [gate, ...paths].join(' '))
    .filter((key) => !holding.goal.sentBack.includes(key));
  if (unheard.length === 0 || turn.changedTests)
    return await prove(candidate, modelGates, { ...proof, changedTests: turn.changedTests });
  holding.update({ sentBack: [...holding.goal.sentBack, ...unheard] });
  return proof;
}

const LEFT_TO_LATER_STORIES = {
  outcome: 'skipped',
  note: 'Some still fail, and none does worse than before this story. All must pass after the last one.',
  detail: undefined,
} as const;

function withChecksGate(proof: Proof, change: Partial<GateResult>): Proof {
  const gates = proof.gates.map((gate) =>
    gate.gate === 'checks' && gate.outcome === 'held' ? { ...gate, ...change } : gate,
  );
  return { ...proof, gates };
}

export function stopFor(turn: Turn, proof: Proof): Stop {
  if (turn.proposal === 'blocked') return { reason: 'worker_blocked', detail: '' };
  const isHeld = proof.gates.some(({ outcome }) => outcome === 'held');
  return { reason: isHeld ? 'needs_approval' : completionOf(proof), detail: '' };
}

/** What the worker is told of a refusal. */
export function findings({ proposal }: Turn, { gates }: Proof): string[] {
  return gates
    .filter(({ outcome, advice }) => outcome === 'failed' || (outcome === 'held' && advice))
    .map(({ gate, title = gate, note, detail, advice }) => {
      // The turn's opening already shows the output of the checks.
      const output = gate === 'checks' ? undefined : detail;
      return [`Your "${proposal}" was rejected by the ${title.toLowerCase()}: ${note}`, advice, output]
        .filter(Boolean)
        .join('\n');
    });
}
