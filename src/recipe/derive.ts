import { folderView, type Project } from '../ecosystems/project.ts';
import type { Recipe } from '../goal/state/recipe.ts';
import { recipeFromCi } from './ci/index.ts';
import { languagesOf } from './ci/relevance.ts';
import { type CommandRoles, readCommands } from './ci/roles.ts';
import type { CiRecipe } from './ci/workflows.ts';
import { pinnedVersion, recipeFromConventions, SUBMODULES } from './conventions/index.ts';
import type { FoundProject } from './conventions/projects.ts';

export interface CiSource {
  /** The default branch, whose workflows are read. */
  project: Project;
  /** The branch that the pull request goes to. */
  base: string;
  defaultBranch: string;
  /** As `owner/name`. */
  repository?: string | undefined;
}

const IN_FOLDER = /^cd | (?:--dir|--prefix|--cwd|-C) /;
const NOTHING: Recipe = { tools: [], env: [], setup: [], services: [], checks: [], leftToCi: [] };

/** A commit's recipe: each part from CI, or else from the conventions. Nothing is run. */
export async function deriveRecipe(project: Project, ci: CiSource): Promise<Recipe> {
  const stated = await orNothing('.github/workflows', () => readWorkflows(project, ci));
  const usual = await orNothing('the conventions', () => missingParts(project, stated));
  const setup = [...usual.setup.filter((step) => !stated.setup.some((own) => covers(own, step))), ...stated.setup];
  return {
    ...stated,
    tools: await joinTools(project, stated.tools, usual.tools),
    setup: setup.toSorted((a, b) => Number(b.command === SUBMODULES) - Number(a.command === SUBMODULES)),
    checks: [
      ...stated.checks.filter((own) => !usual.checks.some(({ command }) => command === own.command)),
      ...usual.checks,
    ],
    leftToCi: [...stated.leftToCi, ...usual.leftToCi].map(({ step, why, from }) => ({ step, why, from })),
  };
}

/** A file of a shape that no rule foresaw must not end a goal. */
async function orNothing(from: string, read: () => Promise<CiRecipe>): Promise<CiRecipe> {
  try {
    return await read();
  } catch (error) {
    const why = `They cannot be read: ${(error as Error).message.split('\n')[0]}`;
    return { ...NOTHING, leftToCi: [{ step: 'All of the files', why, from }] };
  }
}

/** The scripts and manifests that a workflow mentions are the commit's own. */
function readWorkflows(project: Project, { project: main, repository, ...branches }: CiSource): Promise<CiRecipe> {
  const isCi = (path: string): boolean => /^\.github\/workflows\/|(?:^|\/)action\.ya?ml$/.test(path);
  const paths = [...main.files.filter(isCi), ...project.files.filter((path) => !isCi(path))];
  const read = (path: string): Promise<string> => (isCi(path) ? main : project).read(path);
  return recipeFromCi({ paths, read }, { ...branches, repository: repository ?? '' });
}

/** The conventions of the projects that CI, as far as it can be read, does not test or does not install. */
async function missingParts(project: Project, stated: CiRecipe): Promise<Recipe> {
  const view = folderView(project, '.');
  const read = (entries: Recipe['setup']): Promise<CommandRoles[]> =>
    Promise.all(entries.map(({ command }) => readCommands(command, '.', view)));
  const tests = stated.checks.filter(({ kind }) => kind === 'test');
  const isTested = tests.length > 0 || stated.leftToCi.some(({ cause }) => cause === 'needs_servers');
  const tested = (await read(tests)).map(({ tools }) => languagesOf(tools));
  // CI may test only a web site or a client in a folder, and leave the project at the root to another service.
  const isPassedOver = ({ folder, tools }: FoundProject): boolean =>
    folder === '.' &&
    tests.length > 0 &&
    tests.every(({ command }) => IN_FOLDER.test(command)) &&
    tested.every((languages) => languages.size > 0 && languages.isDisjointFrom(languagesOf(tools)));
  // An action that cannot be read may be what installs the dependencies.
  const unsure = new Set(stated.leftToCi.filter(({ cause }) => cause === 'unknown_action').map(({ from }) => from));
  const users = await read(stated.checks.filter(({ from }) => unsure.has(from)));
  const installers = await read(stated.setup);

  const uses = (scanned: CommandRoles[], found: FoundProject): boolean =>
    scanned.some(({ tools }) => found.tools.some((tool) => tools.has(tool)));
  return recipeFromConventions(project, (found) => {
    if (stated.checks.length === 0 || (found.tests.length > 0 && (!isTested || isPassedOver(found)))) return found;
    const isUninstalled = found.folder === '.' && uses(users, found) && !uses(installers, found);
    return isUninstalled ? { ...found, tests: [] } : undefined;
  });
}

/** Whether CI's command is the conventions', but for the options that hold it to the lock file. */
function covers(own: { command: string }, usual: { command: string }): boolean {
  const plain = (command: string): string =>
    command
      .replace(/ --(?:frozen-lockfile|immutable|no-package-lock|no-interaction)\b/g, '')
      .replace(/npm ci$/, 'npm install');
  return plain(own.command) === plain(usual.command);
}

/** A version that CI states goes before one that a file pins. */
async function joinTools(project: Project, stated: Recipe['tools'], usual: Recipe['tools']): Promise<Recipe['tools']> {
  const tools = [...stated, ...usual.filter(({ name }) => !stated.some((tool) => tool.name === name))];
  return Promise.all(
    tools.map(async (tool) => {
      const known = usual.find(({ name, version }) => name === tool.name && version);
      return tool.version ? tool : { ...tool, ...(known ?? (await pinnedVersion(project, tool.name, '.'))) };
    }),
  );
}
