import type { Recipe } from '../../goal/recipe.ts';
import { describeRecipe } from '../recipe.ts';
import { indented } from './terminal.ts';

export function recipeLines(recipe: Recipe): string {
  const lines = describeRecipe(recipe).map((line) => line.replaceAll('\n', '; '));
  return lines.length > 0 ? `\nRecipe:\n${indented(lines.join('\n'))}\n` : '';
}
