import type { Story } from '../../../../goal/contract/contract.ts';
import type { PlannedStep } from '../../../../goal/state/steps.ts';

/** Spec Kit's mark for a task that can run beside its neighbours. */
export const SIDE_BY_SIDE = /\[P\]/i;

/** A step for each story. In a file that says what its stories depend on, they wait for nothing else. */
export function stepsFrom(stories: readonly Story[]): PlannedStep[] {
  if (stories.every(({ after }) => !after)) return inFileOrder(stories);
  const open = new Set(stories.map(({ id }) => id));
  return stories.map((story) => stepFor(story, story.after?.filter((id) => open.has(id)) ?? []));
}

function stepFor({ id, title, text }: Story, after: string[]): PlannedStep {
  return { id, objective: `${title.replace(SIDE_BY_SIDE, '').trim()}\n${text}`.trim(), after };
}

/** Stories keep their order, except that marked neighbours under one heading may run together. */
function inFileOrder(stories: readonly Story[]): PlannedStep[] {
  const isMarked = ({ id, title }: Story): boolean => SIDE_BY_SIDE.test(id + title);
  const groups: Story[][] = [];
  for (const story of stories) {
    const last = groups.at(-1)?.at(-1);
    if (last && isMarked(last) && isMarked(story) && last.section === story.section) groups.at(-1)?.push(story);
    else groups.push([story]);
  }
  return groups.flatMap((group, index) =>
    group.map((story) => stepFor(story, groups[index - 1]?.map(({ id }) => id) ?? [])),
  );
}
