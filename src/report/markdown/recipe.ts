import type { Goal } from '../../goal/state/goal.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { code, inline } from '../../lib/markdown/escape.ts';
import { type Block, details, list, titled } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import { recipeRows } from '../../recipe/describe.ts';

const oneLine = (command: string): string => code(command.replaceAll('\n', '; '), 300);

/** How the checkouts are made ready and what judges them, and where each part came from. */
export function recipeDetails({ work: { plan, baseline } }: Goal): Block {
  if (!plan) return undefined;
  const lines = recipeRows(plan.recipe).map(
    ({ part, text, from }) => `**${part}:** ${oneLine(text)}, from ${inline(from, 100)}`,
  );
  const notes = baseline.notes.map((note) => `⚠️ ${inline(note, 300)}`);
  const { length } = plan.recipe.leftToCi;
  return details(
    length > 0 ? `How the tests are run, with ${count(length, 'step')} left to CI` : 'How the tests are run',
    list(lines, 40),
    list(notes, 10),
    titled('Left to CI', leftToCi(plan.recipe)),
  );
}

/** What the proof does not cover, so that a reviewer knows to wait for it. */
export function leftToCi({ leftToCi: steps }: Recipe): Block {
  return list(
    steps.map(({ step, why, from }) => `${oneLine(step)}, from ${inline(from, 100)}. ${inline(why, 250)}`),
    20,
  );
}
