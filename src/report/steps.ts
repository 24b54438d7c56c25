import type { Goal } from '../goal/state/goal.ts';
import { stepsIn, stepsOf } from '../goal/state/steps/progress.ts';
import type { Step } from '../goal/state/steps/step.ts';
import { stopWordings } from '../goal/state/stop-wordings.ts';
import { clip } from '../lib/text/clip.ts';

const ICONS: Record<Step['state'], string> = { waiting: '⬜', running: '🔄', held: '✋', done: '🔄', merged: '✅' };

export function stepsTitle(goal: Goal): string {
  const { length } = stepsOf(goal);
  const jobs = `up to ${goal.contract.parallel} at once`;
  return goal.steps?.isApproved
    ? `Steps: ${stepsIn(goal, 'merged').length} of ${length} merged, ${jobs}`
    : `The plan, with ${jobs}`;
}

export function stepIcon({ status }: Goal, { state }: Step): string {
  return status !== 'active' && (state === 'running' || state === 'done') ? '⏸️' : ICONS[state];
}

export function stepText({ steps }: Goal, step: Step): string {
  const { objective, after, state } = step;
  if (state === 'held') return heldText(step);
  const words = steps?.isApproved ? clip(objective.split('\n', 1)[0] ?? '', 120) : objective.replace(/\s+/g, ' ');
  return after.length > 0 ? `${words} (after ${clip(after.join(', '), 100)})` : words;
}

/** Why a step waits for a person. */
export function heldText({ id, stop, summary = '' }: Step): string {
  if (!stop || stop.reason === 'worker_blocked') return `Step ${id} asks: “${clip(summary, 800)}”`;
  return `Step ${id} has stopped. ${stopWordings[stop.reason].headline}. ${stop.detail}`.trim();
}
