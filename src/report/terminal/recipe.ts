import type { Recipe } from '../../goal/state/recipe.ts';
import { describeLeftToCi, recipeRows } from '../../recipe/describe.ts';
import { indented } from './terminal.ts';

export function recipeLines(recipe: Recipe): string {
  const lines = [
    // A script keeps its lines, so that it can be pasted into a shell.
    ...recipeRows(recipe).map(({ part, text, from }) =>
      text.includes('\n') ? `${part}: this script  (${from})\n${indented(text)}` : `${part}: ${text}  (${from})`,
    ),
    ...describeLeftToCi(recipe).map((line) => line.replaceAll('\n', '; ')),
  ];
  return lines.length > 0 ? `\nRecipe:\n${indented(lines.join('\n'))}\n` : '';
}
