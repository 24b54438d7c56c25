import { hash } from 'node:crypto';
import type { Story } from '../../../goal/contract/contract.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { Step } from '../../../goal/state/steps.ts';
import { clip } from '../../../lib/text/clip.ts';

export function stepsOf({ steps }: Goal): Step[] {
  return steps?.list ?? [];
}

export function needsSteps({ contract, steps }: Goal): boolean {
  return contract.parallel !== undefined && !steps?.isApproved;
}

export function hasStepsLeft(goal: Goal): boolean {
  return stepsOf(goal).some(({ state }) => state !== 'merged') || unrecordedSteps(goal).length > 0;
}

/** What the followed file says of `passes` counts only as it stood when the goal was set. */
export function openStories({ contract }: Goal): Story[] {
  return contract.stories?.filter(({ passes }) => !passes) ?? [];
}

/** The merged steps that the followed file does not show as done yet. */
export function unrecordedSteps(goal: Goal): Step[] {
  const ids = new Set(openStories(goal).map(({ id }) => id));
  return stepsIn(goal, 'merged').filter(({ id, isRecorded }) => !isRecorded && ids.has(id));
}

/** Without `Parallel:`, the goal's own worker takes the steps one at a time. */
export function currentStep(goal: Goal): Step | undefined {
  return goal.contract.parallel ? undefined : readySteps(goal)[0];
}

export function titleOf({ objective }: Step, limit: number): string {
  return clip(objective.split('\n', 1)[0] ?? '', limit);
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

/** Names the work that is left behind if the steps are dropped. */
export function unmergedText(goal: Goal): string | undefined {
  const kept = unmergedBranchesOf(goal).map((branch) => `\`${branch}\``);
  return kept.length > 0 ? `The work of steps that were not merged stays on ${kept.join(', ')}.` : undefined;
}

export function keyForSteps({ origin, revision, inbox }: Goal): string {
  return hash('sha256', JSON.stringify([origin, revision, inbox.handled.length])).slice(0, 6);
}

/** The id of a step's goal is this prefix and the step's number. */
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

/** Whether the goal still wants work from the steps that have this `key`. */
export function wantsSteps(goal: Goal | undefined, key: string): boolean {
  return goal?.status === 'active' && goal.steps?.key === key && !goal.steps.areRecalled;
}

export function unmergedBranchesOf(goal: Goal): string[] {
  return stepsOf(goal).flatMap(({ state, branch }) => (state !== 'merged' && branch ? branch : []));
}
