import { availableTo, remaining } from '../../goal/budget/limits.ts';
import { type CheckResult, failedNames, isBlocking } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import {
  type GateResult,
  hasFailed,
  isKnownFailures,
  isObjection,
  isQuestion,
  KNOWN_FAILURES,
  type Proof,
} from '../../goal/state/proof/evidence.ts';
import { lastRound, roundsOf } from '../../goal/state/rounds.ts';
import type { GoalAndTask } from '../../goal/state/task.ts';
import type { Claim } from '../../goal/state/turn.ts';
import { startedWork } from '../../goal/state/work.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { ProofOptions } from '../../proof/candidate.ts';
import { failsOnlyAsBefore, worseThan } from '../../proof/checks/known-failures.ts';
import { checksGate } from '../../proof/gates/checks/index.ts';
import { cleanRoomGate } from '../../proof/gates/clean-room/index.ts';
import { flakyIn } from '../../proof/gates/flaky/index.ts';
import type { Gate } from '../../proof/gates/gate.ts';
import { mechanicalGates, modelGates } from '../../proof/gates/index.ts';
import { mutationGate } from '../../proof/gates/mutation/index.ts';
import { type OnGate, prove } from '../../proof/prove.ts';
import { failsOnlyAsApproved, recall } from '../../proof/remembered.ts';
import type { Trials } from '../../proof/trials/trials.ts';
import { alsoAccepted } from '../baseline/accepted.ts';
import { sinkFor } from '../run.ts';
import type { WorkSession } from '../session.ts';
import { referenceTools } from '../worker/github-tool.ts';
import { pictureKeeper, screenshotsOf } from '../worker/screenshots.ts';
import { briefingOf } from './briefing.ts';
import { EarlyVerifier } from './early-verifier.ts';
import { claimToTest, type Measurement, planFor } from './measure.ts';

interface Judgement {
  /** Absent if the turn made no claim that can be tested. */
  proof?: Proof;
  /** Findings that go back to the worker once, and go on to a person the next time. */
  sentBack: string[];
}

/** Tests the worker's claim, if it made one. */
export async function judge(session: WorkSession, trials: Trials, { results }: Measurement): Promise<Judgement> {
  const { state, host, settings, secrets, checkRunner, memory, verifier: model } = session;
  const { head, baseline } = startedWork(state.goal);
  const claim = claimToTest(state);
  if (!claim) return { sentBack: [] };

  host.emit({ type: 'step', text: `Testing the claim "${claim.proposal}"` });
  const plan = await planFor(session, head);
  const remembered = await recall(memory, plan, baseline);
  const failures = failsOnlyAsApproved(remembered, baseline, results) ? 'approved' : failuresIn(state, claim, results);
  const { goal, task } = state;
  const before = lastRound(goal);
  // In `sentBack`, this comes before the name of a test that this round found flaky.
  const flaked = `flaked in round ${roundsOf(goal).length + 1}: `;
  const change = {
    base: baseline.commit,
    head,
    intent: task.text,
    trust: 'worker',
    pull: goal.adopted && goal.forkPoint ? { adopted: goal.adopted, fork: goal.forkPoint } : undefined,
    approval: goal.approval,
  } as const;
  const options: ProofOptions = {
    checkRunner,
    trials,
    plan,
    baseline,
    measured: results,
    tolerates: () => failures === 'known' || failures === 'approved' || failures === 'for_later_parts',
    remembered,
    keepPictures: pictureKeeper(session),
    onStep: (text) => host.emit({ type: 'step', text }),
    alsoAccepted: await alsoAccepted(session, state),
    isPartial: task.isPartial,
    flakedBefore: goal.sentBack.filter((key) => key.startsWith(flaked)).map((key) => key.slice(flaked.length)),
    metMetrics: before?.metrics,
    // An answer to a review may leave the accepted commit as it is.
    requiresWitness: settings.require === 'proof' && !task.isPartial && head !== before?.commit,
    // Mutants must leave the verifier its time.
    mutationSeconds: 60 * Math.min(settings['mutation-minutes'], remaining(goal).minutes / 3),
  };
  const runGates: RunGates = async (gates, earlier, { onGate, afterReply } = {}) => {
    // A comment may have come in while the earlier gates ran.
    const briefing = briefingOf(state.goal, claim);
    const verifier = {
      model,
      secrets,
      briefing,
      images: screenshotsOf(session),
      moreTools: referenceTools(session),
      onEvent: sinkFor(session, 'verifier'),
      afterReply,
    };
    const proof = await prove(
      { ...change, findings: state.goal.findings },
      gates,
      { ...options, verifier, onGate },
      earlier,
    );
    // Findings outlast this proof, even if the branch moves and it is thrown away.
    if (proof.findings) state.apply({ type: 'findings_noted', findings: proof.findings });
    return proof;
  };
  if (claim.proposal === 'complete') {
    const { proof, sentBack } = await judgeComplete(
      runGates,
      () => state.goal,
      claim,
      failures,
      session.overlap?.afterMs,
    );
    return { proof, sentBack: [...sentBack, ...(proof ? flakyIn(proof) : []).map((name) => flaked + name)] };
  }

  // Work that leaves only the baseline's failures can be approved as it is, so it goes through the other gates too.
  // Work that passes in the worker's checkout may be blocked by the clean room, which the verifier must then see.
  const looksDone = head !== baseline.commit && (failures === 'approved' || !results.some(isBlocking));
  const gates = failures === 'known' ? mechanicalGates : looksDone ? [cleanRoomGate] : [];
  return { proof: await runGates(modelGates, await runGates(gates)), sentBack: [] };
}

