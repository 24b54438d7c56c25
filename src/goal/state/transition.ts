import {
  type Amounts,
  exhaustedResources,
  type Limits,
  limitsFor,
  mapAmounts,
  raiseLimits,
  resources,
} from '../budget/limits.ts';
import { checkLabel } from '../contract/check.ts';
import type { Contract } from '../contract/contract.ts';
import { changesPlan, extendContract } from '../contract/extend.ts';
import {
  awaitsApproval,
  type Goal,
  hasUnreadRequests,
  isAnswered,
  isUnfinished,
  standingWith,
  withStanding,
} from './goal.ts';
import { type Stop, stopIn } from './notice.ts';
import { approvalOf } from './proof/approval.ts';
import { completionOf, hasFailed, needsApproval, type Proof } from './proof/evidence.ts';
import { CONTESTED, withoutContests, withoutRuling, withRuling } from './proof/findings.ts';
import { type Round, roundOf, roundPart, withAccepted } from './rounds.ts';
import { withoutPlan } from './work.ts';

/** The amounts that a resume states. With none, each limit that ran out is given again. `nothing` changes no limit. */
export type Grant = Partial<Amounts> | 'nothing';

type Transition =
  | { type: 'stop'; stop: Stop }
  /** Takes back a completion that no pull request can show. */
  | { type: 'withdraw'; stop: Stop }
  | { type: 'resume'; grant: Grant }
  | { type: 'revise'; contract: Contract; limits: Limits }
  | { type: 'approve'; by: string; at: number }
  /** With a `title`, the work that follows is a round of its own. Without one, the same round is proven again. */
  | { type: 'reopen'; byPerson: boolean; title?: string }
  | { type: 'extend'; contract: Contract };

/** The only place where a goal's status changes. A transition that the state does not allow returns the same goal. */
export function transition(goal: Goal, change: Transition): Goal {
  if (isAnswered(goal)) return goal;
  if (change.type === 'reopen') return mayReopen(goal, change.byPerson) ? reopenGoal(goal, change.title) : goal;
  if (change.type === 'extend') return goal.status === 'complete' ? extendGoal(goal, change.contract) : goal;
  if (change.type === 'withdraw') {
    const standing = standingWith(change.stop, goal.proof);
    return goal.status === 'complete' && standing?.status === 'cleared' ? withStanding(goal, standing) : goal;
  }
  if (!isUnfinished(goal)) return goal;
  switch (change.type) {
    case 'stop': {
      const standing = standingWith(change.stop, goal.proof);
      const isAllowed =
        standing?.status === 'complete'
          ? mayComplete(goal, change.stop)
          : goal.status === 'active' || standing?.status === 'cleared' || isPausedWhileWaiting(goal, change.stop);
      return standing && isAllowed ? withStanding(goal, standing) : goal;
    }
    case 'resume': {
      const resumed = activateGoal(ruleFor('verifier', goal));
      if (change.grant === 'nothing') return resumed;
      // A stated grant is all that is given.
      return Object.keys(change.grant).length > 0 || goal.status === 'active'
        ? withStated(resumed, change.grant)
        : { ...resumed, limits: raiseLimits(goal.limits, goal.spent, repeatedGrantOf(goal)) };
    }
    case 'revise':
      return {
        ...activateGoal(goal),
        revision: goal.revision + 1,
        contract: change.contract,
        limits: change.limits,
        initialLimits: limitsFor(goal.initialLimits, change.contract),
        work: withoutPlan(goal.work),
        granted: undefined,
        proof: undefined,
        journal: goal.journal.map((turn) => (turn.phase === 'saved' ? { ...turn, phase: 'cut_short' } : turn)),
        checks: [],
        measured: undefined,
        runs: {},
        feedback: [],
        sentBack: [],
        refusals: undefined,
        findings: withoutContests(goal.findings),
      };
    case 'approve': {
      // A comment's time has whole seconds. An approval from before the stop was not meant for it.
      if (change.at + 1000 <= (goal.stop?.at ?? 0)) return goal;
      if (awaitsGoAhead(goal)) return goal.outbox.some(stopIn) ? goal : activateGoal(goal);
      if (goal.stop?.reason === 'needs_dependency' && goal.work.head)
        return { ...activateGoal(goal), approvedDependencies: { commit: goal.work.head }, runs: {} };
      if (!goal.proof || !awaitsApproval(goal) || hasUnreadRequests(goal)) return goal;
      const proof = { ...goal.proof, approvedBy: change.by };
      const stop = { reason: 'approved', detail: '', at: change.at } as const;
      return { ...ruleFor('worker', goal), status: 'complete', stop, proof };
    }
  }
}

