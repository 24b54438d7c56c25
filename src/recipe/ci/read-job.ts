import { posix } from 'node:path';
import type { CiTool, Role } from '../../ecosystems/ci-rules.ts';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { effectOf, mayPrepare } from './actions.ts';
import { fill } from './expressions.ts';
import type { WorkflowJob } from './jobs.ts';
import { type Needs, noteLeft, STARTED, serversFor, serviceImages, startsServer, systemProgram } from './needs.ts';
import { type Part, partsOf } from './parts.ts';
import { roleOfName } from './roles.ts';
import { joinStatements, quoteValue } from './statements.ts';
import { type Variables, variablesOf, type WorkflowStep, workflowStepsOf } from './steps.ts';
import { missingValue, neededSecret, usableVariables, withPlainValues } from './variables.ts';
import { type LeftToCi, type Obstacle, table, UNKNOWN_ACTION } from './workflows.ts';

export type CheckKind = 'test' | 'build' | 'lint';

export interface Command extends Omit<Part, 'role' | 'folder'>, Partial<Pick<Needs, 'servers' | 'skipped'>> {
  role: CheckKind | 'install' | 'dependencies' | 'service' | 'prepare' | 'rewrite';
  folder: string;
  env: Variables;
  paths: string[];
  /** Only the name of its step or its job says that it tests or builds. */
  isGuess?: boolean;
}

/** What one job would add to the recipe. */
export interface JobRecipe {
  job: WorkflowJob;
  tools: CiTool[];
  commands: Command[];
  left: Omit<LeftToCi, 'from'>[];
  /** CI runs its checks on changed dependencies or files, so another job's form of them is better. */
  isAltered: boolean;
}

interface JobState extends JobRecipe, Needs {
  /** Variables that actions set. */
  env: Variables;
  paths: string[];
  /** Folders that hold files from other jobs. */
  downloads: string[];
}

const REASONS: Partial<Record<Role, string>> = {
  publish: 'It may publish, upload or comment.',
  docker: 'It needs Docker.',
  root: 'It needs root or system packages.',
  platform: 'It runs on another platform.',
  switch: 'It changes the toolchain for every later command.',
  alter: 'It changes tracked files or the locked dependencies.',
  clone: 'It fetches other code.',
  benchmark: 'It is a benchmark or a fuzzer.',
  report: 'It only reports on other steps.',
};
const PINNED = collect(({ ci }) => ci?.pinnedVersion);
const CHOSEN = collect(({ ci }) => ci?.chosenTool);
const EXPLICIT = collect(({ ci }) => ci?.explicit);
const IMAGES = new Map(collect(({ ci }) => ci).flatMap(({ images }) => Object.entries(images ?? {})));

export function isCheck<Item extends { role: unknown }>(item: Item): item is Item & { role: CheckKind } {
  return item.role === 'test' || item.role === 'build' || item.role === 'lint';
}

/** `running` are the images of the service containers that Goalkeeper's own job has. */
export async function readJob(project: Project, job: WorkflowJob, running: readonly string[]): Promise<JobRecipe> {
  const state: JobState = {
    job,
    tools: [],
    commands: [],
    left: [],
    isAltered: false,
    env: {},
    paths: [],
    downloads: [],
    skipped: [],
  };
  const { container, services, env } = job.definition;
  const image = fill(table(container).image ?? container, job.contexts);
  const [, imageName = '', version] = /([^/:]+)(?::(\d[\d.]*)?.*)?$/.exec(image) ?? [];
  const tool = IMAGES.get(imageName);
  if (tool) state.tools.push({ name: tool, version });
  else if (image && !/^(?:ubuntu|debian)$/.test(imageName)) state.blocked = `It runs in the container ${image}.`;
  // A job in a container reaches its services by their names, and not on loopback.
  const lacking = serviceImages(services, job.contexts).filter((name) => image || !running.includes(name));
  if (lacking.length > 0) state.servers = `the job's service containers (${lacking.join(', ')})`;
  const secret = neededSecret(variablesOf(env, job.contexts));
  state.testsNeed = secret && `the secret ${secret}`;

  for (const step of await workflowStepsOf(project, job)) await readStep(state, step, project);

  for (const command of state.commands.filter(({ role }) => role === 'rewrite'))
    state.left.push({
      step: joinStatements(command.statements),
      why: 'It rewrites files, and nothing checks the result.',
    });
  if (job.otherEntries.length > 0 && state.commands.some(isCheck))
    state.left.push({ step: 'The other entries of its matrix', why: 'One version and one set of options run here.' });
  const firstCheck = state.commands.findIndex(isCheck);
  const lastCheck = state.commands.findLastIndex(isCheck);
  const hasKnownTest = state.commands.some(({ role, isGuess }) => role === 'test' && !isGuess);
  state.commands = state.commands.flatMap((command, index): Command[] => {
    if (command.role === 'rewrite' || index > lastCheck) return [];
    // A wrong guess at a test or a build would trap the goal, so one stands only for the job's suite.
    if (command.isGuess && (command.role === 'build' || hasKnownTest)) return [{ ...command, role: 'lint' }];
    // Files that are prepared after a build may come from it.
    return [command.role === 'prepare' ? { ...command, role: index < firstCheck ? 'install' : 'build' } : command];
  });
  for (const { tools, folder } of state.commands)
    for (const name of tools)
      for (const pinned of PINNED) {
        const version = await pinned(name, project, folder);
        if (version) state.tools.push({ name, version });
      }
  return state;
}

