import { posix } from 'node:path';
import { type CheckResult, countTests, describeResult, isPassing } from '../../goal/state/checks.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { clip } from '../../lib/text/clip.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { lacksPrerequisite } from '../../proof/checks/repairs.ts';
import { missingProgram } from '../../proof/checks/run.ts';
import { setUpWithAvailableTools } from '../../proof/checks/setup.ts';
import { isStaleLock, NO_LOGIN, NO_NETWORK } from '../../proof/setup/failure.ts';
import { joinLines, renderCommand } from '../../recipe/ci/commands.ts';
import type { CiCommand, CiJob } from '../../recipe/ci/read-job.ts';
import { joinRecipes } from '../../recipe/join.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { describeDeadService } from '../../sandbox/processes/service.ts';
import { type Observation, observe } from './observe.ts';

/** What a command turned out to be. One that is `failed` cannot run here. */
export type Role = 'setup' | 'service' | 'test' | 'build' | 'lint' | 'failed';

export interface TriedCommand extends CiCommand, Partial<Observation> {
  role: Role;
  /** The output of a failure. */
  output?: string;
}

export interface TriedJob {
  /** The recipe that the job started from, without the tools that could not be had. */
  surroundings: Recipe;
  commands: TriedCommand[];
  /** The tracked files that the job changed. */
  modified: string[];
  /** The checkout that the job was lent, with the notes of its `setup` and the hosts that it has reached. */
  lent?: { checkout: SandboxedCheckout; notes: string[]; hosts: string[] };
}

export interface JobTrial {
  /** Its recipe is what the job has before its first command. */
  checkRunner: CheckRunner;
  commit: string;
  /** An earlier job has run tests, so this job's count only if they run cleanly. */
  hasSuite: boolean;
  /** Whether an earlier job has shown the command to be a test or a lint, so that it need not run again. */
  isKnown: (command: CiCommand) => boolean;
  /** Whether the command is the install that the conventions would use too. */
  isUsualInstall: (command: CiCommand) => boolean;
  /** Whether a program that a command lacks may be added to the tools. */
  canProvide: (program: string) => boolean;
  onStep: (text: string) => void;
  /** Gives a fresh checkout that stays open, if there is one to spare. */
  lend?: () => SandboxedCheckout | undefined;
}

/** CI never runs what follows a failed step, and it may wait for a server that this step was to start. */
const IDLE_SECONDS_AFTER_FAILURE = 60;

/** An install may read the source, as when it builds the project, and must still not run with every check. */
const INSTALLS =
  /\b(?:install|sync|restore)(?:\.sh)?(?: |$)|\b(?:npm|bun|pnpm) (?:ci|i|clean-install)\b|^yarn(?: -\S+)*$/;

const BUILT_PACKAGE = /\.(?:whl|tgz|tar\.gz|gem)\b|\bdist\/|--install\b|\bmake\b/;

/** Where an output names its cause, the likeliest first. */
const ERROR_LINES = [/(?:error|exception|fatal|panic):/i, /error|fail|cannot|denied|refused/i];

export function saysInstall({ lines }: CiCommand): boolean {
  return INSTALLS.test(lines.at(-1) ?? '');
}

/** A job counts on the tools of the runner's image without naming them, so it starts again with one that it lacks. */
export async function tryJob(job: CiJob, trial: JobTrial): Promise<TriedJob> {
  const tried = await runJob(job, trial);
  const name = lackingTool(tried.commands, trial);
  if (!name) return tried;
  const recipe = joinRecipes(trial.checkRunner.recipe, { tools: [{ name, from: job.from }] });
  return tryJob(job, { ...trial, checkRunner: { ...trial.checkRunner, recipe } });
}

/** Only the first failure counts, since a later command may lack what that one was to install. */
function lackingTool(commands: readonly TriedCommand[], { checkRunner, canProvide }: JobTrial): string | undefined {
  const result = commands.find(({ role }) => role === 'failed')?.result;
  const program = result && missingProgram(result);
  return program && canProvide(program) && !checkRunner.recipe.tools.some(({ name }) => name === program)
    ? program
    : undefined;
}