/** Decides the contested findings, if the goal has stopped to put them to a person. */
function ruleFor(winner: 'worker' | 'verifier', goal: Goal): Goal {
  const isAsked = awaitsApproval(goal) && showsContest(goal) && !hasUnreadRequests(goal);
  return isAsked ? { ...goal, findings: withRuling(goal.findings, winner) } : goal;
}

/** A branch that has moved cannot be approved until it is resumed, so that resume is no ruling. */
export function findingsAfterPush(goal: Goal): Goal['findings'] {
  return showsContest(goal) ? withoutRuling(goal.findings) : goal.findings;
}

function showsContest({ proof, work }: Goal): boolean {
  return proof !== undefined && proof.commit === work.head && proof.gates.some(({ code }) => code === CONTESTED);
}

/** The schedule resumes a goal that waits for the repository's budget, so a pause must replace that stop. */
function isPausedWhileWaiting({ stop }: Goal, { reason }: Stop): boolean {
  return stop?.reason === 'repository_budget' && reason === 'requested';
}

function mayComplete(goal: Goal, { reason }: Stop): boolean {
  const { status, proof, isQuestion } = goal;
  if (status !== 'active' || hasUnreadRequests(goal)) return false;
  if (goal.review) return reason === 'reviewed';
  if (isQuestion) return reason === 'answered';
  return proof !== undefined && isAccepted(goal, proof) && (reason === 'answered' || reason === completionOf(proof));
}

function isAccepted({ work }: Goal, proof: Proof): boolean {
  return (
    proof.commit === work.head &&
    proof.verdict?.decision === 'accept' &&
    !hasFailed(proof) &&
    !proof.gates.some(needsApproval)
  );
}

/** A blocked goal has asked its question, and only a person's review can be the answer. */
function mayReopen({ status }: Goal, byPerson: boolean): boolean {
  return status === 'complete' || (status === 'blocked' && byPerson);
}

function reopenGoal(goal: Goal, title: string | undefined, restated: readonly string[] = []): Goal {
  const active = { ...activateGoal(goal), proof: undefined, approval: approvalOf(goal) };
  // A step is accepted only once it is merged.
  if (goal.status !== 'complete' || !goal.proof || goal.parent) return active;
  if (title === undefined)
    return { ...active, accepted: withAccepted(goal, roundPart(goal.proof, undefined, undefined)) };
  const round = finishedRound(goal);
  const metrics = round.metrics?.filter((label) => !restated.includes(label));
  return { ...active, accepted: withAccepted(goal, { ...round, metrics }), roundTitle: title };
}

export function finishedRound({ proof, roundTitle, contract }: Extract<Goal, { proof: Proof }>): Round {
  return roundOf(proof, roundTitle ?? contract.title);
}

/** The addition gets the goal's initial limits again, except for the amounts that its text states. */
function extendGoal(goal: Goal, added: Contract): Goal {
  const contract = extendContract(goal.contract, added);
  const again = mapAmounts((name) => goal.initialLimits[name] ?? 0);
  const next: Goal = {
    ...reopenGoal(goal, added.title, added.checks.map(checkLabel)),
    contract,
    limits: raiseLimits(goal.limits, goal.spent, again),
    granted: undefined,
    work: changesPlan(goal.contract, contract) ? withoutPlan(goal.work) : goal.work,
    repairs: 0,
  };
  return withStated(next, added.budget);
}

/** An amount that a writer states is the most that is spent from now on, whatever was left before. */
export function withStated<Some extends Goal>(goal: Some, stated: Partial<Amounts>): Some {
  const limits = { ...goal.limits };
  for (const name of resources) {
    const amount = stated[name];
    if (amount !== undefined) limits[name] = goal.spent[name] + amount;
  }
  return { ...goal, limits, granted: { ...goal.granted, ...stated } };
}

/** The goal has stopped to show what it proposes to do. */
export function awaitsGoAhead({ stop }: Goal): boolean {
  return stop?.reason === 'draft_ready' || stop?.reason === 'plan_ready';
}

function activateGoal(goal: Goal): Extract<Goal, { status: 'active' }> {
  if (goal.status === 'active') return goal;
  return { ...goal, status: 'active', stop: undefined, stall: { ...goal.stall, turns: 0 } };
}

/** The amount that was last granted, for each limit that ran out. */
function repeatedGrantOf(goal: Goal): Partial<Amounts> {
  const exhausted = exhaustedResources(goal);
  const grant: Partial<Amounts> = {};
  for (const name of resources) {
    // A goal stops short of its token and cost limits, since the next call has to fit.
    if (exhausted.includes(name) || goal.stop?.reason === `max_${name}`)
      grant[name] = goal.granted?.[name] ?? goal.initialLimits[name] ?? 0;
  }
  return grant;
}
