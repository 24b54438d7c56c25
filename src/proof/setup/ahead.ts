import { isDeepStrictEqual } from 'node:util';
import type { FileChange } from '../../git/repository.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { CheckRunner } from '../checks/check-runner.ts';
import { runSetup, setupOf } from '../checks/setup.ts';
import { isCode, isTestFile } from '../file-kinds.ts';
import { altersInputs, isDependencyFile, withFolders } from './inputs.ts';

/** Where this works, as on btrfs or XFS, `setup` can copy a file without reading it, so any file may be its input. */
const CLONE_A_FILE = 'cd "$TMPDIR" && echo > .original && cp --reflink=always .original .clone';

/** A checkout in which `setup` has worked, and nothing else has run. */
export interface Installed {
  checkout: SandboxedCheckout;
  /** The files and folders that `setup` read. */
  read: Set<string>;
}

interface Install {
  checkRunner: CheckRunner;
  commit: string;
  stop: AbortController;
  done: Promise<Installed | undefined>;
}

/** Runs `setup` in a fresh checkout, before the commit that will need it exists. */
export class InstallAhead implements Disposable {
  #install: Install | undefined;
  /** `setup` reads the work itself, as a build does, so it would only run twice. */
  #isFutile = false;
  /** Pending while something has to run alone. */
  #pause: Promise<unknown> = Promise.resolve();

  get hasStarted(): boolean {
    return this.#install !== undefined;
  }

  /** Starts to install at `commit`, unless a checkout is waiting already. */
  start(checkRunner: CheckRunner, commit: string): void {
    if (this.#install || this.#isFutile) return;
    const stop = new AbortController();
    // Whatever goes wrong here is met again, and reported, by the `setup` that then has to run.
    const done = this.#pause.then(() => install(checkRunner, commit, stop.signal)).catch(() => undefined);
    this.#install = { checkRunner, commit, stop, done };
  }

  /** Resolves, once nothing is running, to whether a checkout is ready. An install that cannot serve `tree` is ended. */
  async finish(tree?: string): Promise<boolean> {
    const now = this.#install;
    const changes = now && tree ? await now.checkRunner.repository.changes(now.commit, tree) : [];
    if (changes.some(mayMatterUnread)) this[Symbol.dispose]();
    return (await now?.done) !== undefined && now === this.#install;
  }

  /** Does `work` once no install is running, and lets none start meanwhile. */
  without<T>(work: () => Promise<T>): Promise<T> {
    const done = this.finish().then(work);
    this.#pause = done.catch(() => {});
    return done;
  }

  /** The checkout as `setup` left it, if that was this recipe's. */
  async take({ recipe, workspace }: CheckRunner): Promise<Installed | undefined> {
    const now = this.#install;
    if (now && !isDeepStrictEqual(setupOf(now.checkRunner.recipe), setupOf(recipe))) this[Symbol.dispose]();
    const installed = await now?.done;
    if (now !== this.#install) return undefined;
    this.#install = undefined;
    // The baseline's checks may have compiled or downloaded much since the checkout opened.
    if (installed) await workspace.addLaterCaches(installed.checkout);
    return installed;
  }

  /** The checkout with `commit` in it, if `setup` would have made nothing else of that commit. */
  async takeFor(checkRunner: CheckRunner, commit: string): Promise<Installed | undefined> {
    const { repository, workspace, branch, trusted } = checkRunner;
    const own = this.#install?.commit;
    if (!own || !(await this.finish(commit))) return undefined;
    const installed = await this.take(checkRunner);
    if (!installed) return undefined;
    const { checkout, read } = installed;
    const changes = await repository.changes(own, commit);
    this.#isFutile = refFilesOf(branch).some((path) => read.has(path)) || changes.some(({ path }) => read.has(path));
    // Git would undo what `setup` wrote to a tracked file, or at the path of a new one.
    this.#isFutile ||= (await checkout.workTree.modified()).length > 0;
    const isStale =
      this.#isFutile ||
      changes.some(({ path, before }) => !before && checkout.workTree.has(path)) ||
      (changes.some(({ path }) => !isCode(path)) && (await workspace.mirrors?.usesLfs(trusted.commit))) ||
      (await altersInputs(repository, own, commit, new Set(withFolders([...read, '.']))));
    if (isStale) {
      await workspace.closeCheckout(checkout);
      return undefined;
    }
    await checkout.workTree.resetTo(commit);
    await checkout.setHead(commit, branch);
    return installed;
  }

  [Symbol.dispose](): void {
    const ended = this.#install;
    this.#install = undefined;
    ended?.stop.abort();
    void ended?.done.then((installed) => installed && ended.checkRunner.workspace.closeCheckout(installed.checkout));
  }
}

/** A `setup` that reads one of these has asked git which commit it is on. */
const refFilesOf = (branch: string): string[] => [`.git/refs/heads/${branch}`, '.git/packed-refs'];

/** No access time shows that `setup` looked for a file in vain, or asked only for its mode. */
function mayMatterUnread({ path, before, after }: FileChange): boolean {
  if (isDependencyFile(path) || /(?:^|\/)\./.test(path) || !after?.mode.startsWith('100')) return true;
  return before ? before.mode !== after.mode : !(isCode(path) || isTestFile(path) || path.endsWith('.md'));
}

async function install(checkRunner: CheckRunner, commit: string, stop: AbortSignal): Promise<Installed | undefined> {
  const { workspace, repository, branch } = checkRunner;
  const limits = { ...checkRunner.limits, signal: AbortSignal.any([checkRunner.limits.signal, stop]) };
  const watched = [...withFolders(await repository.files(commit)), ...refFilesOf(branch)];
  const checkout = await workspace.openCheckout(commit, branch, checkRunner.limits.signal);
  const cloning = await checkout.run(CLONE_A_FILE, { ...limits, isOwn: true }).catch(() => undefined);
  const result = await runSetup(checkout, { ...checkRunner, limits }, watched).catch(() => undefined);
  if (result?.read && !result.failure)
    return { checkout, read: cloning?.exitCode === 0 ? new Set(watched) : result.read };
  await workspace.closeCheckout(checkout);
  return undefined;
}
