import PQueue from 'p-queue';
import pRetry from 'p-retry';
import { type Environment, toolVariables } from '../environment/variables.ts';
import type { Clock } from '../lib/clock.ts';
import { isTransient, isUnknownToken } from './failures.ts';
import { configEnvironment, GitError } from './git.ts';
import type { Repository } from './repository.ts';

const ATTEMPTS = 6;
const ATTEMPTS_WITH_UNKNOWN_TOKEN = 4;
const HEADS = 'refs/heads/';
const FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-recurse-submodules',
  '--no-write-fetch-head',
  '--no-auto-maintenance',
  '--update-shallow',
];

export interface RefUpdate {
  ref: string;
  /** The ref's expected value; absent if the ref must not exist. */
  from?: string;
  to: string;
}

/** Git's arguments to move all of the refs or none, each only from where it is thought to stand. */
export function atomicPush(url: string, updates: readonly RefUpdate[]): string[] {
  const leases = updates.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ''}`);
  // In the user's own repository, each save would otherwise start git's housekeeping.
  const quiet = URL.canParse(url) ? [] : ['--receive-pack=git -c receive.autogc=false receive-pack'];
  return ['push', '--atomic', ...quiet, ...leases, url, ...updates.map(({ ref, to }) => `${to}:${ref}`)];
}

/** Git's environment for a server that wants a token. The token is never in a file, a URL or an argument. */
export function tokenEnvironment(url: string, token: string, host: Environment): Environment {
  const config = configEnvironment({
    [`http.${new URL(url).origin}/.extraheader`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': '120',
  });
  return { ...toolVariables(host), ...config };
}

/** The repository that holds the branches and the goals: on a server, or the user's own on this machine. */
export class Remote {
  readonly url: string;
  readonly #repository: Repository;
  readonly #env: Environment;
  readonly #clock: Clock;
  readonly #attempts: number;
  readonly #branches = new Map<string, string>();
  readonly #fetches = new Map<string, PQueue>();
  readonly #early = new Map<string, Promise<string | undefined>>();
  #tags: Promise<Map<string, string>> | undefined;

  constructor(repository: Repository, url: string, env: Environment, clock: Clock, attempts = ATTEMPTS) {
    this.#clock = clock;
    this.url = url;
    this.#attempts = attempts;
    this.#repository = repository;
    this.#env = env;
  }

  /** Another repository of the same server, which is fetched into `repository`. */
  at(url: string, repository: Repository): Remote {
    return new Remote(repository, url, this.#env, this.#clock, this.#attempts);
  }

  git(args: readonly string[], signal?: AbortSignal): Promise<string> {
    return this.#repository.git(args, { env: this.#env, signal });
  }

  withRetries<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return pRetry(attempt, {
      retries: this.#attempts - 1,
      minTimeout: this.#clock.realPause(1000),
      signal,
      shouldRetry: ({ error, attemptNumber }) =>
        error instanceof GitError &&
        (isTransient(error) || (isUnknownToken(error) && attemptNumber < ATTEMPTS_WITH_UNKNOWN_TOKEN)),
    });
  }

  /** Brings a ref or a commit with its whole history. `undefined` means that the server has no such thing. */
  fetch(source: string, signal?: AbortSignal): Promise<string | undefined> {
    // Two fetches into one ref would fail on each other's lock.
    const queue = this.#fetches.get(source) ?? new PQueue({ concurrency: 1 });
    this.#fetches.set(source, queue);
    return queue.add(() => this.#fetch(source, signal));
  }

  /** Fetches `source` for `takeEarly` until `signal` aborts, and then the tags. A fetch that fails is made again when it is needed. */
  fetchEarly(source: string, signal: AbortSignal): void {
    const fetched = this.fetch(source, signal).catch(() => undefined);
    this.#early.set(source, fetched);
    // The run may go on to another goal much later, and an old tip would look to that one like a rewritten base.
    signal.addEventListener('abort', () => this.#early.delete(source));
    // The tags share most of their history with the branch, which must not be downloaded twice.
    fetched.then(() => this.cloneRefs(signal)).catch(() => {});
  }

  /** Like `fetch`, but a fetch that was started early will do, once. */
  async takeEarly(source: string, signal?: AbortSignal): Promise<string | undefined> {
    const early = this.#early.get(source);
    this.#early.delete(source);
    return (await early) ?? this.fetch(source, signal);
  }

  async #fetch(source: string, signal?: AbortSignal): Promise<string | undefined> {
    const copy = `refs/fetched/${Buffer.from(source)
      .toString('hex')
      .replace(/.{200}(?=.)/g, '$&/')}`;
    try {
      await this.withRetries(() => this.git([...FETCH, this.url, `+${source}:${copy}`], signal), signal);
    } catch (error) {
      if (error instanceof GitError && /couldn't find remote ref|not our ref|unadvertised object/.test(error.output))
        return undefined;
      throw error;
    }
    const commit = await this.#repository.find(copy);
    if (commit && source.startsWith(HEADS)) this.showBranch(source.slice(HEADS.length), commit);
    return commit;
  }

  /** Makes checkouts show a fetched commit as `origin/<name>`. A revision such as `main~2` is no branch. */
  showBranch(name: string, commit: string): void {
    if (!/[\s~^:?*[\\]|@\{|\.\./.test(name)) this.#branches.set(name, commit);
  }

  /** Each branch that checkouts are shown, by its name. */
  get branches(): ReadonlyMap<string, string> {
    return this.#branches;
  }

  /** What a clone would have: the tags, fetched once, and each branch as it was last fetched. */
  async cloneRefs(signal?: AbortSignal): Promise<Map<string, string>> {
    this.#tags ??= this.fetchAll('refs/tags/', signal, 'tags-of-origin').catch((error: unknown) => {
      this.#tags = undefined;
      throw error;
    });
    const tags = [...(await this.#tags)].map(([name, id]) => [`refs/tags/${name}`, id] as const);
    const branches = [...this.#branches].map(([name, id]) => [`refs/remotes/origin/${name}`, id] as const);
    return new Map([...tags, ...branches]);
  }

  /** A commit by its id, fetched only if it is not here yet. */
  async obtain(commit: string, signal?: AbortSignal): Promise<string | undefined> {
    return (await this.#repository.find(`${commit}^{commit}`)) ?? this.fetch(commit, signal);
  }

  /** The object of every ref under `prefix` and not under `skip`, by the rest of its name. The copies are kept in `refs/<folder>/`. */
  async fetchAll(prefix: string, signal?: AbortSignal, folder = 'listed', skip?: string): Promise<Map<string, string>> {
    const refspecs = [`+${prefix}*:refs/${folder}/*`, ...(skip ? [`^${skip}*`] : [])];
    await this.withRetries(() => this.git([...FETCH, '--prune', this.url, ...refspecs], signal), signal);
    const listing = await this.#repository.git([
      'for-each-ref',
      '--format=%(refname:lstrip=2) %(objectname)',
      `refs/${folder}/`,
    ]);
    return new Map([...listing.matchAll(/^(\S+) (\w+)$/gm)].map(([, name = '', commit = '']) => [name, commit]));
  }

  async refs(prefix: string): Promise<string[]> {
    const listing = await this.withRetries(() => this.git(['ls-remote', this.url, `${prefix}*`]));
    return listing
      .split('\n')
      .flatMap((line) => line.split('\t')[1] ?? [])
      .filter((ref) => ref.startsWith(prefix));
  }
}
