import { createHash } from 'node:crypto';
import type { Project } from '../../ecosystems/project.ts';
import { projectAt } from '../../git/project.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { joinLines } from '../../recipe/ci/commands.ts';
import { type Ci, isWorkflow, readCi } from '../../recipe/ci/index.ts';
import type { CiJob } from '../../recipe/ci/read-job.ts';
import { decidesRecipe, pinnedVersion, recipeFromConventions } from '../../recipe/conventions/index.ts';
import { joinRecipes } from '../../recipe/join.ts';
import type { Runtime } from '../run.ts';

export type RecipeRuntime = Pick<
  Runtime,
  'repository' | 'remote' | 'settings' | 'ci' | 'cancelled' | 'memory' | 'secrets'
>;

/** The branch that work goes to. */
export interface Base {
  name: string;
  tip: string;
}

/** All that can be read about how a commit is tested. */
export interface Sources {
  /** The commit's files, with the default branch's workflows. */
  project: Project;
  ci: Ci;
  conventions: Recipe;
  /** Changes when the default branch's workflows or manifests do. A kept recipe holds until then. */
  fingerprint: string;
  /** The commit is one of the default branch, with the workflows and manifests of its tip. */
  isCurrent: boolean;
}

const DECIDING = [
  'sandbox',
  'network',
  'tools',
  'variables',
  'setup',
  'services',
  'checks',
  'lints',
  'setup-env',
  'check-minutes',
] as const;
const UNCONFIRMED = "With `sandbox: off`, CI's steps run only once you have put them in `.github/goal.yml`.";

export async function readSources(runtime: RecipeRuntime, commit: string, base: Base): Promise<Sources> {
  const { repository, remote, ci, cancelled } = runtime;
  const { defaultBranch } = ci;
  const view = async (at: string): Promise<Project> => projectAt(repository, at, await repository.files(at));
  const tip = base.name === defaultBranch ? base.tip : await remote.fetch(`refs/heads/${defaultBranch}`, cancelled);
  const [own, main] = [await view(commit), await view(tip ?? base.tip)];
  // A pull request must not be judged by its own workflows. In a terminal, the base is the user's own.
  const project = withCiOf(ci.isLocal ? await view(base.tip) : main, own);
  const target = { base: ci.isLocal ? defaultBranch : base.name, defaultBranch, repository: ci.repository ?? '' };
  const unreadable = (from: string, error: Error): Recipe['leftToCi'] => [
    { step: 'All of the files', why: `They cannot be read: ${error.message.split('\n')[0]}`, from },
  ];
  const fingerprint = await fingerprintOf(runtime, ci.isLocal ? withCiOf(project, main) : main);
  return {
    project,
    // A file of a shape that no rule foresaw must not end a goal.
    ci: await readCi(project, target).catch((error) => ({
      groups: [],
      leftToCi: unreadable('.github/workflows', error),
    })),
    conventions: await recipeFromConventions(own).catch((error) =>
      joinRecipes({ leftToCi: unreadable('the conventions', error) }),
    ),
    fingerprint,
    isCurrent:
      base.name === defaultBranch &&
      (commit === base.tip ||
        ((await repository.contains(base.tip, commit)) && (await fingerprintOf(runtime, own)) === fingerprint)),
  };
}

function isCiFile(path: string): boolean {
  return isWorkflow(path) || /(?:^|\/)action\.ya?ml$/.test(path);
}

function withCiOf(main: Project, own: Project): Project {
  const holder = (path: string): Project => (isCiFile(path) ? main : own);
  return {
    files: [...main.files.filter(isCiFile), ...own.files.filter((path) => !isCiFile(path))],
    has: (path) => holder(path).has(path),
    read: (path) => holder(path).read(path),
  };
}

/** The settings count too, since they decide what was tried. */
async function fingerprintOf({ settings }: RecipeRuntime, { files, read }: Project): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(DECIDING.map((key) => settings[key])));
  for (const path of files.filter((file) => isCiFile(file) || decidesRecipe(file)).toSorted())
    hash.update(JSON.stringify([path, await read(path)]));
  return hash.digest('hex');
}

/** A job's surroundings, with the tools that its commands or the root's manifest imply, in the versions that files pin. */
export async function surroundingsOf(
  { project, conventions }: Sources,
  { surroundings, commands }: CiJob,
): Promise<Recipe> {
  const words = new Set(commands.flatMap(({ lines }) => lines.join(' ').split(/[^\w-]+/)));
  const implied = conventions.tools.filter(({ name, from }) => words.has(name) || !from.includes('/'));
  const recipe = joinRecipes(surroundings, { tools: implied });
  const pinned = recipe.tools.map(async (tool) =>
    tool.version ? tool : { ...tool, ...(await pinnedVersion(project, tool.name, '.')) },
  );
  return { ...recipe, tools: await Promise.all(pinned) };
}

/** The conventions, with the tools, variables and databases of CI's likeliest job. None of CI's commands is in it. */
export async function untriedRecipe({ settings }: RecipeRuntime, sources: Sources): Promise<Recipe> {
  const { ci, conventions } = sources;
  const jobs = ci.groups.find((group) => group.length > 0) ?? [];
  const [first] = jobs;
  if (settings.sandbox) return joinRecipes(first ? await surroundingsOf(sources, first) : {}, conventions, ci);
  const unconfirmed = jobs.flatMap(({ commands, from }) =>
    commands.map(({ lines }) => ({ step: joinLines(lines), why: UNCONFIRMED, from })),
  );
  const tools = first?.surroundings.tools.filter(({ isFromAction }) => isFromAction) ?? [];
  return joinRecipes({ tools }, conventions, ci, { leftToCi: unconfirmed });
}
