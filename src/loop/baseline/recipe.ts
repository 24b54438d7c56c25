import { projectAt } from '../../git/project.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { recipeFromConventions } from '../../recipe/conventions/index.ts';
import { deriveRecipe } from '../../recipe/derive.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import type { Runtime } from '../run.ts';

export type RecipeRuntime = Pick<Runtime, 'repository' | 'remote' | 'settings' | 'ci' | 'cancelled'>;

/** The branch that work goes to. */
export interface Base {
  name: string;
  tip: string;
}

/** A commit's recipe, from the settings, CI and the conventions. Nothing is run. */
export async function recipeAt(runtime: RecipeRuntime, commit: string, base: Base): Promise<Recipe> {
  const { repository, remote, settings, ci, cancelled } = runtime;
  const view = async (at: string): Promise<ReturnType<typeof projectAt>> =>
    projectAt(repository, at, await repository.files(at));
  const { defaultBranch } = ci;
  // A pull request must not be judged by its own workflows.
  const trusted =
    ci.isLocal || base.name === defaultBranch ? base.tip : await remote.fetch(`refs/heads/${defaultBranch}`, cancelled);
  const project = await view(commit);
  const derived = await deriveRecipe(project, {
    project: trusted === commit ? project : await view(trusted ?? base.tip),
    base: ci.isLocal ? defaultBranch : base.name,
    defaultBranch,
    repository: ci.repository,
  });
  const recipe = withSettings(settings, derived);
  if (!settings.checks || settings.tools) return recipe;

  // The checks that the settings replace take their own tools with them.
  const usual = (await recipeFromConventions(project)).tools.map(({ name }) => name);
  const words = new Set(
    [...recipe.setup, ...recipe.services, ...recipe.checks].flatMap(({ command }) => command.split(/[^\w-]+/)),
  );
  return { ...recipe, tools: recipe.tools.filter(({ name }) => usual.includes(name) || words.has(name)) };
}
