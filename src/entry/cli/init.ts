import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import workflow from '../../../examples/goal.yml';
import schedule from '../../../examples/goal-schedule.yml';
import { hasCaps } from '../../goal/budget/caps.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { InputError } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import { recipeOnPaper } from '../../loop/recipe/settle.ts';
import { readSources } from '../../loop/recipe/sources.ts';
import { asSettings } from '../../recipe/from-settings.ts';
import { recipeLines } from '../../report/terminal/reports.ts';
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
  const recipe = head
    ? await project.withRuntime(settings, async (runtime) => {
        await runtime.remote.fetch(head);
        return recipeOnPaper(runtime, await readSources(runtime, head, { name: runtime.ci.defaultBranch, tip: head }));
      })
    : undefined;

  const files = {
    [WORKFLOW_FILE]: workflow
      .replace(PLACEHOLDER, action)
      .replaceAll("'/goal'", quoted(settings.command))
      .replaceAll("'goal/'", quoted(settings['branch-prefix']))
      .replace(/(?<=name(?: ==|,) )'goal'/g, () => quoted(settings.label)),
    [SCHEDULE_FILE]: schedule,
    [SETTINGS_FILE]: settingsFile(recipe),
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
  if (recipe && written.includes(SETTINGS_FILE)) console.log(recipeLines(recipe));

  const tasks = [
    written.includes(WORKFLOW_FILE) &&
      !flags.action &&
      `In ${WORKFLOW_FILE}, put the repository that hosts Goalkeeper in place of ${PLACEHOLDER}.`,
    written.includes(SETTINGS_FILE) &&
      !recipe?.checks.length &&
      `No test command was detected. Add yours under \`checks\` in ${SETTINGS_FILE}.`,
    !hasCaps(capsOf(settings)) &&
      `Each goal has a limit, and nothing caps them together. Consider \`daily-cost: ${SUGGESTED_CAPS['daily-cost']}\` in ${SETTINGS_FILE}.`,
    "Add your model's key as a secret: gh secret set OPENAI_API_KEY",
    'Turn on Settings → Actions → General → "Allow GitHub Actions to create and approve pull requests".',
    `Commit the files to the default branch, then comment \`${settings.command} doctor\` or \`${settings.command} <objective>\` on an issue.`,
  ].filter(Boolean);
  console.log(
    `\nLeft to do:\n${tasks.map((task, index) => `${index + 1}. ${task}`).join('\n')}\n\n\`goalkeeper doctor\` tests the set-up here, at no cost.`,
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

function settingsFile(recipe: Recipe | undefined): string {
  const values = recipe ? asSettings(recipe) : {};
  const leftToCi = (recipe?.leftToCi ?? []).map(
    ({ step, why }) => `# - ${`${clip(step, 100)}: ${why}`.replace(/[\s\p{Cc}]+/gu, ' ')}\n`,
  );
  const yaml = (value: object): string => dump(value, { lineWidth: -1 });
  const commented = (text: string): string => text.replace(/^(?=.)/gm, '# ');
  const limits = (['model', 'max-turns', 'max-tokens', 'max-minutes', 'max-cost'] as const).map((key) => [
    key,
    defaults[key],
  ]);
  return [
    ...Object.entries(EXPLANATIONS).map(([key, text]) => key in values && `# ${text}\n${yaml({ [key]: values[key] })}`),
    !values.checks && `# ${EXPLANATIONS.checks}\n${commented(yaml({ checks: ['make test'] }))}`,
    leftToCi.length > 0 && `# Left to CI:\n${leftToCi.join('')}`,
    `# One cap on all goals together, in US dollars, by UTC day and month. There is none until you set one.\n${commented(yaml(SUGGESTED_CAPS))}`,
    `# The defaults. Limits are for each goal, and cost is in US dollars.\n${commented(yaml(Object.fromEntries(limits)))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
