import { type Amounts, addAmounts, mapAmounts, noAmounts, remaining } from '../../../goal/budget/limits.ts';
import { withCaution } from '../../../goal/state/cautions.ts';
import { abridge, type CheckResult } from '../../../goal/state/checks.ts';
import type { GoalEvent } from '../../../goal/state/events.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { withNotes } from '../../../goal/state/journal.ts';
import { type LeftOut, mergeLeftOut } from '../../../goal/state/left-out.ts';
import { answer, type Notice, type Stop } from '../../../goal/state/notice.ts';
import { type VerifierFinding, withAdded } from '../../../goal/state/proof/findings.ts';
import { type Round, withAccepted } from '../../../goal/state/rounds.ts';
import { withChargesSince } from '../../../goal/state/spending/spending.ts';
import type { PlannedStep, Step, Steps } from '../../../goal/state/steps.ts';
import { latestWith } from '../../../goal/state/turn.ts';
import { type BranchState, withBranch, withBranchAt } from '../../../goal/state/work.ts';
import type { Reason } from '../../../lib/errors/reasons.ts';
import { clip } from '../../../lib/text/clip.ts';
import { reservedFor } from './parallel/allowance.ts';
import { isStepAccepted } from './parallel/step-goal.ts';
import { keyForSteps, stepsOf } from './progress.ts';

type StepEvent =
  | { type: 'steps_planned'; steps: readonly PlannedStep[]; isApproved: boolean }
  | { type: 'step_started'; id: string; allowance: Amounts }
  /** `own` is the step's goal as it is stored, if it is. */
  | { type: 'step_seen'; id: string; own: Goal | undefined }
  | { type: 'step_announced'; id: string; text: string }
  | { type: 'step_sent_back'; id: string; why: string }
  | {
      type: 'step_merged';
      id: string;
      head?: string;
      checks?: readonly CheckResult[];
      part?: Round;
      leftOut?: LeftOut[];
      findings?: VerifierFinding[];
    }
  /** The followed file in `branch` marks the step as done. `round` is the proof of a step that was done in place. */
  | { type: 'step_recorded'; id: string; needsApproval: boolean; branch: BranchState; round?: Round }
  | { type: 'steps_recalled'; areRecalled: boolean }
  | { type: 'steps_removed' };

/** The whole goal or a cancelled job stopped the step, so there is nothing to report. */
const INTERRUPTED: readonly Reason[] = ['requested', 'cancelled'];

export function stepEvent(event: StepEvent): GoalEvent {
  return { type: 'mode_changed', change: (goal) => applyStepEvent(goal, event) };
}

export function applyStepEvent(goal: Goal, event: StepEvent): Goal {
  switch (event.type) {
    case 'steps_planned': {
      const list = event.steps.map((step): Step => ({ ...step, state: 'waiting' }));
      return { ...goal, steps: { key: keyForSteps(goal), list, isApproved: event.isApproved } };
    }
    case 'step_started':
      return withStep(goal, event.id, { state: 'running', reserved: reservedFor(event.allowance) });
    case 'step_seen':
      return withStepSeen(goal, event.id, event.own);
    case 'step_announced': {
      const step = stepsOf(goal).find(({ id }) => id === event.id);
      const key = `${goal.origin}/step-${goal.steps?.key}-${stepsOf(goal).indexOf(step as Step)}-${step?.stop?.at}`;
      const notice: Notice = { key, ...answer(event.text) };
      return { ...withStep(goal, event.id, { isAnnounced: true }), outbox: [...goal.outbox, notice] };
    }
    case 'step_sent_back':
      return withStep(goal, event.id, { state: 'waiting', feedback: event.why });
    case 'step_merged': {
      const { head, checks, part, leftOut, findings } = event;
      const merged = {
        ...withStep(goal, event.id, { state: 'merged', charges: undefined }),
        accepted: part ? withAccepted(goal, part) : goal.accepted,
        leftOut: mergeLeftOut(goal.leftOut, leftOut),
        findings: findings ? withAdded(goal.findings, findings) : goal.findings,
      };
      if (head === undefined) return merged;
      const work = withBranch(goal.work, { head, pushed: true, conflicts: [] });
      return { ...merged, work, checks: checks?.map(abridge) ?? goal.checks };
    }
    case 'step_recorded': {
      const { id, needsApproval, branch, round } = event;
      const recorded = withStep(withBranchAt(goal, branch), id, { state: 'merged', isRecorded: true, needsApproval });
      const accepted = round ? withAccepted(goal, round) : goal.accepted;
      return withNotes({ ...recorded, accepted, stall: { ...goal.stall, turns: 0 } }, [`Story ${id} is accepted.`]);
    }
    case 'steps_recalled':
      return withSteps(goal, { areRecalled: event.areRecalled || undefined });
    case 'steps_removed':
      return withSteps(goal, { areRemoved: true });
  }
}

