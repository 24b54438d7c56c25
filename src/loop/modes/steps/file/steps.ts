import type { PlannedStep } from '../../../../goal/state/steps/step.ts';
import type { Story } from '../../../../goal/state/stories.ts';

/** Spec Kit's mark for a task that can run beside its neighbours. */
export const SIDE_BY_SIDE = /\[P\]/i;

/** Stories keep their order, except that marked neighbours under one heading may run together. */
export function stepsFrom(stories: readonly Story[]): PlannedStep[] {
  const isMarked = ({ id, title }: Story): boolean => SIDE_BY_SIDE.test(id + title);
  const groups: Story[][] = [];
  for (const story of stories) {
    const last = groups.at(-1)?.at(-1);
    if (last && isMarked(last) && isMarked(story) && last.section === story.section) groups.at(-1)?.push(story);
    else groups.push([story]);
  }
  return groups.flatMap((group, index) =>
    group.map(({ id, title, text }) => ({
      id,
      objective: `${title.replace(SIDE_BY_SIDE, '').trim()}\n${text}`.trim(),
      after: groups[index - 1]?.map((earlier) => earlier.id) ?? [],
    })),
  );
}
