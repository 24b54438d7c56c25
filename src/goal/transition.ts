import { exhaustedMeters, type Limits, type Meters, meterNames, raiseLimits } from './budget.ts';
import type { Contract } from './contract.ts';
import { awaitsApproval, type Goal, isUnfinished, type Stop } from './goal.ts';
import { reasons } from './reasons.ts';

export type Transition =
  | { type: 'stop'; stop: Stop }
  | { type: 'resume'; grant: Partial<Meters> }
  | { type: 'revise'; contract: Contract; limits: Limits }
  | { type: 'approve'; by: string; at: number }
  | { type: 'reopen'; byPerson: boolean };

/** The only place where a goal's status changes. A transition that the state does not allow returns the same goal. */
export function transition(goal: Goal, change: Transition): Goal {
  if (change.type === 'reopen')
    return mayReopen(goal, change.byPerson) ? { ...activated(goal), proof: undefined } : goal;
  if (!isUnfinished(goal)) return goal;
  switch (change.type) {
    case 'stop': {
      const { status } = reasons[change.stop.reason];
      const allowed = status === 'complete' ? isProven(goal) : goal.status === 'active' || status === 'cleared';
      return allowed ? { ...goal, status, stop: change.stop } : goal;
    }
    case 'resume':
      return { ...activated(goal), limits: raiseLimits(goal.limits, goal.spent, grantFor(goal, change.grant)) };
    case 'revise':
      return {
        ...activated(goal),
        revision: goal.revision + 1,
        contract: change.contract,
        limits: change.limits,
        plan: undefined,
        draft: undefined,
        stories: [],
        proof: undefined,
        journal: goal.journal.map((turn) => ({ ...turn, settled: true })),
        checks: [],
        feedback: [],
        sentBack: [],
      };
    case 'approve': {
      if (goal.draft)
        return hasSeenDraft(goal, change.at) ? { ...activated(goal), draft: undefined, steering: [] } : goal;
      if (!goal.proof || !awaitsApproval(goal)) return goal;
      const proof = { ...goal.proof, approvedBy: change.by };
      return { ...goal, status: 'complete', stop: { reason: 'approved', detail: '', at: change.at }, proof };
    }
  }
}

function isProven({ status, proof, head }: Goal): boolean {
  return (
    status === 'active' &&
    proof !== undefined &&
    proof.commit === head &&
    proof.verdict?.decision === 'accept' &&
    proof.gates.every(({ outcome }) => outcome === 'passed' || outcome === 'skipped')
  );
}

/** A blocked goal has asked its question, and only a person's review can be the answer. */
function mayReopen({ status }: Goal, byPerson: boolean): boolean {
  return status === 'complete' || (status === 'blocked' && byPerson);
}

/** A comment's time has whole seconds. */
function hasSeenDraft({ stop, outbox }: Goal, at: number): boolean {
  return stop?.reason === 'draft_ready' && at + 1000 > (stop.at ?? 0) && !outbox.some((notice) => notice.stop);
}

function activated(goal: Goal): Goal {
  if (goal.status === 'active') return goal;
  return { ...goal, status: 'active', stop: undefined, stall: { ...goal.stall, turns: 0 } };
}

/** A stated grant is all that is given; with none, each exhausted limit gets one more window. */
function grantFor(goal: Goal, stated: Partial<Meters>): Partial<Meters> {
  if (Object.keys(stated).length > 0 || goal.status === 'active') return stated;
  const exhausted = exhaustedMeters(goal);
  const grant: Partial<Meters> = {};
  for (const name of meterNames) {
    // A goal stops short of its token and cost limits, since the next call has to fit.
    if (exhausted.includes(name) || goal.stop?.reason === `max_${name}`) grant[name] = goal.window[name] ?? 0;
  }
  return grant;
}
