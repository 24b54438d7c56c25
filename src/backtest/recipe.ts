import { Remote } from '../git/remote.ts';
import { isBlocking, resultFor } from '../goal/state/checks.ts';
import { FROM_REPAIR, type Recipe } from '../goal/state/recipe.ts';
import { RepositoryMemory, withRecipe } from '../goal/store/shared/memory.ts';
import { keptRecipe } from '../loop/recipe/settle.ts';
import { type Base, type RecipeRuntime, readSources } from '../loop/recipe/sources.ts';
import type { Runtime } from '../loop/run.ts';
import { recipeRows } from '../recipe/describe.ts';
import type { Case } from './case.ts';

export async function keptRecipeAt(runtime: RecipeRuntime, base: Base): Promise<Recipe | undefined> {
  return keptRecipe(runtime, await readSources(runtime, base.tip, base));
}

/** The runtime with a memory in its private repository, so that the user's own stays as it is. */
export function withOwnMemory(runtime: Runtime): Runtime {
  const { repository, variables, clock, settings } = runtime;
  const remote = new Remote(repository, repository.folder, { PATH: variables.PATH }, clock);
  return { ...runtime, memory: new RepositoryMemory(repository, remote, settings['state-refs']) };
}

/**
 * Makes `recipe` the kept one for an old commit, whose workflows and manifests may differ from those that it was worked
 * out for. If it does not work there, that commit's own CI is tried. Conventions cost nothing to read, so they stay.
 */
export async function offerRecipe(runtime: RecipeRuntime, base: Base, recipe: Recipe): Promise<void> {
  const { ci, fingerprint } = await readSources(runtime, base.tip, base);
  const savesTrial = runtime.settings.sandbox && ci.groups.flat().length > 0;
  if (!savesTrial && !recipeRows(recipe).some(({ from }) => from === FROM_REPAIR)) return;
  // The tests that it leaves out may be later ones, whose names the worker must not learn.
  await runtime.memory.update((memory) => withRecipe(memory, fingerprint, { ...recipe, testsLeftToCi: undefined }));
}

/** A change's recipe, without the checks that cannot pass on it, such as a script that came later. */
export function recipeOf({ plan: { recipe }, after }: Pick<Case, 'plan' | 'after'>): Recipe {
  const checks = recipe.checks.filter((check) => {
    const result = resultFor(after.checks, check);
    return !result || !isBlocking(result) || result.tests?.passed;
  });
  return { ...recipe, checks };
}