type RunGates = (
  gates: readonly Gate[],
  earlier?: Proof,
  hooks?: { onGate?: OnGate; afterReply?: () => Promise<void> },
) => Promise<Proof>;

/**
 * What the failing checks amount to. `first_known` is `known` before the worker has been sent back for them, and
 * `approved` is `known` once a writer has approved them for the repository.
 */
type Failures = 'none_or_new' | 'first_known' | 'known' | 'approved' | 'for_later_parts';

function failuresIn({ goal, task }: GoalAndTask, { proposal }: Claim, results: readonly CheckResult[]): Failures {
  const { head, baseline } = startedWork(goal);
  if (proposal === 'complete' && task.isPartial)
    return worseThan(baseline.checks, results).length === 0 ? 'for_later_parts' : 'none_or_new';
  const hasNoWork = head === baseline.commit && !lastRound(goal);
  if (hasNoWork || !failsOnlyAsBefore(baseline, results)) return 'none_or_new';
  return proposal === 'blocked' || goal.sentBack.includes(KNOWN_FAILURES) ? 'known' : 'first_known';
}

async function judgeComplete(
  runGates: RunGates,
  current: () => Goal,
  claim: Claim,
  failures: Failures,
  overlapMs: number | undefined,
): Promise<Judgement> {
  await using early = new EarlyVerifier((soFar, afterReply) => runGates(modelGates, soFar, { afterReply }));
  const startEarly = (soFar: Proof): void => {
    const { proof, sentBack } = beforeVerifier(soFar, current(), claim, failures);
    // A mutant that survives wastes the call, which the goal must be able to afford.
    if (sentBack.length === 0 && canAffordQuestion(current())) early.start(proof, current());
  };
  const onGate: OnGate = (gate, soFar) =>
    gate === mutationGate && overlapMs !== undefined ? setTimeout(startEarly, overlapMs, soFar) : undefined;
  const found = await runGates(mechanicalGates, undefined, { onGate });
  const { proof: settled, sentBack } = beforeVerifier(found, current(), claim, failures);
  if (sentBack.length > 0 || hasFailed(settled)) return { proof: settled, sentBack };
  const proof = (await early.verdictOn(settled, current())) ?? (await runGates(modelGates, settled));
  const areApproved = proof.gates.some((finding) => isKnownFailures(finding) && finding.approvedBy);
  const lacksWitness = failures === 'known' && !areApproved && !hasFailed(proof) && !proof.witnesses?.length;
  return lacksWitness ? sentBackForKnownFailures(proof, true) : { proof, sentBack: [] };
}

/** The findings of the gates that need no model, and those of them that go back to the worker first. */
function beforeVerifier(found: Proof, goal: Goal, { changedTests }: Claim, failures: Failures): Required<Judgement> {
  let proof = found;
  if (failures === 'first_known') return sentBackForKnownFailures(proof, false);
  if (failures === 'for_later_parts') {
    const note =
      'Some still fail, and none does worse than before this part of the goal. All must pass after the last one.';
    proof = withChecksFinding(proof, { outcome: 'skipped', note, detail: undefined });
  }
  const keyOf = ({ gate, paths = [] }: GateResult): string => [gate, ...paths].join(' ');
  const isDue = (finding: GateResult): boolean =>
    finding.advice !== undefined &&
    !goal.sentBack.includes(keyOf(finding)) &&
    (finding.outcome === 'held' ? !changedTests : finding.outcome !== 'failed' && canAffordQuestion(goal));
  const sentBack = hasFailed(proof) ? [] : proof.gates.filter(isDue).map(keyOf);
  // A question is asked once, whatever else sends the worker back.
  const gates = proof.gates.map((finding) =>
    isQuestion(finding) && !isDue(finding) ? { ...finding, advice: undefined } : finding,
  );
  return { proof: sentBack.length > 0 ? { ...proof, gates } : { ...proof, gates, changedTests }, sentBack };
}

/** A question must not cost the goal its ending, so there has to be room for another turn and a second proof. */
function canAffordQuestion(goal: Goal): boolean {
  const left = { ...remaining(goal), ...availableTo('worker', goal) };
  const { spent } = goal;
  return (
    left.turns >= 1 &&
    (['tokens', 'cost', 'minutes'] as const).every((name) => left[name] >= (2 * spent[name]) / spent.turns)
  );
}

function sentBackForKnownFailures(proof: Proof, lacksWitness: boolean): Required<Judgement> {
  const names = listSome([...new Set(proof.checks.flatMap(failedNames))]);
  const ifOutside = lacksWitness
    ? 'If not, a person can accept it, but nothing shows yet that your change works: add a test that fails without it, or report blocked if none can be written.'
    : 'If not, leave it alone and claim complete again. A person can then accept it, provided that some test fails without your change.';
  const advice = `What fails also failed before you began${names && ` (${names})`}. If the goal covers it, fix it. ${ifOutside}`;
  const questions = proof.gates.filter(isQuestion).map(({ gate }) => gate);
  return { proof: withChecksFinding(proof, { outcome: 'failed', advice }), sentBack: [KNOWN_FAILURES, ...questions] };
}

/** Rewords what the gate of the checks found of failing ones. */
function withChecksFinding(proof: Proof, change: Partial<GateResult>): Proof {
  const isFailing = (finding: GateResult): boolean => finding.gate === checksGate.id && isObjection(finding);
  return { ...proof, gates: proof.gates.map((gate) => (isFailing(gate) ? { ...gate, ...change } : gate)) };
}
