import { collect, matcher } from '../../ecosystems/rules.ts';
import type { Repository } from '../../git/repository.ts';
import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import type { RunOptions, SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { CheckRunner } from '../checks/check-runner.ts';
import type { CheckLimits } from '../checks/run.ts';
import { type FailedSetup, failedSetup, NO_LOGIN } from './failure.ts';
import { altersInputs, isDependencyFile, watchReads, withFolders } from './inputs.ts';

const wantsLogin = matcher(({ environment }) => environment?.registries?.wantsLogin, NO_LOGIN);
const PREFER_CACHE = Object.fromEntries(
  collect(({ environment }) => Object.entries(environment?.registries?.preferCache ?? {})),
);
const OFFLINE = Object.fromEntries(
  collect(({ environment }) => Object.entries(environment?.registries?.offline ?? {})),
);
const PREFETCHES = collect(({ environment }) => environment?.registries?.prefetch);

interface TrustedInstall {
  /** The commands that still have to run on the checkout's own code, without the values. */
  left: Recipe['setup'];
  /** Variables for those commands. */
  env?: Record<string, string>;
  failure?: FailedSetup;
  /** The watched paths that were read. */
  read: Set<string>;
  /** The checkout's own code has other dependencies than the trusted code. */
  hasOtherDependencies?: boolean;
}

/** Whether a registry refused the command, as opposed to Goalkeeper's proxy. */
export function lacksLogin({ output, allowingLine }: FailedSetup): boolean {
  return !allowingLine && wantsLogin(output);
}

/** A model's repair runs only once the values of `setup-env` are gone. A fork's run has none, and no network by then. */
export function waitsForValues({ from }: { from: string }, { workspace }: CheckRunner): boolean {
  return from === FROM_REPAIR && !workspace.isForFork;
}

/**
 * Runs `setup` with the values of `setup-env`, on the trusted code whatever the checkout holds. Then takes the values
 * out of all that was written, and puts the checkout's own code back beside what was installed. For a fork, it is
 * the network that only this run has.
 */
export async function installTrusted(
  checkout: SandboxedCheckout,
  checkRunner: CheckRunner,
  watched: readonly string[],
): Promise<TrustedInstall> {
  const { repository, recipe, trusted, workspace } = checkRunner;
  const { setup } = recipe;
  const values = Object.values(checkout.setupEnv);
  const { head } = checkout;
  const isPrivileged = values.length > 0 || workspace.isForFork;
  if (!isPrivileged || setup.length === 0 || !head) return { left: setup, read: new Set() };

  const env = { ...PREFER_CACHE, ...(workspace.isForFork && OFFLINE) };
  const { tree } = await checkout.workTree.liveSnapshot(checkRunner.limits.signal);
  const isOriginal = tree === (await repository.treeOf(trusted.commit));
  const commit = isOriginal ? trusted.commit : (trusted.withApproved ?? trusted.commit);
  const changed = (await repository.changes(commit, tree)).map(({ path }) => path);
  const hasOtherDependencies = changed.some(isDependencyFile);
  if (!checkout.isPristine) return { left: setup, env, read: new Set(), hasOtherDependencies };

  const isOther = changed.length > 0;
  const secrets = await secretsAmong(values, repository, trusted.commit);
  const runsRepair = workspace.isForFork && [...recipe.env, ...setup].some(({ from }) => from === FROM_REPAIR);
  const limits = { ...checkRunner.limits, isTrusted: commit === trusted.commit && !runsRepair };
  const paths = [...watched, ...withFolders(changed)];
  const startedAt = Date.now();
  let run: RunWithValues;
  let withoutValues: (text: string) => string;
  try {
    if (isOther) await checkout.workTree.resetTo(commit);
    // Git in the checkout must not show `setup` the other code either.
    if (head.commit !== commit) await checkout.setHead(commit, head.branch);
    run = await runWithValues(checkout, { ...checkRunner, limits }, paths, isOther ? { commit, tree } : undefined);
    if (hasOtherDependencies) run.firstStale ??= 0;
    if (run.firstStale !== undefined) await prefetch(checkout, setup.slice(run.firstStale), limits);
  } finally {
    // A run that is stopped here still saves the work from this checkout.
    withoutValues = await checkout.scrub(secrets, startedAt);
    if (isOther) await checkout.workTree.resetTo(tree);
  }
  if (head.commit !== commit) await checkout.setHead(head.commit, head.branch);

  const read = run.read.intersection(new Set(watched));
  if (run.firstStale !== undefined) return { left: setup.slice(run.firstStale), env, read, hasOtherDependencies };
  // The worker is shown a failure, and masking passes over a short value.
  const failure = run.failure && { ...run.failure, output: withoutValues(run.failure.output) };
  return { left: [], failure, read, hasOtherDependencies };
}

/** Downloads what `setup` will ask a registry for when it runs again. If that fails, so will `setup`, and say why. */
async function prefetch(checkout: SandboxedCheckout, setup: Recipe['setup'], limits: CheckLimits): Promise<void> {
  for (const { installs, script } of PREFETCHES) {
    const install = setup.find(({ command }) => installs.test(command));
    if (install) await runSetupCommands(checkout, [{ ...install, command: script }], { ...limits, withSetupEnv: true });
  }
}

interface RunWithValues {
  read: Set<string>;
  /** The first command whose result does not hold for the checkout's own code, or for a repaired recipe. */
  firstStale?: number;
  failure?: FailedSetup;
}

/** The checkout holds `other.commit` in place of its own `other.tree`. A model's repair is passed over. */
async function runWithValues(
  checkout: SandboxedCheckout,
  checkRunner: CheckRunner,
  paths: readonly string[],
  other: { commit: string; tree: string } | undefined,
): Promise<RunWithValues> {
  const { repository, recipe, limits } = checkRunner;
  let read = new Set<string>();
  let firstStale = recipe.env.some((entry) => waitsForValues(entry, checkRunner)) ? 0 : undefined;
  for (const [index, entry] of recipe.setup.entries()) {
    if (waitsForValues(entry, checkRunner)) {
      firstStale ??= index;
      continue;
    }
    const reads = paths.length > 0 ? await watchReads(checkout, paths) : undefined;
    const failure = await runSetupCommands(checkout, [entry], { ...limits, withSetupEnv: true });
    if (reads) read = read.union(reads());
    if (other && firstStale === undefined) {
      // Putting the other tree back undoes what was written to tracked files.
      const hasWritten = (await checkout.workTree.modified()).length > 0;
      if (hasWritten || (await altersInputs(repository, other.commit, other.tree, read))) firstStale = index;
    }
    // The checkout's own code may add what the command missed.
    if (failure) return { read, failure, firstStale: firstStale ?? (other && index) };
  }
  return { read, firstStale };
}

/** A value that the repository spells out, such as a user's name or `true`, is no secret, and files need it. */
async function secretsAmong(values: readonly string[], repository: Repository, commit: string): Promise<string[]> {
  const secrets: string[] = [];
  const search = ['grep', '-qwF', '-f', '-', commit];
  for (const line of values.flatMap((value) => value.split(/\r?\n/)).map((line) => line.trim()))
    if (line !== '') await repository.git(search, { input: Buffer.from(line) }).catch(() => secrets.push(line));
  return secrets;
}

/** Runs commands of `setup` until one fails. */
export async function runSetupCommands(
  checkout: SandboxedCheckout,
  setup: Recipe['setup'],
  options: RunOptions & Pick<CheckLimits, 'onCommand'>,
): Promise<FailedSetup | undefined> {
  for (const { command } of setup) {
    options.onCommand?.(command);
    const result = await checkout.run(command, { ...options, strict: true, network: true });
    await checkout.applyRunnerFiles();
    if (result.exitCode !== 0) return failedSetup('setup', command, result);
  }
  return undefined;
}