/** Runs a job's commands in a checkout of their own, which gets no value of `env`. A failure does not end the job. */
function runJob(job: CiJob, trial: JobTrial): Promise<TriedJob> {
  const checkRunner = { ...trial.checkRunner, withholds: 'env' as const };
  const { repository, workspace, limits } = checkRunner;
  const lent = trial.lend?.();
  const runIn = async (checkout: SandboxedCheckout): Promise<TriedJob> => {
    const { recipe } = checkRunner;
    const databases = recipe.services.filter(({ isDatabase }) => isDatabase);
    const ready = await setUpWithAvailableTools(
      { ...checkRunner, recipe: { ...recipe, services: databases } },
      checkout,
    );
    const { failure } = ready;
    const surroundings = { ...ready.recipe, services: recipe.services };
    // The settings' services may need what the job installs. One that ends is started again before each command.
    checkout.services.add(recipe.services.flatMap(({ command, isDatabase }) => (isDatabase ? [] : command)));
    const commands: TriedCommand[] = [];
    if (failure)
      commands.push({
        lines: [failure.command],
        env: {},
        isBackground: false,
        mayFail: false,
        role: 'failed',
        output: failure.output,
      });
    const services = [...recipe.services];
    const files = await repository.files(trial.commit);
    for (const command of job.commands.filter((one) => !trial.isKnown(one))) {
      trial.onStep(`Trying \`${clip(joinLines(command.lines).replaceAll('\n', '; '), 200)}\` of ${job.from}`);
      const text = renderCommand(command, {});
      if (command.isBackground) {
        commands.push({
          ...command,
          ...(await tryService(checkout, services, { command: text, from: job.from }, checkRunner)),
        });
        continue;
      }
      const idleSeconds = commands.some(({ role }) => role === 'failed') ? IDLE_SECONDS_AFTER_FAILURE : undefined;
      const seen = await observe(checkout, files, text, { ...limits, idleSeconds, network: true });
      // The project's own install is never passed over. If it fails, that is for a repair or for the goal to fix.
      const isNeeded = !trial.hasSuite && (trial.isUsualInstall(command) || isStaleLock(seen.result.excerpt));
      let role = isNeeded ? 'setup' : roleOf(command, seen, commands, trial.hasSuite);
      // A check runs many times in one checkout, so what works only once, such as making a database, is setup.
      if (
        role === 'build' &&
        seen.read.size === 0 &&
        (await checkout.run(text, { ...limits, strict: true })).exitCode !== 0
      )
        role = 'setup';
      if (role === 'setup') await checkout.applyRunnerFiles();
      commands.push({ ...command, ...seen, role, output: seen.result.excerpt });
      if (role === 'test' || !isPassing(seen.result)) trial.onStep(`Result: ${describeResult(seen.result)}`);
      if (seen.result.outcome === 'timed_out' || lackingTool(commands, trial)) break;
    }
    const mayKeep = limits.isTrusted && Object.keys(checkout.setupEnv).length === 0;
    if (mayKeep && commands.some(({ role }) => role === 'test')) await workspace.keepCachesOf(checkout);
    const hosts = [...(workspace.allowList?.learnt ?? [])];
    const modified = await checkout.workTree.modified();
    return { surroundings, commands, modified, lent: lent && { checkout, notes: ready.notes, hosts } };
  };
  return lent ? runIn(lent) : inFreshCheckout(checkRunner, trial.commit, runIn);
}

/** Adds the service to `services` if it starts. */
async function tryService(
  checkout: SandboxedCheckout,
  services: Recipe['services'],
  service: Recipe['services'][number],
  { limits }: CheckRunner,
): Promise<Pick<TriedCommand, 'role' | 'output'>> {
  checkout.services.add([service.command]);
  const dead = (await checkout.run('true', limits)).deadServices.find(({ command }) => command === service.command);
  if (!dead) services.push(service);
  else await checkout.services.define(services.map(({ command }) => command));
  return dead ? { role: 'failed', output: describeDeadService(dead) } : { role: 'service' };
}

function roleOf(
  command: CiCommand,
  { result, read, hasWritten }: Observation,
  earlier: readonly TriedCommand[],
  hasSuite: boolean,
): Role {
  const text = command.lines.join('\n');
  const judged = [...read].filter((path) => !text.includes(posix.basename(path)));
  const isSound = !lacksPrerequisite(result) && earlier.every(({ role }) => role !== 'failed');
  const followsBuild = earlier.some(({ role }) => role === 'build' || role === 'service');
  if ((read.size > 0 || followsBuild) && countTests(result) > 0) {
    const somePass = Boolean(result.tests?.passed);
    const isUsable = hasSuite ? somePass && isSound && !command.secret : somePass || isSound;
    return isPassing(result) || (isUsable && result.outcome === 'failed') ? 'test' : 'failed';
  }
  if (!isPassing(result)) return isSound && !saysInstall(command) && pointsAtFiles(result, judged) ? 'lint' : 'failed';
  if (saysInstall(command)) return followsBuild && BUILT_PACKAGE.test(text) ? 'build' : 'setup';
  // Setup runs before every check, so what follows a build has to stay in its place.
  if (judged.length === 0)
    return followsBuild && (hasWritten || read.size === 0) && !/GITHUB_(?:ENV|PATH)/.test(text) ? 'build' : 'setup';
  return hasWritten ? 'build' : 'lint';
}

/** A lint that is merely red names a file that it read. */
function pointsAtFiles({ outcome, excerpt }: CheckResult, read: readonly string[]): boolean {
  const isCutOff = NO_LOGIN.test(excerpt) || NO_NETWORK.test(excerpt);
  return outcome === 'failed' && !isCutOff && read.some((path) => excerpt.includes(posix.basename(path)));
}

/** Why a command that failed is left to CI. */
export function whyFailed({ result, output = '', secret }: TriedCommand): string {
  const program = result && missingProgram(result);
  if (program) return `It needs \`${program}\`, which is not installed.`;
  if (result?.outcome === 'timed_out') return 'It takes too long here, or waits for what a failed step was to start.';
  const lines = output.split('\n').filter((line) => line.trim() !== '');
  const [start = -1] = ERROR_LINES.map((pattern) => lines.findIndex((line) => pattern.test(line))).filter(
    (at) => at >= 0,
  );
  const cause = (start < 0 ? lines.slice(-2) : lines.slice(start, start + 3)).join(' ').replace(/\s+/g, ' ').trim();
  return `It fails here${secret ? ` without the secret ${secret}` : ''}: ${clip(cause || `exit code ${result?.exitCode}`, 300)}`;
}
