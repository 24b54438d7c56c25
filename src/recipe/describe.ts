import type { Recipe } from '../goal/state/recipe.ts';

export interface RecipeRow {
  part: 'Tool' | 'Variable' | 'Setup' | 'Service' | 'Build' | 'Lint' | 'Check';
  text: string;
  from: string;
}

export const CHECK_PARTS = { test: 'Check', build: 'Build', lint: 'Lint' } as const;

/** A tool as the setting `tools` names it. */
export function toolText({ name, version, components = [] }: Recipe['tools'][number]): string {
  return [name, version, ...components.map((part) => `+${part}`)].filter(Boolean).join(' ');
}

/** Every part of a recipe in the order in which it runs, with where it came from. */
export function recipeRows({ tools, env, setup, services, checks }: Recipe): RecipeRow[] {
  return [
    ...tools.map((tool): RecipeRow => ({ part: 'Tool', text: toolText(tool), from: tool.from })),
    ...env.map(({ name, value, from }): RecipeRow => ({ part: 'Variable', text: `${name}=${value}`, from })),
    ...setup.map(({ command, from }): RecipeRow => ({ part: 'Setup', text: command, from })),
    ...services.map(({ command, from }): RecipeRow => ({ part: 'Service', text: command, from })),
    ...checks.map(({ command, kind, from }): RecipeRow => ({ part: CHECK_PARTS[kind], text: command, from })),
  ];
}

/** The same as plain text, with what is left to CI. */
export function describeRecipe(recipe: Recipe): string[] {
  return [
    ...recipeRows(recipe).map(({ part, text, from }) => `${part}: ${text}  (${from})`),
    ...describeLeftToCi(recipe),
  ];
}

export function describeLeftToCi({ leftToCi }: Recipe): string[] {
  return leftToCi.map(({ step, why, from }) => `Left to CI: ${step}  (${from}) ${why}`);
}
