import { isDeepStrictEqual } from 'node:util';
import { countTests } from '../../goal/state/checks.ts';
import { FROM_SETTINGS, type Recipe, withoutPartsFrom } from '../../goal/state/recipe.ts';
import { withRecipe } from '../../goal/store/shared/memory.ts';
import type { BaselineAttempt, TriedRecipe } from '../../proof/checks/baseline.ts';
import { passedIn, recipeFault } from '../../proof/checks/repairs.ts';
import { setupOf } from '../../proof/checks/setup.ts';
import { isStaleLock } from '../../proof/setup/failure.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import { joinRecipes } from '../../recipe/join.ts';
import { testFilesAmong } from './observe.ts';
import { type Repairer, repairRecipe } from './repair.ts';
import { type Base, type RecipeRuntime, readSources, type Sources, untriedRecipe } from './sources.ts';
import { type CiTrial, type TriedCi, tryCi } from './try-ci.ts';

/** A failure that another try may not meet. */
const OUTAGE = /\bE(?:429|503|CONNRESET|TIMEDOUT|AI_AGAIN)\b|Service Unavailable|Too Many Requests|Gateway Time-?out/i;

/** `commit` is where CI's steps and a model's proposals are tried, so it must hold no worker's code. */
export interface RecipeSearch extends CiTrial {
  base: Base;
  /** Takes the caller's baseline under a recipe, which may have been `tried` in the checkout that it lent. */
  attempt: (recipe: Recipe, tried?: TriedRecipe) => Promise<BaselineAttempt>;
  /** Without one, no model is asked. */
  repairer?: Repairer;
  /** Passes over the recipe that is kept. */
  isAfresh?: boolean;
  /** The recipe that is worked out is kept for the repository. */
  keeps?: boolean;
}

/** The baseline under the best recipe that can be found: the kept one, CI's steps, the conventions, or a model's. */
export async function settleRecipe(runtime: RecipeRuntime, search: RecipeSearch): Promise<BaselineAttempt> {
  const { settings } = runtime;
  const sources = await readSources(runtime, search.commit, search.base);
  const attempt = (derived: Recipe, tried?: TriedRecipe): Promise<BaselineAttempt> => {
    const recipe = asStated(runtime, sources, derived);
    return search.attempt(recipe, tried && isRunOf(recipe, tried) ? tried : undefined);
  };
  if (settings.setup !== undefined && settings.checks) return attempt(await untriedRecipe(runtime, sources));
  const kept = search.isAfresh ? undefined : await keptRecipe(runtime, sources);
  const underKept = kept && (await attempt(kept));
  if (underKept && isWorthKeeping(underKept)) return underKept;

  const tried =
    settings.sandbox && sources.ci.groups.flat().length > 0 ? await tryCi(runtime, sources, search) : undefined;
  const derived = await firstThatWorks(attempt, await candidatesOf(runtime, sources, tried), tried);
  const missed = settings.checks ? undefined : missedSuite(sources, derived, tried, search.isAfresh);
  const fault = recipeFault(derived) ?? missed;
  const { repairer } = search;
  const failures = tried?.failures ?? '';
  const repaired =
    fault && repairer && (await repairRecipe(runtime, sources, { ...search, repairer }, { derived, fault, failures }));
  const best = repaired ? await attempt(repaired) : derived;
  // A fault is not kept until a model has looked at it, nor if a registry may just have been down.
  const isFinal = repaired || (!OUTAGE.test(failures) && (!fault || (repairer && passedIn(best) > 0)));
  if (search.keeps && isFinal && (tried || repaired) && isWorthKeeping(best))
    await keep(runtime, sources, search, best);
  return best;
}

function isRunOf(recipe: Recipe, tried: TriedRecipe): boolean {
  const [wanted, ran] = [recipe.checks, tried.results].map((checks) => checks.map(({ command }) => command));
  return isDeepStrictEqual([setupOf(recipe), wanted], [setupOf(tried.recipe), ran]);
}

/** The recipe as far as it is known without running anything. */
export async function recipeOnPaper(runtime: RecipeRuntime, sources: Sources): Promise<Recipe> {
  return asStated(runtime, sources, (await keptRecipe(runtime, sources)) ?? (await untriedRecipe(runtime, sources)));
}

export async function keptRecipe({ memory }: RecipeRuntime, { fingerprint }: Sources): Promise<Recipe | undefined> {
  return (await memory.read()).recipes?.[fingerprint];
}