export function withSteps(goal: Goal, change: Partial<Steps>): Goal {
  return { ...goal, steps: goal.steps && { ...goal.steps, ...change } };
}

function withStep(goal: Goal, id: string, change: Partial<Step>): Goal {
  return withSteps(goal, { list: stepsOf(goal).map((step) => (step.id === id ? { ...step, ...change } : step)) });
}

/** Counts what the step has spent since it was last seen. Once it has stopped, the rest of its allowance is free again. */
function withStepSeen(goal: Goal, id: string, own: Goal | undefined): Goal {
  const step = stepsOf(goal).find((known) => known.id === id);
  if (step?.state !== 'running') return goal;
  if (!own) return withStep(goal, id, { state: 'waiting', reserved: undefined });
  const { spent: counted = noAmounts, charges = [] } = step;
  const more = mapAmounts((name) => (name === 'minutes' ? 0 : own.spent[name] - counted[name]));
  const cautions = [...(own.cautionTopics ?? []), ...(own.cautions ?? []).map((text) => ({ text }))];
  const refusedHosts = [...new Set([...(goal.refusedHosts ?? []), ...(own.refusedHosts ?? [])])];
  const takeovers = [
    ...(goal.takeovers ?? []).filter((takeover) => takeover.step !== id),
    ...(own.takeovers ?? []).map((takeover) => ({ ...takeover, step: id })),
  ];
  const counting: Goal = {
    ...cautions.reduce(withCaution, goal),
    spent: addAmounts(goal.spent, more),
    charges: withChargesSince(goal.charges, charges, own.charges),
    ...(refusedHosts.length > 0 && { refusedHosts }),
    ...(takeovers.length > 0 && { takeovers }),
    ...(own.conditions?.isUnmetered && goal.conditions && { conditions: { ...goal.conditions, isUnmetered: true } }),
  };
  const left = reservedFor(remaining(own));
  const branch = own.work.pushed ? own.branch : undefined;
  const progress = { spent: own.spent, charges: own.charges, run: own.lease?.run ?? step.run, branch };
  const running = { reserved: left, feedback: undefined, stop: undefined };
  const state = own.stop && !own.lease ? stepAfterStop(step, own, own.stop, left) : running;
  return withStep(counting, id, { ...progress, ...state });
}

function stepAfterStop(step: Step, own: Goal, stop: Stop, left: Amounts): Partial<Step> {
  const summary = clip(latestWith(own, 'summary')?.summary ?? '', 2000);
  const stopped = { summary, reserved: undefined, unusable: undefined };
  // The run that was to send the step back may have died before it wrote the step, which is then judged again.
  if (isStepAccepted(own))
    return { ...stopped, state: 'done', feedback: undefined, needsApproval: own.status !== 'complete' };
  // The same stop as before is one that a person has answered: the run that was to resume the step died.
  if (INTERRUPTED.includes(stop.reason) || stop.at === step.stop?.at) return { ...stopped, state: 'waiting' };
  if (!stop.reason.startsWith('max_')) return { ...stopped, state: 'held', stop, isAnnounced: undefined };
  return {
    ...stopped,
    state: 'waiting',
    unusable: mapAmounts((name) => (stop.reason === `max_${name}` ? left[name] : (step.unusable?.[name] ?? 0))),
  };
}
