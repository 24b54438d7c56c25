import type { Goal } from '../../../goal/state/goal.ts';
import type { Step } from '../../../goal/state/steps.ts';
import { reasons } from '../../../lib/errors/reasons.ts';
import { clip } from '../../../lib/text/clip.ts';
import type { ModeCard, ProgressList } from '../mode.ts';
import {
  currentStep,
  hasStepsLeft,
  needsSteps,
  openStories,
  stepsIn,
  stepsOf,
  titleOf,
  unmergedText,
} from './progress.ts';

const ICONS: Record<Step['state'], string> = { waiting: '⬜', running: '🔄', held: '✋', done: '🔄', merged: '✅' };
const MOST_STORIES_SHOWN = 60;

export function stepsCard(goal: Goal): ModeCard {
  const stories = storyList(goal);
  if (!goal.contract.parallel) return { list: stories, pullRequestList: stories };
  const isWorking = hasStepsLeft(goal) && goal.work.plan !== undefined;
  return {
    activity: needsSteps(goal) ? 'Planning the steps' : isWorking ? 'Working on the steps' : undefined,
    list: stepList(goal) ?? stories,
    pullRequestList: stories,
    tellsProgress: needsSteps(goal) || hasStepsLeft(goal),
    caution: goal.status === 'cleared' ? unmergedText(goal) : undefined,
  };
}

/** A long file is shown from just before the story at hand. */
function storyList(goal: Goal): ProgressList | undefined {
  const { stories } = goal.contract;
  if (!stories) return undefined;
  const recorded = new Map(stepsOf(goal).flatMap((step) => (step.isRecorded ? [[step.id, step]] : [])));
  const current = goal.status === 'active' ? currentStep(goal) : undefined;
  const rows = stories.map(({ id, title, passes }) => {
    const done = recorded.get(id);
    const icon = done?.needsApproval ? '✋' : done || passes ? '✅' : id === current?.id ? '🔄' : '⬜';
    return { icon, text: `${clip(`${id} ${title}`, 120)}${passes ? ' (passed before)' : ''}` };
  });
  const done = recorded.size + stories.length - openStories(goal).length;
  const first = Math.max(0, Math.min(done - 5, rows.length - MOST_STORIES_SHOWN));
  const end = first + MOST_STORIES_SHOWN;
  return {
    title: `Stories: ${done} of ${rows.length}`,
    rows: rows.slice(first, end),
    more: Math.max(0, rows.length - end),
  };
}

function stepList(goal: Goal): ProgressList | undefined {
  const rows = stepsOf(goal).map((step) => ({
    icon: stepIcon(goal, step),
    id: step.id,
    text: stepText(goal, step),
    after: goal.status === 'complete' ? [] : step.after,
    run: step.run,
  }));
  return rows.length > 0 ? { title: stepsTitle(goal), rows } : undefined;
}

function stepsTitle(goal: Goal): string {
  const { length } = stepsOf(goal);
  const jobs = `up to ${goal.contract.parallel} at once`;
  return goal.steps?.isApproved
    ? `Steps: ${stepsIn(goal, 'merged').length} of ${length} merged, ${jobs}`
    : `The plan, with ${jobs}`;
}

function stepIcon({ status }: Goal, { state }: Step): string {
  return status !== 'active' && (state === 'running' || state === 'done') ? '⏸️' : ICONS[state];
}

function stepText({ steps }: Goal, step: Step): string {
  const { objective, after, state } = step;
  if (state === 'held') return heldText(step);
  const words = steps?.isApproved ? titleOf(step, 120) : objective.replace(/\s+/g, ' ');
  return after.length > 0 ? `${words} (after ${clip(after.join(', '), 100)})` : words;
}

/** Why a step waits for a person. */
export function heldText({ id, stop, summary = '' }: Step): string {
  if (!stop || stop.reason === 'worker_blocked') return `Step ${id} asks: “${clip(summary, 800)}”`;
  return `Step ${id} has stopped. ${reasons[stop.reason].headline}. ${stop.detail}`.trim();
}
