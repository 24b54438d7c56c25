import { clip } from '../../lib/text/clip.ts';
import type { Contract } from '../contract/contract.ts';
import { type CheckResult, isBlocking, isPassing, resultFor } from './checks.ts';
import type { Goal } from './goal.ts';
import { hasStepsLeft } from './steps/progress.ts';

export type Story = NonNullable<Contract['stories']>[number];

const LONGEST_LIST = 24_000;
const LATER_SHOWN = 10;
const ONLY_CONFLICTS =
  'Other workers are doing that, in steps. Your only task is to resolve the conflicts in this checkout. Then end the turn with continue.';

export function openStories({ contract, stories }: Goal): Story[] {
  return contract.stories?.filter(({ id, passes }) => !passes && !stories.some((done) => done.id === id)) ?? [];
}

/** What the file says of `passes` counts only as it stood when the goal was set. */
export function currentStory(goal: Goal): Story | undefined {
  return openStories(goal)[0];
}

/** The claim at hand is of one story or one step, so checks may still be red for the others. */
export function isPartial(goal: Goal): boolean {
  return goal.parent !== undefined || currentStory(goal) !== undefined;
}

/** What the worker is to do and the verifier to judge: the contract word for word, with the story at hand. */
export function goalText(goal: Goal): string {
  const { text, stories } = goal.contract;
  if (hasStepsLeft(goal)) return `${text}\n\n${ONLY_CONFLICTS}`;
  if (!stories) return text;
  const [story, ...later] = openStories(goal);
  const spell = ({ id, title, text: body }: Story): string => `${id}: ${title}\n${body}`;
  if (!story) {
    const built = stories.filter(({ passes }) => !passes);
    const each = Math.floor(LONGEST_LIST / built.length);
    return [
      text,
      'Each story has been accepted by itself. Now all of them, and every check, must hold together.',
      ...built.map((done) => clip(spell(done), each)),
    ].join('\n\n');
  }
  const rest = later.slice(0, LATER_SHOWN).map(({ id, title }) => `${id} ${clip(title, 80)}`);
  const scope =
    'Complete means that this one story is met. A check may stay red for a later story, but nothing that passes may break. Leave the plan and any progress.txt alone: Goalkeeper marks what is done.';
  return [text, `## The story at hand\n${spell(story)}`, scope, rest.length > 0 && `Later, not now: ${rest.join('; ')}`]
    .filter(Boolean)
    .join('\n\n');
}

export function worseThan(earlier: readonly CheckResult[], results: readonly CheckResult[]): CheckResult[] {
  return results.filter((now) => {
    const before = resultFor(earlier, now);
    if (!isBlocking(now) || !before) return false;
    return isPassing(before) || (now.tests?.passed ?? 0) < (before.tests?.passed ?? 0);
  });
}