async function readStep(state: JobState, step: WorkflowStep, project: Project): Promise<void> {
  const leave = (obstacle: Obstacle): void => {
    state.left.push({ step: step.uses || step.name || step.run, ...obstacle });
  };
  if (step.obstacle) {
    state.left.push({ step: step.name || step.uses, ...step.obstacle });
  } else if (step.uses === 'actions/checkout') {
    if (!step.isOfOtherEntry) state.blocked ??= 'It works on another repository or commit.';
  } else if (step.uses === 'actions/download-artifact') {
    state.downloads.push((step.inputs.path ?? '.').replace(/^\.\/|\/$/g, ''));
    state.isAltered = true;
    if (/^coverage/i.test(state.job.title)) state.blocked ??= 'It needs files from another job.';
  } else if (step.uses) {
    const effect = await effectOf(step, project);
    if ('why' in effect) {
      if (!step.isOfOtherEntry && mayPrepare(step.uses, effect)) state.skipped.push(step.uses);
      return leave(effect);
    }
    if (!step.isOfOtherEntry) {
      state.tools.push(...(effect.tools ?? []));
      Object.assign(state.env, effect.env);
      state[effect.isServer ? 'servers' : 'testsNeed'] ??= effect.provides;
      if (effect.isForAll) state.blocked ??= `It needs ${effect.provides}.`;
    }
    if (effect.provides) leave(UNKNOWN_ACTION);
    if (effect.run)
      await readScript(state, { ...step, run: effect.run, folder: posix.normalize(effect.folder ?? '.') }, project);
    state.paths.push(...(effect.paths ?? []));
  } else if (startsServer(step.name)) {
    if (!step.isOfOtherEntry) state.servers ??= STARTED;
    leave({ why: 'It starts a database.' });
  } else if (/^(?:|(?:\S*\/)?(?:ba)?sh\b.*)$/.test(step.shell) || isPortable(step)) {
    await readScript(state, step, project);
  } else {
    leave({ why: `It is written for ${step.shell.split(' ')[0]}, not for Bash.` });
  }
}

/** A plain command line means the same to PowerShell and to Bash. */
function isPortable({ shell, run }: WorkflowStep): boolean {
  return (
    shell === 'pwsh' &&
    run
      .trim()
      .split('\n')
      .every((line) => /^[a-z.][\w ./:=-]*$/.test(line))
  );
}