/** The settings' parts are left out: they apply anew each time, and an input may hold a secret. */
async function keep(
  { memory, secrets }: RecipeRuntime,
  sources: Sources,
  search: RecipeSearch,
  { plan, baseline }: BaselineAttempt,
): Promise<void> {
  if (!sources.isCurrent || baseline.commit !== search.commit) return;
  const recipe = withoutPartsFrom(plan.recipe, FROM_SETTINGS);
  const text = JSON.stringify(recipe);
  if (secrets.mask(text) !== text) return;
  if (await memory.update((now) => withRecipe(now, sources.fingerprint, recipe)))
    search.onStep('The recipe is kept until the workflows or the manifests change');
}

function isWorthKeeping(attempt: BaselineAttempt): boolean {
  return !attempt.baseline.setupFailure && (recipeFault(attempt) === undefined || passedIn(attempt) > 0);
}

async function candidatesOf(runtime: RecipeRuntime, sources: Sources, tried: TriedCi | undefined): Promise<Recipe[]> {
  if (!tried) return [await untriedRecipe(runtime, sources)];
  const { recipe, fallbacks } = tried;
  const left = recipe.checks.flatMap(({ command: step, kind, from }) =>
    sources.conventions.checks.some(({ command }) => command === step)
      ? []
      : [
          {
            step,
            why: "It does not run in this recipe, so the conventions' tests take its place.",
            from,
            kind: kind === 'test' ? kind : undefined,
          },
        ],
  );
  // The settings' `setup` may install what the conventions' tests need, and not what CI's do.
  const usual = joinRecipes(await untriedRecipe(runtime, sources), { leftToCi: [...recipe.leftToCi, ...left] });
  const isOfUse = tried.passed.length > 0 && usual.checks.length > 0;
  return [recipe, ...fallbacks, ...(isOfUse ? [usual] : [])];
}

/** The first candidate stands unless it does worse than its jobs did apart, and a later one does better. */
async function firstThatWorks(
  attempt: RecipeSearch['attempt'],
  [recipe, ...others]: readonly Recipe[],
  tried: TriedCi | undefined,
): Promise<BaselineAttempt> {
  const first = await attempt(recipe as Recipe, tried?.firstRun);
  const [inMainSuite = 0] = tried?.passed ?? [];
  const hasLostTests = first.plan.detected && passedIn(first) < inMainSuite / 2;
  // To install around a stale lock file would hide what the repository's CI fails on.
  const isStale = isStaleLock(first.baseline.setupFailure?.output ?? '');
  if (isStale || (isWorthKeeping(first) && !hasLostTests)) return first;
  for (const other of others) {
    const next = await attempt(other);
    if (isWorthKeeping(next) && passedIn(next) >= passedIn(first)) return next;
  }
  return first;
}

/** Why the main suite seems not to be among the checks, if it does. Unless one `wantsCount`, an exit code will do. */
function missedSuite(
  { project }: Sources,
  { baseline }: BaselineAttempt,
  tried: TriedCi | undefined,
  wantsCount = false,
): string | undefined {
  if (baseline.setupFailure) return undefined;
  if (tried?.passed.length)
    return tried.lacksMainSuite ? 'Some tests run, but most test files are never read.' : undefined;
  // A check with no kind is the goal's own, which may be all that the repository needs.
  const hasSuite = baseline.checks.some(
    (one) => (one.kind ?? 'test') === 'test' && (!wantsCount || countTests(one) > 0),
  );
  return !hasSuite && testFilesAmong(project.files).length > 0 ? 'No test runs.' : undefined;
}

/** Each part that the settings state replaces the derived one, and replaced checks take their own tools with them. */
function asStated({ settings }: RecipeRuntime, { conventions }: Sources, derived: Recipe): Recipe {
  const recipe = withSettings(settings, derived);
  if (!settings.checks || settings.tools) return recipe;
  const commands = [...recipe.setup, ...recipe.services, ...recipe.checks].map(({ command }) => command);
  const needed = new Set([...conventions.tools.map(({ name }) => name), ...commands.join(' ').split(/[^\w-]+/)]);
  const isStillUsed = ({ name, isPackage, isFromAction }: Recipe['tools'][number]): boolean =>
    needed.has(name) || Boolean(isPackage) || !isFromAction;
  return { ...recipe, tools: recipe.tools.filter(isStillUsed) };
}
