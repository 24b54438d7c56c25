import { posix } from 'node:path';
import { dump } from 'js-yaml';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { EMPTY_RECIPE, type Recipe } from '../../goal/state/recipe.ts';
import { quote } from '../../lib/text/shell.ts';
import { databaseFor, type ServiceContainer } from '../databases.ts';
import { effectOf } from './actions.ts';
import { quoteValue, type Statement, statementsOf, withoutApt } from './commands.ts';
import { type Contexts, fill, unknownIn, withoutSecrets } from './expressions.ts';
import type { WorkflowJob } from './jobs.ts';
import { UNKNOWN_ACTION, type Variables, variablesOf, type WorkflowStep, workflowStepsOf } from './steps.ts';
import { list, table } from './workflows.ts';

export interface CiCommand extends Statement {
  env: Variables;
  /** The secret that CI gives to this step alone. */
  secret?: string;
  mayFail: boolean;
}

/** A job as it can be tried here. Nothing says yet what its commands are for. */
export interface CiJob {
  from: string;
  title: string;
  /** What the job has before its first command: tools, variables and databases. It also lists what was left out. */
  surroundings: Recipe;
  commands: CiCommand[];
  /** An action that cannot run here comes before the commands, and may have installed something. */
  followsAction?: boolean;
  paths?: string[];
}

const ADAPTERS = collect(({ ci }) => ci?.adapt);
const IMAGES = new Map(collect(({ ci }) => ci).flatMap(({ images }) => Object.entries(images ?? {})));
const RUNNER_VARIABLES = {
  GITHUB_BASE_REF: '${{ github.base_ref }}',
  GITHUB_EVENT_NAME: '${{ github.event_name }}',
  GITHUB_REPOSITORY: '${{ github.repository }}',
};
/** Variables that the sandbox sets, that colour the output, or that name a cache or a mirror of the runner's. */
const NOT_FOR_HERE = /^(?:CI|PATH|HOME|TERM|GOPATH|GOPROXY|RUSTC_WRAPPER|(?:SCCACHE|GITHUB|ACTIONS|RUNNER)_\w+)$|COLOR/;
/** Such a step succeeds while it has nothing to commit. As a check, it would commit in the worker's name. */
const COMMITS = /\bgit (?:commit|push)\b/;
const INTERPRETERS: Partial<Record<string, string>> = { pwsh: 'pwsh -Command', python: 'python -c' };

export function containersOf(services: unknown, contexts: Contexts): ServiceContainer[] {
  return Object.entries(table(services)).map(([name, service]) => ({
    name,
    image: fill(table(service).image ?? service, contexts),
    env: usable(variablesOf(table(service).env, contexts)),
    ports: list(table(service).ports).map((port) => fill(port, contexts)),
  }));
}

/** An image without its registry and its tag. */
export function imageName(image: string): string {
  return /([^/:@]+)(?:[:@][^/]*)?$/.exec(image)?.[1] ?? '';
}

/** `running` are the images of the service containers that Goalkeeper's own job has. */
export async function readJob(project: Project, given: WorkflowJob, running: readonly string[]): Promise<CiJob> {
  const { from, title, definition, workflow } = given;
  const variables = variablesOf({ ...RUNNER_VARIABLES, ...table(workflow.env) }, given.contexts);
  Object.assign(variables, variablesOf(definition.env, { ...given.contexts, env: variables }));
  const containers = containersOf(definition.services, { ...given.contexts, env: variables });
  // A project's settings and tools may work in CI only because they see that they are on GitHub.
  const shared = { ...usable(variables), GITHUB_ACTIONS: 'true' };
  const env = Object.entries(shared).map(([name, value]) => ({ name, value, from }));
  const job: CiJob = { from, title, surroundings: { ...structuredClone(EMPTY_RECIPE), env }, commands: [] };

  const image = fill(table(definition.container).image ?? definition.container, given.contexts);
  const tool = IMAGES.get(imageName(image));
  if (tool) job.surroundings.tools.push({ name: tool, version: /:(\d[\d.]*)[^/]*$/.exec(image)?.[1], from });
  for (const container of containers.filter((one) => one.image && !running.includes(imageName(one.image)))) {
    // A job in a container reaches each server on the server's own port.
    const database = databaseFor(image ? { ...container, ports: [] } : container, from);
    job.surroundings.tools.push(...(database?.tools ?? []));
    job.surroundings.services.push(...(database?.services ?? []));
    if (!database) job.surroundings.leftToCi.push(unprovided(container, from));
  }

  const contexts = { ...given.contexts, job: { services: Object.fromEntries(containers.map(publishedPorts)) } };
  const steps = await workflowStepsOf(project, { ...given, contexts }, variables);
  // A step for another entry of the matrix may be a lint that runs only once. It goes last, so as to disturb nothing.
  for (const step of steps.toSorted((a, b) => Number(a.isOfOtherEntry) - Number(b.isOfOtherEntry)))
    await readStep(job, step, variables, project);
  return job;
}

