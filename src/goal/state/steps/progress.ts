import { hash } from 'node:crypto';
import type { Goal } from '../goal.ts';
import type { Step } from './step.ts';

export function stepsOf({ steps }: Goal): Step[] {
  return steps?.list ?? [];
}

export function needsPlan({ contract, steps }: Goal): boolean {
  return contract.parallel !== undefined && !steps?.isApproved;
}

export function hasStepsLeft(goal: Goal): boolean {
  return stepsOf(goal).some(({ state }) => state !== 'merged');
}

export function stepsIn(goal: Goal, ...states: Step['state'][]): Step[] {
  return stepsOf(goal).filter(({ state }) => states.includes(state));
}

/** The steps that wait for no other. Those that have begun come first, since their branches grow stale. */
export function readySteps(goal: Goal): Step[] {
  const merged = new Set(stepsIn(goal, 'merged').map(({ id }) => id));
  return stepsIn(goal, 'waiting')
    .filter(({ after }) => after.every((id) => merged.has(id)))
    .sort((one, other) => Number(other.spent !== undefined) - Number(one.spent !== undefined));
}

export const UNMERGED = 'The work of steps that were not merged stays on';

/** Names the work that is left behind if the plan is dropped. */
export function unmergedText(goal: Goal): string | undefined {
  const kept = stepsOf(goal).flatMap(({ state, branch }) => (state !== 'merged' && branch ? `\`${branch}\`` : []));
  return kept.length > 0 ? `${UNMERGED} ${kept.join(', ')}.` : undefined;
}

export function keyForPlan({ origin, revision, inbox }: Goal): string {
  return hash('sha256', JSON.stringify([origin, revision, inbox.handled.length])).slice(0, 6);
}

/** The id of a step's goal is this and the step's number. */
export function stepIdPrefix({ id, steps }: Goal): string {
  return `${id}--${steps?.key}-`;
}

export function numberOf(goal: Goal, step: Pick<Step, 'id'>): number {
  return stepsOf(goal).findIndex(({ id }) => id === step.id) + 1;
}

export function goalIdOf(goal: Goal, step: Pick<Step, 'id'>): string {
  return stepIdPrefix(goal) + numberOf(goal, step);
}

export function isStepId(id: string): boolean {
  return /--[\da-f]{6}-\d+$/.test(id);
}

/** Whether the goal still wants work from the steps of the plan `key`. */
export function wantsSteps(goal: Goal | undefined, key: string): boolean {
  return goal?.status === 'active' && goal.steps?.key === key && !goal.steps.areRecalled;
}
