import { dump } from 'js-yaml';
import { EMPTY_RECIPE } from '../../src/goal/state/recipe.ts';
import { surroundingsOf } from '../../src/loop/recipe/sources.ts';
import { renderCommand } from '../../src/recipe/ci/commands.ts';
import { readCi } from '../../src/recipe/ci/index.ts';
import { projectOf } from './project-of.js';

export const CI = '.github/workflows/ci.yml';
export const stepOf = (step) => (typeof step === 'string' ? { run: step } : step);
export const job = (steps, more) => ({ 'runs-on': 'ubuntu-latest', steps: steps.map(stepOf), ...more });
export const workflow = (jobs, more) => ({ on: 'pull_request', jobs, ...more });
export const node = (version) => ({ uses: 'actions/setup-node@v4', with: { 'node-version': version } });

/** The jobs that would be tried first, with their tools, their commands and what is left to CI as text. */
export async function read(files, base = 'main') {
  const texts = Object.entries(files).map(([path, text]) => [path, typeof text === 'string' ? text : dump(text)]);
  const project = projectOf(Object.fromEntries(texts));
  const ci = await readCi(project, {
    base,
    defaultBranch: 'main',
    repository: 'acme/shop',
  });
  const jobs = ci.groups.find((group) => group.length > 0) ?? [];
  const pinned = await Promise.all(jobs.map((one) => surroundingsOf({ project, conventions: EMPTY_RECIPE }, one)));
  const tools = pinned.flatMap((surroundings) => surroundings.tools);
  const left = [...ci.leftToCi, ...jobs.flatMap(({ surroundings }) => surroundings.leftToCi)];
  return {
    jobs,
    tools: tools.map(({ name, version, components }) =>
      [name, version, String(components ?? '')].filter(Boolean).join(' '),
    ),
    commands: jobs.flatMap(({ commands }) => commands.map((command) => renderCommand(command, {}))),
    left: left.map(({ step, why }) => `${step}: ${why}`),
  };
}
export const ofJobs = (jobs, files) => read({ [CI]: workflow(jobs), ...files });
export const ofSteps = (steps, files) => ofJobs({ test: job(steps) }, files);
