import { type CheckResult, countTests, isPassing } from '../../goal/state/checks.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { TriedRecipe } from '../../proof/checks/baseline.ts';
import { joinLines, renderCommand } from '../../recipe/ci/commands.ts';
import type { CiJob } from '../../recipe/ci/read-job.ts';
import type { Variables } from '../../recipe/ci/steps.ts';
import { saysInstall, type TriedCommand, type TriedJob, whyFailed } from './try-job.ts';

/** A job with the commands that the recipe takes from it. */
export interface TakenJob extends TriedJob {
  job: CiJob;
  leftToCi: Recipe['leftToCi'];
}

export function suitesOf(jobs: readonly TriedJob[]): TriedCommand[] {
  return jobs.flatMap(({ commands }) => commands.filter(({ role }) => role === 'test'));
}

/** Decides what a job adds to the `earlier` ones. A job that adds no check adds nothing. */
export function takeJob(job: CiJob, tried: TriedJob, earlier: readonly TakenJob[]): TakenJob {
  const leftToCi = [...tried.surroundings.leftToCi];
  // A suite that CI runs only for other paths does not stand in for this job's.
  const suites = suitesOf(earlier.filter(({ job: { paths } }) => !paths || String(paths) === String(job.paths)));
  const usual = earlier.flatMap(({ modified, commands }) => (commands.length > 0 ? modified : []));
  const altered = suitesOf(earlier).length > 0 ? tried.modified.filter((path) => !usual.includes(path)) : [];
  const hasFailure = tried.commands.some(({ role }) => role === 'failed');
  const leave = (command: TriedCommand, why: string): [] => {
    const kind = command.role === 'failed' && command.result && countTests(command.result) > 0 ? 'test' : undefined;
    leftToCi.push({ step: joinLines(command.lines), why, from: job.from, kind });
    return [];
  };

  const usable = tried.commands.flatMap((command) => {
    const { role, mayFail } = command;
    if (role === 'failed') return leave(command, whyFailed(command));
    if (role === 'setup' || role === 'service') return [command];
    if (mayFail) return leave(command, 'CI lets it fail.');
    if (altered.length > 0) return leave(command, `Its job changes ${listSome(altered, 3)}.`);
    if (role !== 'test') return [command];
    if (isRepeat(command, suites)) return leave(command, 'The same tests already run here.');
    suites.push(command);
    return [command];
  });
  const lastTest = usable.findLastIndex(({ role }) => role === 'test');
  // What a test follows may prepare for it. Any other command has to be a check in its own right.
  const checks = usable.flatMap((command, index): TriedCommand[] => {
    const { role, secret, read, result, hasWritten, mayFail } = command;
    const migrates = role === 'lint' && result?.exitCode === 0 && tried.surroundings.services.length > 0;
    if (index <= lastTest) return [migrates ? { ...command, role: 'build' } : command];
    // A lint that names all of its files looks like a script of setup, except that it writes nothing.
    const isLint =
      role === 'setup' && read?.size && !hasWritten && !mayFail && !saysInstall(command) && altered.length === 0;
    if (role === 'setup' && !isLint) return [command];
    if (role === 'service' || saysInstall(command) || /^(?:echo|printf|ls|cat)\b/.test(command.lines.at(-1) ?? ''))
      return [];
    if (!read?.size) return leave(command, "It reads none of the repository's files.");
    if (secret) return leave(command, `It is given the secret ${secret}, so it may publish.`);
    const servedLostTests = role === 'build' && lastTest < 0 && (hasFailure || suitesOf([tried]).length > 0);
    // No test needs what it writes, so it binds only while it passes at the baseline.
    return servedLostTests ? [] : [{ ...command, role: 'lint' }];
  });
  const commands = checks.slice(0, checks.findLastIndex(({ role }) => role !== 'setup') + 1);
  return { ...tried, job, commands, leftToCi };
}

/** Where either of two suites does not name all of its tests, their counts and the files that they read are compared. */
function isRepeat({ result, read = new Set() }: TriedCommand, suites: readonly TriedCommand[]): boolean {
  const total = (some?: CheckResult): number => (some ? countTests(some) : 0);
  const namesOf = (some?: CheckResult): string[] => some?.tests?.cases.map(({ name }) => name) ?? [];
  const isNamed = (some?: CheckResult): boolean => namesOf(some).length >= total(some);
  const known = new Set(suites.flatMap((suite) => namesOf(suite.result)));
  if (isNamed(result) && namesOf(result).every((name) => known.has(name))) return true;
  return suites
    .filter((suite) => !isNamed(result) || !isNamed(suite.result))
    .some(
      (suite) => total(suite.result) === total(result) && read.size > 0 && read.isSubsetOf(suite.read ?? new Set()),
    );
}

/** The part of a recipe that a job gives, beside the variables that every command has. */
export function recipeOf(taken: TakenJob, shared: Variables): Partial<Recipe> {
  const { job, surroundings, commands, leftToCi } = taken;
  if (commands.length === 0) return { leftToCi };
  const { from, paths } = job;
  // Only tests and installs may get a secret's value from the settings. Another step may publish once it has one.
  const entries = commands.map((one) => ({
    role: one.role,
    command: renderCommand(one, shared, one.role !== 'test' && !saysInstall(one)),
  }));
  const having = (wanted: string): Recipe['setup'] =>
    entries.flatMap(({ role, command }) => (role === wanted ? [{ command, from }] : []));
  return {
    ...surroundings,
    env: [],
    setup: [...surroundings.setup, ...having('setup')],
    services: suitesOf([taken]).length > 0 ? [...surroundings.services, ...having('service')] : [],
    checks: entries.flatMap(({ role: kind, command }) =>
      kind === 'test' || kind === 'build' || kind === 'lint' ? [{ command, kind, paths, from }] : [],
    ),
    leftToCi,
  };
}

/** The job's run as that of a recipe, if it had a checkout that stays, and ran all of its `setup` and then passed. */
export function asTriedRecipe({ surroundings, commands, lent }: TriedJob, from: string): TriedRecipe | undefined {
  const shared = Object.fromEntries(surroundings.env.map(({ name, value }) => [name, value]));
  const ran = commands.flatMap((one) =>
    one.result && isPassing(one.result) ? { ...one.result, command: renderCommand(one, shared) } : [],
  );
  if (!lent || ran.length < commands.length) return undefined;
  const installs = ran.splice(0, commands.findLastIndex(({ role }) => role === 'setup') + 1);
  const setup = [...surroundings.setup, ...installs.map(({ command }) => ({ command, from }))];
  const setupSeconds = installs.reduce((sum, { seconds }) => sum + seconds, 0);
  return { ...lent, recipe: { ...surroundings, setup }, results: ran, setupSeconds };
}
