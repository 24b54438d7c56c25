import { hash } from 'node:crypto';
import { collect, GENERATED_FOLDERS, matcher } from '../../ecosystems/rules.ts';
import { type Check, checkLabel } from '../../goal/contract/check.ts';
import type { CheckRun } from '../../goal/state/checks.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { type CheckoutChanges, RestorePoint } from '../../sandbox/restore-point.ts';
import { type CheckRunner, rewrittenIn } from '../checks/check-runner.ts';
import { runChecks } from '../checks/run.ts';
import { setupOf } from '../checks/setup.ts';
import { isCode } from '../file-kinds.ts';
import { type Cleanliness, ProofCheckouts } from './checkouts.ts';

const DOWNLOADS = ['.cache', ...collect(({ environment }) => environment?.caches)].map((path) => `home/${path}/`);
const isRunnerCache = matcher(({ environment }) => environment?.runnerCaches);

/** Where finished runs are kept, so that a proof which was interrupted repeats none of them. */
export interface RunCache {
  get(key: string): CheckRun | undefined;
  set(key: string, run: CheckRun): void;
}

export interface Trial {
  /** A commit, or a tree that was put together for the proof. */
  tree: string;
  checks: readonly Check[];
  /** What has to run first, such as a build. Only whether it failed is kept. */
  builds?: readonly Check[];
  cleanliness?: Cleanliness;
  /** In place of `check-minutes`. */
  seconds?: number;
  /** Tells a deliberate repetition from the run before it. */
  attempt?: number;
  /** Find out whether the checks left files that other tests could load. */
  looksForLeftovers?: boolean;
  /** A file that compilers must take for new, even within the second of its last change. */
  touches?: string;
}

/** What a finished run is kept under. The trial has to name a tree, and not a commit. */
export function trialKey(trial: Trial, recipe: Recipe): string {
  const { tree, checks, builds = [], cleanliness = 'restored', attempt = 1, looksForLeftovers = false } = trial;
  const identity = [tree, setupOf(recipe), [builds, checks].map((some) => some.map(checkLabel))];
  return hash('sha256', JSON.stringify([...identity, cleanliness, attempt, looksForLeftovers])).slice(0, 20);
}

/** Runs checks on the trees of one proof, each run once. */
export class Trials implements AsyncDisposable {
  readonly checkouts: ProofCheckouts;
  readonly #checkRunner: CheckRunner;
  readonly #baseline: string;
  readonly #commit: string;
  readonly #cache: RunCache;
  #touches = 0;

  constructor(checkRunner: CheckRunner, baseline: string, commit: string, cache: RunCache = new Map()) {
    this.checkouts = new ProofCheckouts(checkRunner, baseline, commit);
    this.#checkRunner = checkRunner;
    this.#baseline = baseline;
    this.#commit = commit;
    this.#cache = cache;
  }

  /** Trials of the same commit against another baseline, which share the finished runs. */
  against(baseline: string): Trials {
    return new Trials(this.#checkRunner, baseline, this.#commit, this.#cache);
  }

  /** The same trials in checkouts of their own, whose commands also end with `signal`. */
  beside(signal: AbortSignal): Trials {
    const { limits } = this.#checkRunner;
    const own = { ...limits, signal: AbortSignal.any([limits.signal, signal]) };
    return new Trials({ ...this.#checkRunner, limits: own }, this.#baseline, this.#commit, this.#cache);
  }

  /** A run that is not `isKept` is made again when it is next asked for. */
  async run(trial: Trial, isKept: (run: CheckRun) => boolean = () => true): Promise<CheckRun> {
    const { repository, recipe } = this.#checkRunner;
    const tree = await repository.treeOf(trial.tree);
    const key = trialKey({ ...trial, tree }, recipe);
    const limit = Math.min(trial.seconds ?? Infinity, this.#checkRunner.limits.seconds);
    const cached = this.#cache.get(key);
    // What ran out of time says nothing of a longer limit.
    if (cached && (cached.timedOutAfter ?? Infinity) >= limit) return cached;
    const ran = await this.#execute(tree, trial, limit);
    const run = ran.checks.some(({ outcome }) => outcome === 'timed_out') ? { ...ran, timedOutAfter: limit } : ran;
    if (isKept(run)) this.#cache.set(key, run);
    return run;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.checkouts[Symbol.asyncDispose]();
  }

  async #execute(tree: string, trial: Trial, seconds: number): Promise<CheckRun> {
    const { checks, builds = [], cleanliness = 'restored', looksForLeftovers, touches } = trial;
    const started = performance.now();
    const took = (): number => Math.round(performance.now() - started) / 1000;
    const commit = await this.#commitOf(tree);
    const { checkout, setupFailure, needsSetupEnv } = await this.checkouts.holding(commit, cleanliness);
    if (setupFailure) return { setupFailure, needsSetupEnv, checks: [], rewritten: [], seconds: took() };

    const limits = { ...this.#checkRunner.limits, seconds };
    if (touches) {
      const env = { FILE: touches, TIME: new Date(Date.now() + 2000 * ++this.#touches).toISOString() };
      await checkout.run('touch -c -d "$TIME" -- "$FILE"', { ...limits, env });
    }
    const built = await runChecks(checkout, builds, [], limits);
    await checkout.services.stop();
    const point = looksForLeftovers ? new RestorePoint(checkout) : undefined;
    const results = await runChecks(checkout, checks, [], limits);
    await checkout.services.stop();
    return {
      checks: results,
      isUnbuilt: built.some(({ outcome }) => outcome !== 'passed') || undefined,
      hasLeftovers: point && leftoversIn(point.listChanges()).length > 0,
      rewritten: cleanliness === 'as_left' ? [] : await rewrittenIn(checkout, this.#checkRunner, commit),
      seconds: took(),
    };
  }

  async #commitOf(tree: string): Promise<string> {
    const { repository } = this.#checkRunner;
    for (const commit of [this.#commit, this.#baseline]) if ((await repository.treeOf(commit)) === tree) return commit;
    return repository.commit(tree, [this.#commit], 'Proof\n');
  }
}

/** What a run left that may change what another test sees. Runners' own caches do not. */
export function leftoversIn({ added, altered }: CheckoutChanges): string[] {
  const isCache = (path: string): boolean =>
    isRunnerCache(path) ||
    DOWNLOADS.some((folder) => `${path}/`.startsWith(folder) || folder.startsWith(`${path}/`)) ||
    (path.startsWith('repo/') && path.split('/').some((part) => GENERATED_FOLDERS.includes(part)));
  const isShadow = (path: string): boolean => isCode(path) && /\/(?:node_modules|site-packages)\//.test(path);
  return [...altered, ...added.filter((path) => !isCache(path) || isShadow(path))];
}
