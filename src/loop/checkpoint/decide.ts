import { exhaustedResources, remaining } from '../../goal/budget/limits.ts';
import { answerNotice } from '../../goal/state/answer.ts';
import type { SetupFailure } from '../../goal/state/checks.ts';
import type { TurnJudged } from '../../goal/state/events.ts';
import { type Goal, hasUnreadRequests } from '../../goal/state/goal.ts';
import type { Stop } from '../../goal/state/notice.ts';
import { completionOf, hasFailed, needsApproval, type Proof } from '../../goal/state/proof/evidence.ts';
import { repliesTo } from '../../goal/state/replies.ts';
import { roundPart, roundsOf } from '../../goal/state/rounds.ts';
import { remedyFor } from '../../goal/state/stall.ts';
import type { AcceptedPart, Task } from '../../goal/state/task.ts';
import { type Claim, pendingTurn, turnAtCheckpoint } from '../../goal/state/turn.ts';
import { branchOf } from '../../goal/state/work.ts';
import { feedbackOn, STALL_ADVICE, setupNote } from './feedback.ts';

/** All that a decision rests on. */
export interface Facts {
  /** The goal, with every message so far applied. */
  goal: Goal;
  task: Task;
  now: number;
  generated: readonly string[];
  setupFailure?: SetupFailure;
  proof?: Proof;
  sentBack: string[];
  /** What kept the worker from going on. */
  halt?: Stop;
  /** The goal's mode wants no further turn. */
  modeStop?: Stop;
  /** Someone pushed to the branch, or changed its base, during the proof. */
  hasMoved: boolean;
  /** The key of the head's run in the clean room. */
  cleanRoomKey?: string;
  /** The labels of the review threads whose file has changed since. */
  changedSinceReview: readonly string[];
}

export interface Decision {
  accepted?: AcceptedPart;
  /** The turn's end, or `again` to test the same claim on a new head. */
  next: TurnJudged | 'again';
}

/** Decides what becomes of a turn. The function is pure. */
export function decide(facts: Facts): Decision {
  const { goal, proof, generated, sentBack, halt, now } = facts;
  const turn = turnAtCheckpoint(goal);
  const feedback = feedbackOn(turn, proof, branchOf(goal).conflicts, generated);
  feedback.push(...setupNote(facts.setupFailure), ...(turn.attempt?.output ? [turn.attempt.output] : []));
  const judged: TurnJudged = {
    type: 'turn_judged',
    gates: proof?.gates ?? [],
    feedback,
    sentBack,
    answered: [],
    replies: [],
  };
  const isAccepted = proof?.verdict?.decision === 'accept' && (turn.proposal === 'blocked' || !hasFailed(proof));
  const accepted = isAccepted ? proof : undefined;

  const { part } = facts.task;
  if (accepted && part && turn.proposal === 'complete') {
    const round = roundPart(accepted, part.title, roundsOf(goal).at(-1)?.commit);
    const done = { id: part.id, needsApproval: hasException(accepted), round };
    const next = {
      ...judged,
      feedback: feedbackOn(turn, undefined, [], generated),
      stop: halt && { ...halt, at: now },
    };
    // The final proof has to be of the commit that records the last part.
    return { accepted: done, next: part.isLast ? 'again' : next };
  }

  const ending = (accepted || facts.task.onlyReads) && !hasUnreadMail(goal) ? endingOf(turn, accepted) : undefined;
  if (ending && accepted && turn.proposal !== 'blocked') {
    if (facts.hasMoved) return { next: 'again' };
    const open = goal.requests.filter(({ state }) => state === 'delivered');
    judged.answered = open.map(({ label }) => label);
    judged.replies = repliesTo(open, goal, accepted, facts.changedSinceReview);
    judged.keptRun = facts.cleanRoomKey;
  }
  if (ending?.reason === 'answered') judged.replies.push(answerNotice(goal, turn, ending.detail));
  const remedy = remedyFor(goal.stall);
  if (remedy !== 'none' && !ending) feedback.push(STALL_ADVICE);
  const stalled: Stop | undefined = remedy === 'pause' ? { reason: 'stalled', detail: '' } : undefined;
  const stop = ending ?? facts.modeStop ?? stalled ?? halt ?? limitStopsOf(goal)[0];
  return { next: { ...judged, proof, stop: stop && { ...stop, at: now } } };
}

/** The limit that keeps the work from going on. A checkpoint that is due needs only minutes. */
export function budgetStop(goal: Goal): Stop | undefined {
  return limitStopsOf(goal).find(({ reason }) => reason === 'max_minutes' || !pendingTurn(goal));
}

function limitStopsOf(goal: Goal): Stop[] {
  return exhaustedResources(goal).map((resource) => ({ reason: `max_${resource}`, detail: '' }));
}

/** A comment or a review that came in during the proof may change the answer, so the worker gets it first. */
function hasUnreadMail(goal: Goal): boolean {
  return hasUnreadRequests(goal) || (goal.steering.some(({ delivered }) => !delivered) && remaining(goal).turns > 0);
}

function hasException({ gates }: Proof): boolean {
  return gates.some(needsApproval);
}

/** The claim of a goal that only reads has no proof. */
function endingOf({ proposal }: Claim, proof: Proof | undefined): Stop | undefined {
  if (proposal === 'blocked') return { reason: 'worker_blocked', detail: '' };
  if (proposal === 'answered') {
    const detail = proof?.verdict ? `Having checked the answer, the verifier agrees: ${proof.verdict.reason}` : '';
    return { reason: 'answered', detail };
  }
  return proof && { reason: hasException(proof) ? 'needs_approval' : completionOf(proof), detail: '' };
}
