import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { collect } from '../ecosystems/rules.ts';
import { copyMirrorSettings } from '../environment/mirrors.ts';
import { Halt } from '../errors/errors.ts';
import type { Repository } from '../git/repository.ts';
import { setUpBubblewrap } from './bubblewrap-setup.ts';
import { type CheckoutRules, SandboxedCheckout } from './checkout.ts';
import { bubblewrap, noSandbox } from './sandbox.ts';

const PACKAGE_CACHES = collect(({ environment }) => environment?.caches);
const CACHE_DEPTH = Math.max(...PACKAGE_CACHES.map((path) => path.split('/').length));
const OLDEST_GIT = '2.38';

export interface WorkspaceOptions extends Omit<CheckoutRules, 'sandbox'> {
  folder: string;
  repository: Repository;
  isolate: boolean;
}

/** Makes checkouts, and clears them away. */
export class Workspace {
  readonly #options: WorkspaceOptions;
  readonly #rules: CheckoutRules;
  readonly close: () => Promise<unknown>;
  #checkouts = 0;

  private constructor(options: WorkspaceOptions, rules: CheckoutRules, close: () => Promise<unknown>) {
    this.#options = options;
    this.#rules = rules;
    this.close = close;
  }

  static async open(options: WorkspaceOptions): Promise<Workspace> {
    const version = /\d+\.\d+/.exec(await options.repository.git(['version']))?.[0] ?? '';
    if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0) {
      throw new Halt(
        'unsupported_repository',
        `This machine has git ${version}; Goalkeeper needs ${OLDEST_GIT} or later.`,
      );
    }
    if (!options.isolate) return new Workspace(options, { ...options, sandbox: noSandbox }, async () => {});
    const { program, undo } = await setUpBubblewrap(options.host, join(options.folder, 'bubblewrap'));
    return new Workspace(options, { ...options, sandbox: bubblewrap(program, options.host, options.folder) }, undo);
  }

  /** A fresh checkout of `commit`, with a fresh home and temp folder. */
  async openCheckout(commit: string, branch: string): Promise<SandboxedCheckout> {
    const { folder, repository, host } = this.#options;
    const root = join(folder, `checkout-${++this.#checkouts}`);
    const own = {
      checkout: join(root, 'repo'),
      home: join(root, 'home'),
      temp: join(root, 'tmp'),
      logs: join(root, 'logs'),
    };
    await Promise.all(Object.values(own).map((path) => mkdir(path, { recursive: true })));
    await copyCaches(join(folder, 'caches'), own.home);
    await copyMirrorSettings(host, own.home);
    const checkout = new SandboxedCheckout(this.#rules, {
      ...own,
      repository: repository.folder,
      objects: join(repository.folder, 'objects'),
    });
    await checkout.workTree.create(commit);
    await checkout.setHead(commit, branch);
    return checkout;
  }

  /** Later checkouts start from this checkout's downloads. Only for a checkout that no worker's code has run in. */
  async keepCachesOf(checkout: SandboxedCheckout): Promise<void> {
    const kept = join(this.#options.folder, 'caches');
    if (existsSync(kept)) return;
    await mkdir(kept);
    await copyCaches(checkout.folders.home, kept);
  }

  closeCheckout(checkout: SandboxedCheckout): Promise<void> {
    return removeFolder(dirname(checkout.folders.checkout));
  }
}

/** `find` follows no link on the way, so a cache folder that was replaced by one is not copied. */
async function copyCaches(from: string, to: string): Promise<void> {
  if (!PACKAGE_CACHES.some((path) => existsSync(join(from, path)))) return;
  const anyCache = PACKAGE_CACHES.flatMap((path) => ['-o', '-path', `./${path}`]).slice(1);
  const copy = ['-exec', 'cp', '-a', '--parents', '{}', to, ';'];
  await execa('find', ['.', '-maxdepth', String(CACHE_DEPTH), '-type', 'd', '(', ...anyCache, ')', ...copy], {
    cwd: from,
    reject: false,
  });
}

/** Go leaves its module cache read-only. */
export async function removeFolder(folder: string): Promise<void> {
  await execa('sh', ['-c', 'rm -rf -- "$1" || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }', 'sh', folder], {
    reject: false,
  });
}
