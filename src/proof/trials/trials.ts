import { hash } from 'node:crypto';
import { type Check, checkLabel } from '../../contract/check.ts';
import { GENERATED_FOLDERS } from '../../ecosystems/rules.ts';
import type { CheckRun } from '../../goal/evidence.ts';
import { RestorePoint, type Traces } from '../../sandbox/restore-point.ts';
import { type CheckRunner, rewrittenIn } from '../checks/check-runner.ts';
import { runChecks } from '../checks/run.ts';
import { setupOf } from '../checks/setup.ts';
import { isCode } from '../file-kinds.ts';
import { type Cleanliness, ProofCheckouts } from './checkouts.ts';

/** Where finished runs are kept, so that a proof which was interrupted repeats none of them. */
export interface RunCache {
  get(key: string): CheckRun | undefined;
  set(key: string, run: CheckRun): void;
}

export interface Trial {
  /** A commit, or a tree that was put together for the proof. */
  tree: string;
  checks: readonly Check[];
  /** What has to run first, such as a build. Its results are kept only if it fails. */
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

/** Runs checks on the trees of one proof, each run once. */
export class Trials implements AsyncDisposable {
  readonly checkouts: ProofCheckouts;
  readonly #checkRunner: CheckRunner;
  readonly #commits: readonly string[];
  readonly #cache: RunCache;
  #touches = 0;

  constructor(checkRunner: CheckRunner, baseline: string, commit: string, cache: RunCache = new Map()) {
    this.checkouts = new ProofCheckouts(checkRunner, baseline, commit);
    this.#checkRunner = checkRunner;
    this.#commits = [commit, baseline];
    this.#cache = cache;
  }

  async run(trial: Trial): Promise<CheckRun> {
    const { repository, recipe } = this.#checkRunner;
    const { checks, builds = [], cleanliness = 'restored', attempt = 1, looksForLeftovers = false } = trial;
    const tree = await repository.treeOf(trial.tree);
    const identity = [tree, setupOf(recipe), [builds, checks].map((some) => some.map(checkLabel))];
    const key = hash('sha256', JSON.stringify([...identity, cleanliness, attempt, looksForLeftovers])).slice(0, 20);
    const run = this.#cache.get(key) ?? (await this.#execute(tree, trial));
    if (run !== this.#cache.get(key)) this.#cache.set(key, run);
    return run;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.checkouts[Symbol.asyncDispose]();
  }

  async #execute(tree: string, trial: Trial): Promise<CheckRun> {
    const { checks, builds = [], cleanliness = 'restored', seconds = Infinity, looksForLeftovers, touches } = trial;
    const started = performance.now();
    const took = (): number => Math.round(performance.now() - started) / 1000;
    const commit = await this.#commitOf(tree);
    const { checkout, setupFailure } = await this.checkouts.holding(commit, cleanliness);
    if (setupFailure) return { setupFailure, checks: [], rewritten: [], seconds: took() };

    const limits = { ...this.#checkRunner.limits, seconds: Math.min(seconds, this.#checkRunner.limits.seconds) };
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
      hasLeftovers: point && couldBeLoaded(point.traces()),
      rewritten: cleanliness === 'as_left' ? [] : await rewrittenIn(checkout, this.#checkRunner, commit),
      seconds: took(),
    };
  }

  async #commitOf(tree: string): Promise<string> {
    const { repository } = this.#checkRunner;
    for (const commit of this.#commits) if ((await repository.treeOf(commit)) === tree) return commit;
    return repository.commit(tree, this.#commits.slice(0, 1), 'Proof\n');
  }
}

/** Runners fill their own caches and the temp folder. Anything else that a test leaves may change what another one sees. */
function couldBeLoaded({ added, altered }: Traces): boolean {
  const isCache = (path: string): boolean =>
    !path.startsWith('repo/') || path.split('/').some((part) => part === 'target' || GENERATED_FOLDERS.includes(part));
  const isShadow = (path: string): boolean =>
    isCode(path) && /\/(?:node_modules|\.node_modules|site-packages)\//.test(path);
  return altered.length > 0 || added.some((path) => !isCache(path) || isShadow(path));
}
