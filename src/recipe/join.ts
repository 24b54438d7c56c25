import { EMPTY_RECIPE, type Recipe } from '../goal/state/recipe.ts';
import { clip } from '../lib/text/clip.ts';

const MOST_LEFT = 100;
const LONGEST_STEP = 120;

/** Recipes as one, for one checkout. Where two say the same thing differently, the earlier one holds. */
export function joinRecipes(...parts: Partial<Recipe>[]): Recipe {
  const recipes = parts.map((part) => ({ ...EMPTY_RECIPE, ...part }));
  const all = <Part extends 'tools' | 'env' | 'setup' | 'services' | 'checks'>(part: Part): Recipe[Part][number][] =>
    recipes.flatMap((recipe): Recipe[Part][number][] => recipe[part]);
  const fetches = recipes.flatMap((recipe) => recipe.fetches ?? []);
  return {
    tools: joinTools(all('tools')),
    env: distinctBy(all('env'), ({ name }) => name),
    setup: distinctBy(all('setup'), ({ command }) => plainInstall(command)),
    services: distinctBy(all('services'), ({ command }) => command),
    checks: distinctBy(all('checks'), ({ command, paths }) => JSON.stringify([command, paths])),
    fetches:
      fetches.length > 0
        ? { submodules: fetches.some(({ submodules }) => submodules), lfs: fetches.some(({ lfs }) => lfs) }
        : undefined,
    leftToCi: condense(recipes.flatMap(({ leftToCi }) => leftToCi)),
    needsPerson: recipes.find(({ needsPerson }) => needsPerson)?.needsPerson,
  };
}

function distinctBy<Item>(items: readonly Item[], key: (item: Item) => string): Item[] {
  return [...Map.groupBy(items, key).values()].flatMap((group) => group.slice(0, 1));
}

/** An install without the options that only hold it to the lock file, or keep it quiet. */
export function plainInstall(command: string): string {
  return command
    .replace(/ --(?:frozen-lockfile|immutable|no-package-lock|no-interaction|no-audit|no-fund|prefer-offline)\b/g, '')
    .replace(/npm (?:ci|i|clean-install)$/, 'npm install');
}

function joinTools(tools: Recipe['tools']): Recipe['tools'] {
  return [...Map.groupBy(tools, ({ name }) => name).values()].flatMap((group) => {
    const chosen = group.find(({ version }) => version) ?? group[0];
    const components = [...new Set(group.flatMap((tool) => tool.components ?? []))];
    const isFromAction = group.find((tool) => tool.isFromAction)?.isFromAction;
    return chosen ? [{ ...chosen, components: components.length > 0 ? components : undefined, isFromAction }] : [];
  });
}

/** One short line for each distinct step. */
function condense(entries: Recipe['leftToCi']): Recipe['leftToCi'] {
  const lines = entries.map((entry) => ({
    ...entry,
    step: clip(entry.step.trim().replace(/\s+/g, ' '), LONGEST_STEP),
  }));
  const distinct = distinctBy(lines, ({ step, why, from }) =>
    [step, why, step.startsWith('The whole') && from].join('\n'),
  );
  if (distinct.length <= MOST_LEFT) return distinct;
  const more = {
    step: `${distinct.length - MOST_LEFT} more steps`,
    why: 'The list is too long to show.',
    from: '.github/workflows',
  };
  return [...distinct.slice(0, MOST_LEFT - 1), more];
}
