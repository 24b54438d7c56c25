import { dump } from 'js-yaml';
import { recipeSchema } from '../../src/goal/state/recipe.ts';
import { recipeFromCi } from '../../src/recipe/ci/index.ts';

export const CI = '.github/workflows/ci.yml';
export const stepOf = (step) => (typeof step === 'string' ? { run: step } : step);
export const job = (steps, more) => ({ 'runs-on': 'ubuntu-latest', steps: steps.map(stepOf), ...more });
export const workflow = (jobs, more) => ({ on: 'pull_request', jobs, ...more });
export const node = (version) => ({ uses: 'actions/setup-node@v4', with: { 'node-version': version } });

export async function derive(files, base = 'main') {
  const read = (path) => (typeof files[path] === 'string' ? files[path] : dump(files[path]));
  const target = { base, defaultBranch: 'main', repository: 'acme/shop' };
  const recipe = recipeSchema.parse(await recipeFromCi({ paths: Object.keys(files), read }, target));
  return {
    recipe,
    tools: recipe.tools.map(({ name, version, components }) => [name, version, components].filter(Boolean).join(' ')),
    setup: recipe.setup.map(({ command }) => command),
    checks: recipe.checks.map(({ kind, command }) => `${kind}: ${command}`),
    left: recipe.leftToCi.map(({ step, why }) => `${step}: ${why}`),
  };
}
export const ofJobs = (jobs, files) => derive({ [CI]: workflow(jobs), ...files });
export const ofSteps = (steps, files) => ofJobs({ test: job(steps) }, files);
