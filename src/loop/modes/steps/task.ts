import type { Repository } from '../../../git/repository.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { Step } from '../../../goal/state/steps.ts';
import type { Task } from '../../../goal/state/task.ts';
import { startedWork } from '../../../goal/state/work.ts';
import { clip } from '../../../lib/text/clip.ts';
import type { Sections } from '../../../lib/text/fit.ts';
import { isPrd, progressExcerpt, progressPath } from './file/progress-file.ts';
import { currentStep, hasStepsLeft, openStories, stepsIn, stepsOf, titleOf } from './progress.ts';

const LONGEST_LIST = 24_000;
const LATER_SHOWN = 10;
const ONLY_CONFLICTS =
  'Other workers are doing that, in steps. Your only task is to resolve the conflicts in this checkout. Then end the turn with continue.';
const ONE_STORY =
  'Complete means that this one story is met. A check may stay red for a later story, but nothing that passes may break. Leave the plan and any progress.txt alone: Goalkeeper marks what is done.';
const ALL_STORIES = 'Each story has been accepted by itself. Now all of them, and every check, must hold together.';
const ALL_MERGED =
  'All of them are merged into the checkout. See that the whole goal is met, and do what they missed. Then claim complete, with a title and a description of the whole change.';

/** The contract word for word, with the step at hand. */
export function stepsTask(goal: Goal): Partial<Task> {
  const { text, stories, parallel } = goal.contract;
  if (goal.parent) return { isPartial: true };
  const isFresh = stories !== undefined;
  if (parallel && hasStepsLeft(goal))
    return { text: `${text}\n\n${ONLY_CONFLICTS}`, isFresh, isPartial: true, defersCompletion: true, defersBase: true };
  if (!stories) return {};

  const step = currentStep(goal);
  if (!step) {
    const open = openStories(goal);
    const built = open.length > 0 ? open : stories;
    const each = Math.floor(LONGEST_LIST / built.length);
    const list = built.map((story) => clip(`${story.id}: ${story.title}\n${story.text}`, each));
    return { text: [text, ALL_STORIES, ...list].join('\n\n'), isFresh };
  }
  const later = stepsIn(goal, 'waiting').filter((other) => other !== step);
  const names = later.slice(0, LATER_SHOWN).map((other) => `${other.id} ${titleOf(other, 80)}`);
  const paragraphs = [text, `## The story at hand\n${step.id}: ${step.objective}`, ONE_STORY];
  if (later.length > 0) paragraphs.push(`Later, not now: ${names.join('; ')}`);
  const part = { id: step.id, title: `Story ${step.id}`, isLast: later.length === 0 };
  return { text: paragraphs.join('\n\n'), part, isFresh, isPartial: true };
}

/** What other workers did, which the goal's own has not seen, and Ralph's notes on the stories so far. */
export async function stepsPrompt(goal: Goal, repository: Repository): Promise<Sections> {
  const { head, plan } = startedWork(goal);
  const merged = goal.contract.parallel && !hasStepsLeft(goal) ? stepsOf(goal) : [];
  const line = ({ id, summary = '' }: Step, limit: number): string =>
    `- ${id}: ${clip(summary.replace(/\s+/g, ' '), Math.min(400, limit / merged.length))}`;
  const summaries = (limit: number): string => merged.map((step) => line(step, limit)).join('\n');
  const path = plan.prd && isPrd(plan.prd) && progressPath(plan.prd);
  return [
    { heading: `# Steps that other workers did\n${ALL_MERGED}`, text: summaries },
    path && { heading: `# ${path}`, text: progressExcerpt((await repository.read(head, path)) ?? '') },
  ];
}
