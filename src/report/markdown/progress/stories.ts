import type { Goal } from '../../../goal/state/goal.ts';
import { currentStory } from '../../../goal/state/stories.ts';
import { inline } from '../../../lib/markdown/escape.ts';
import { type Block, list, titled } from '../../../lib/markdown/layout.ts';

const MOST_SHOWN = 60;

/** Icons, not check boxes, which a click could change. */
export function storyList(goal: Goal): Block {
  const { stories = [] } = goal.contract;
  const current = currentStory(goal);
  const lines = stories.map(({ id, title, passes }) => {
    const done = goal.stories.find((story) => story.id === id);
    const icon = done?.needsApproval
      ? '✋'
      : done || passes
        ? '✅'
        : id === current?.id && goal.status === 'active'
          ? '🔄'
          : '⬜';
    return `${icon} ${inline(`${id} ${title}`, 120)}${passes ? ' (passed before)' : ''}`;
  });
  const done = goal.stories.length + stories.filter(({ passes }) => passes).length;
  const first = Math.max(0, Math.min(done - 5, stories.length - MOST_SHOWN));
  return titled(`Stories: ${done} of ${stories.length}`, list(lines.slice(first), MOST_SHOWN));
}
