import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import workflow from '../../../examples/goal.yml';
import schedule from '../../../examples/goal-schedule.yml';
import { hasCaps } from '../../goal/budget/caps.ts';
import { EMPTY_RECIPE, type Recipe } from '../../goal/state/recipe.ts';
import { InputError } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import { recipeOnPaper } from '../../loop/recipe/settle.ts';
import { readSources } from '../../loop/recipe/sources.ts';
import { renderCommand } from '../../recipe/ci/commands.ts';
import type { CiJob } from '../../recipe/ci/read-job.ts';
import { asSettings, oneLine } from '../../recipe/from-settings.ts';
import { defaults } from '../../settings/schema.ts';
import { capsOf, SETTINGS_FILE } from '../../settings/settings.ts';
import type { Project } from './project.ts';

const WORKFLOW_FILE = '.github/workflows/goal.yml';
const SCHEDULE_FILE = '.github/workflows/goal-schedule.yml';
/** Three goals a day at their own limit, and two days of that a week. */
const SUGGESTED_CAPS = { 'daily-cost': 30, 'monthly-cost': 250 };
const PLACEHOLDER = 'OWNER/goalkeeper@v1';

export async function init(project: Project): Promise<boolean> {
  const { repository, flags } = project;
  const action = flags.action ?? PLACEHOLDER;
  if (!/^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(action))
    throw new InputError(`\`--action\` must be \`owner/repo@ref\`, not \`${action}\`.`);
  const settings = await project.settings();
  const head = await repository.resolve('HEAD');
  if (head) await repository.requireWhole(head);
  const { recipe, jobs } = head
    ? await project.withRuntime(settings, async (runtime) => {
        await runtime.remote.fetch(head);
        const sources = await readSources(runtime, head, { name: runtime.ci.defaultBranch, tip: head });
        const first = sources.ci.groups.find((group) => group.length > 0);
        return { recipe: await recipeOnPaper(runtime, sources), jobs: first ?? [] };
      })
    : { recipe: EMPTY_RECIPE, jobs: [] };

  const files = {
    [WORKFLOW_FILE]: workflow
      .replace(PLACEHOLDER, action)
      .replaceAll("'/goal'", quoted(settings.command))
      .replaceAll("'goal/'", quoted(settings['branch-prefix']))
      .replace(/(?<=name(?: ==|,) )'goal'/g, () => quoted(settings.label)),
    [SCHEDULE_FILE]: schedule,
    [SETTINGS_FILE]: settingsFile(recipe, jobs),
  };
  const written: string[] = [];
  for (const [path, text] of Object.entries(files)) {
    const target = join(repository.root, path);
    if (!existsSync(target)) {
      await mkdir(dirname(target), { recursive: true });
      await writeFile(target, text, { flag: 'wx' });
      written.push(path);
    }
    console.log(written.includes(path) ? `Wrote ${path}` : `Kept ${path}, which exists`);
  }

  const tasks = [
    written.includes(WORKFLOW_FILE) &&
      !flags.action &&
      `In ${WORKFLOW_FILE}, put the repository that hosts Goalkeeper in place of ${PLACEHOLDER}.`,
    written.includes(SETTINGS_FILE) &&
      recipe.checks.length + jobs.length === 0 &&
      `No test command was detected. Add yours under \`checks\` in ${SETTINGS_FILE}.`,
    !hasCaps(capsOf(settings)) &&
      `Each goal has a limit, and nothing caps them together. Consider \`daily-cost: ${SUGGESTED_CAPS['daily-cost']}\` in ${SETTINGS_FILE}.`,
    "Add your model's key as a secret: gh secret set OPENAI_API_KEY",
    'Turn on Settings → Actions → General → "Allow GitHub Actions to create and approve pull requests".',
    `Commit the files to the default branch, then comment \`${settings.command} doctor\` or \`${settings.command} <objective>\` on an issue.`,
  ].filter(Boolean);
  console.log(
    `\nLeft to do:\n${tasks.map((task, index) => `${index + 1}. ${task}`).join('\n')}\n\n\`goalkeeper doctor\` tests the set-up here and prints the recipe, at no cost.`,
  );
  return true;
}

/** A string in a workflow's expression. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

const EXPLANATIONS = {
  tools: 'Found on the machine in these versions, or else installed.',
  variables: 'Set for every command.',
  setup: 'Run once in each fresh checkout.',
  services: 'Started after setup, and kept running.',
  checks: 'Commands that must exit 0 before a goal is complete.',
  lints: 'The checks that do not bind if they fail, or cannot run, before a goal begins.',
};

const RECIPE_HEADING = `# Goalkeeper finds out how to install and test this repository by running CI's commands, and follows CI as it changes.
# The keys below are a guess, made without running anything. One that you uncomment no longer follows CI.
`;
const CI_HEADING = `# CI's commands. With \`sandbox: off\` they run only if you copy them into \`setup\` or \`checks\`.\n`;

/** All of it is comments, so that the recipe goes on following CI. */
function settingsFile(recipe: Recipe, jobs: readonly CiJob[]): string {
  const values: Record<string, unknown> = { checks: ['make test'], ...asSettings(recipe) };
  const shared = Object.fromEntries(recipe.env.map(({ name, value }) => [name, value]));
  const ofCi = jobs.map(({ from, commands }) => [from, commands.map((one) => oneLine(renderCommand(one, shared)))]);
  const leftToCi = recipe.leftToCi.map(
    ({ step, why }) => `# - ${`${clip(step, 100)}: ${why}`.replace(/[\s\p{Cc}]+/gu, ' ')}\n`,
  );
  const yaml = (value: object): string => dump(value, { lineWidth: -1 });
  const commented = (text: string): string => text.replace(/^(?=.)/gm, '# ');
  const limits = (['model', 'max-turns', 'max-tokens', 'max-minutes', 'max-cost'] as const).map((key) => [
    key,
    defaults[key],
  ]);
  return [
    RECIPE_HEADING,
    ...Object.entries(EXPLANATIONS).map(
      ([key, text]) => key in values && `# ${text}\n${commented(yaml({ [key]: values[key] }))}`,
    ),
    jobs.length > 0 && CI_HEADING + commented(yaml(Object.fromEntries(ofCi))),
    leftToCi.length > 0 && `# Left to CI:\n${leftToCi.join('')}`,
    `# One cap on all goals together, in US dollars, by UTC day and month. There is none until you set one.\n${commented(yaml(SUGGESTED_CAPS))}`,
    `# The defaults. Limits are for each goal, and cost is in US dollars.\n${commented(yaml(Object.fromEntries(limits)))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