function unprovided({ name, image, env, ports }: ServiceContainer, from: string): Recipe['leftToCi'][number] {
  const lines = dump({ [name]: { image, ports, env } }, { flowLevel: 0, lineWidth: -1 }).trim();
  const why = `${image} cannot be started here. Add this to Goalkeeper's own job in the workflow: \`services: ${lines}\``;
  return { step: `The service ${image}`, why, from, kind: 'tool' };
}

function publishedPorts({ name, ports }: ServiceContainer): [string, unknown] {
  const pairs = ports.map((port) => port.match(/\d+/g) ?? []).map((numbers) => [numbers.at(-1), numbers.slice(-2)[0]]);
  return [name, { ports: Object.fromEntries(pairs) }];
}

function leave({ surroundings, from }: CiJob, step: string, why: string): void {
  surroundings.leftToCi.push({ step, why, from });
}

/** An action may add to the job's `variables`. */
async function readStep(job: CiJob, step: WorkflowStep, variables: Variables, project: Project): Promise<void> {
  const { uses, inputs, name, shell } = step;
  if (uses === 'actions/checkout' && !step.obstacle) {
    const isOn = (input = ''): boolean => /^(?:true|recursive)$/.test(input);
    job.surroundings.fetches = { submodules: isOn(inputs.submodules), lfs: isOn(inputs.lfs) };
    return;
  }
  const effect = uses && !step.obstacle ? await effectOf(step, project) : undefined;
  if (step.obstacle || (uses && !effect)) {
    job.followsAction ||= job.commands.length === 0;
    return leave(job, uses || name, step.obstacle ?? UNKNOWN_ACTION);
  }
  if (effect) {
    const tools = step.isOfOtherEntry && !effect.run ? [] : (effect.tools ?? []);
    job.surroundings.tools.push(...tools.map((tool) => ({ ...tool, isFromAction: true as const, from: job.from })));
    Object.assign(variables, effect.env);
    if (effect.run)
      readScript(job, { ...step, run: effect.run, folder: posix.normalize(effect.folder ?? '.') }, variables);
    return;
  }
  if (/^(?:|(?:\S*\/)?(?:ba)?sh\b.*)$/.test(shell)) return readScript(job, step, variables);
  const interpreter = INTERPRETERS[shell];
  if (!interpreter) return leave(job, name || step.run, `It is written for ${shell.split(' ')[0]}, not for Bash.`);
  job.surroundings.tools.push({ name: shell, from: job.from });
  readScript(job, { ...step, run: `${interpreter} ${quote(step.run.trim())}` }, variables);
}

function readScript(job: CiJob, step: WorkflowStep, inherited: Variables): void {
  const { script, packages } = withoutApt(ADAPTERS.reduce((text, adapt) => adapt(text), withoutSecrets(step.run)));
  if (!step.isOfOtherEntry)
    job.surroundings.tools.push(...packages.map((name) => ({ name, isPackage: true as const, from: job.from })));
  // No command has the token, so the files must be there before it asks for them.
  const { fetches } = job.surroundings;
  if (fetches && /\bgit lfs (?:pull|fetch)/.test(script)) fetches.lfs = true;
  if (fetches && /\bgit submodule update/.test(script)) fetches.submodules = true;
  const secret = /\$\{\{ secrets\.(?!github_token)(\S+)/i.exec([step.run, ...Object.values(step.env)].join())?.[1];
  const moves = step.folder === '.' ? [] : [`cd ${quoteValue(step.folder.replace(/^-/, './-'))}`];
  for (const { lines, isBackground } of script.trim() === '' ? [] : statementsOf(script)) {
    const text = [step.folder, ...lines].join('\n');
    const missing = unknownIn(text);
    const env = usable({ ...inherited, ...step.env }, text);
    if (missing) leave(job, lines.at(-1) ?? '', `It needs ${missing}, which only CI knows.`);
    else if (COMMITS.test(text)) leave(job, lines.at(-1) ?? '', 'It commits or pushes.');
    else job.commands.push({ lines: [...moves, ...lines], isBackground, env, secret, mayFail: step.mayFail });
  }
}

/** The variables that a command with this text is given here, with every secret empty. */
function usable(variables: Variables, text = ''): Variables {
  const entries = Object.entries(variables).map(([name, value]) => [name, withoutSecrets(value)] as const);
  const isMentioned = (name: string): boolean => name in RUNNER_VARIABLES && text.includes(name);
  return Object.fromEntries(
    entries.filter(
      ([name, value]) =>
        /^[A-Za-z_]\w*$/.test(name) && !unknownIn(value) && (isMentioned(name) || !NOT_FOR_HERE.test(name)),
    ),
  );
}
