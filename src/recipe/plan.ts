import { type Check, checkLabel } from '../goal/contract/check.ts';
import type { Contract } from '../goal/contract/contract.ts';
import { type CheckPlan } from '../goal/state/checks.ts';
import { FROM_SETTINGS, type Recipe } from '../goal/state/recipe.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import { SETTINGS_FILE, type Settings } from '../settings/settings.ts';

/** Joins the goal's text with the settings and with the recipe. `checkout` has had its `setup`. */
export async function makePlan(
  contract: Contract | undefined,
  settings: Settings,
  recipe: Recipe,
  checkout: SandboxedCheckout,
): Promise<CheckPlan> {
  const stated: Check[] = [];
  for (const { ifInstalled, ...check } of contract?.checks ?? []) {
    const program = check.command.split(/\s+/).find((word) => !word.includes('=')) ?? '';
    if (!ifInstalled || (await checkout.isInstalled(program))) stated.push(check);
  }
  const own = recipe.checks.map(({ command, kind, from }) =>
    from === FROM_SETTINGS && kind !== 'lint'
      ? { command }
      : { command, kind, pathFilters: filtersOf(recipe, command) },
  );
  // A check that the goal states takes the place of the recipe's, so it is never skipped.
  const checks = [...own, ...stated];
  return {
    checks: [...new Map(checks.map((check) => [checkLabel(check), check])).values()],
    detected: !settings.checks && own.length > 0,
    recipe,
    protect: [
      ...new Set([
        '.github/workflows/**',
        SETTINGS_FILE,
        ...(contract?.file ? [`/${contract.file}`] : []),
        ...settings.protect,
        ...(contract?.protect ?? []),
      ]),
    ],
    prd: contract?.stories && contract.file,
    mayChange: [...settings['may-change'], ...(contract?.mayChange ?? [])],
  };
}

/** Several workflows may run one command, and one with no filter always runs it. */
function filtersOf({ checks }: Recipe, command: string): Check['pathFilters'] {
  const filters = checks.filter((check) => check.command === command).map(({ paths = [] }) => paths);
  return filters.every((patterns) => patterns.length > 0) ? filters : undefined;
}