async function readScript(state: JobState, step: WorkflowStep, project: Project): Promise<void> {
  const variables = { ...state.env, ...step.inherited, ...step.env };
  const earlier = state.commands.flatMap(({ statements }) => statements).join('\n');
  const script = EXPLICIT.reduce(
    (text, explicit) => explicit(text, variables, earlier),
    withPlainValues(step.run, variables),
  );
  for (const part of await partsOf(script, step.folder, project)) {
    const text = joinStatements(part.statements);
    let role = part.role ?? guessRole(step, state.job);
    if (/^(?:install|dependencies)/.test(role) && state.commands.some(isCheck)) {
      // Setup runs before any check, so it cannot install what a check builds.
      if (
        !project.files.some((file) =>
          `./${file}`.startsWith(posix.normalize(`${part.folder}/`).replace(/^(?!\.\/)/, './')),
        )
      )
        state.blocked ??= 'It works on a built copy of the project.';
      else if (/\*\S*\.\w+(?: |$)/.test(text)) role = 'build';
      else if (/ uninstall /.test(text)) role = 'alter';
    }
    const hasTest = state.commands.some((command) => command.role === 'test');
    if (step.isOfOtherEntry && role === 'build' && hasTest) role = 'lint';
    // A lint that CI ties to one entry of the matrix is still needed, as is a build after the tests. The rest is that entry's.
    if (step.isOfOtherEntry && role !== 'lint' && (role !== 'test' || hasTest)) {
      if (isCheck({ role }) || role === 'publish')
        state.left.push({ step: text, why: 'It runs for another entry of the matrix.' });
      continue;
    }
    const chosen = CHOSEN.flatMap((toolOf) => toolOf(text) ?? []);
    state.tools.push(...chosen);
    if (chosen.length > 0) continue;
    const why = whyLeftToCi(state, step, { ...part, role }, variables);
    if (why) {
      state.left.push({ step: text, why });
      noteLeft(state, role, text);
      if (role === 'report' && state.downloads.length > 0) state.blocked ??= 'It needs files from another job.';
      if (role === 'alter') state.isAltered = true;
      continue;
    }
    const env = usableVariables(variables, [...part.context, text].join('\n'));
    const paths = [...step.paths, ...state.paths];
    const isGuess = !part.role && (role === 'test' || role === 'build');
    const needs = { servers: role === 'test' ? serversFor(state, variables) : undefined, skipped: [...state.skipped] };
    addCommand(state, { ...part, ...needs, folder: step.folder, env, paths, isGuess }, role);
  }
}

/** For a command that no rule knows, the step's name is the best evidence, and then the job's. */
function guessRole(step: WorkflowStep, job: WorkflowJob): Role {
  const ofJob = roleOfName(job.title);
  return roleOfName(step.name) ?? (ofJob === 'test' || ofJob === 'build' ? ofJob : 'lint');
}

function whyLeftToCi(state: JobState, step: WorkflowStep, part: Part, variables: Variables): string | undefined {
  const { role } = part;
  const text = [step.folder, ...part.context, ...part.statements].join('\n');
  const fixed = REASONS[role as Role] ?? state.blocked;
  if (fixed) return fixed;
  const secret = neededSecret(step.env);
  if (secret) return `It needs the secret ${secret}.`;
  const missing = missingValue(text, variables);
  if (missing) return missing;
  if (state.downloads.some((folder) => folder !== '.' && text.includes(`${folder}/`)))
    return 'It needs files from another job.';
  if (isCheck(part) && (step.mayFail || /\|\| *(?:true|:|exit 0)$/.test(text))) return 'CI lets it fail.';
  const program =
    isCheck(part) &&
    systemProgram(
      part.statements,
      state.left.map(({ step: left }) => left),
    );
  if (program) return `It needs the system package ${program}.`;
  const isSystemService = role === 'service' && part.tools.length === 0 && !part.statements[0]?.includes('/');
  if (isSystemService && state.skipped.length > 0) return 'It follows a step that is left to CI.';
  const repeats = state.commands.some(({ statements }) => String(statements) === String(part.statements));
  if (role === 'test' && state.isAltered && repeats) return 'It repeats a suite with changed dependencies or files.';
  if (role === 'test' && state.testsNeed) return `It needs ${state.testsNeed}.`;
  return undefined;
}

function addCommand({ commands }: JobState, command: Omit<Command, 'role'>, role: Role | 'service'): void {
  if (role === 'install-source') {
    commands.push({ ...command, role: 'install' }, { ...command, role: 'build' });
    return;
  }
  if (role !== 'diff') {
    commands.push({ ...command, role: role as Command['role'] });
    return;
  }
  // A comparison means nothing apart from the commands whose changes it looks for.
  const writers = commands.splice(commands.findLastIndex((earlier) => earlier.role !== 'rewrite') + 1);
  const last = commands.at(-1);
  if (writers.length === 0 && last && last.role !== 'test' && last.role !== 'service')
    writers.push(...(isCheck(last) ? commands.splice(-1) : [last]));
  const [first = command] = writers;
  const isBeside = (other: typeof command): boolean =>
    other.folder === first.folder && String(other.context) === String(first.context);
  const statements = [...writers, command].flatMap((one) =>
    isBeside(one)
      ? one.statements
      : [
          `(${joinStatements([`cd "$GITHUB_WORKSPACE"/${quoteValue(one.folder)}`, ...one.context, ...one.statements])})`,
        ],
  );
  commands.push({ ...first, statements, role: writers[0]?.role === 'build' ? 'build' : 'lint' });
}
