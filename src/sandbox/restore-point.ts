import { type BigIntStats, cpSync, lstatSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { matcher } from '../ecosystems/rules.ts';
import type { SandboxedCheckout } from './checkout.ts';
import { DATABASES_FOLDER } from './processes/database-servers.ts';
import { removeAll } from './workspace.ts';

const isBookkeeping = matcher(({ environment }) => environment?.bookkeeping);

/** What commands have done to a checkout, its home and its temp folder. Paths start with `repo/`, `home/` or `tmp/`. */
export interface CheckoutChanges {
  /** Files and folders, each folder before what it holds. */
  added: string[];
  /** Changed or deleted. */
  altered: string[];
}

/**
 * A checkout's files at one moment, by their change times, which no command can set back. No command may be running
 * while it is used, and it follows no link.
 */
export class RestorePoint {
  readonly #checkout: SandboxedCheckout;
  readonly #root: string;
  readonly #stamps: Map<string, string>;

  /** Those of the `COPIED` folders that were there, if the point is restorable. */
  readonly #saved: string[] | undefined;

  /** `restore` needs `restorable`, which only one point of a checkout may set. */
  constructor(checkout: SandboxedCheckout, { restorable = false } = {}) {
    this.#checkout = checkout;
    this.#root = dirname(checkout.folders.checkout);
    this.#stamps = this.#scan();
    const present = COPIED.filter((path) => path === GIT || this.#stamps.has(path));
    const save = (path: string): boolean => copy(join(this.#root, path), join(this.#root, SAVED, path));
    this.#saved = restorable && present.every(save) ? present : undefined;
  }

  listChanges(): CheckoutChanges {
    const now = this.#scan();
    return {
      added: [...now.keys()].filter((path) => !this.#stamps.has(path)),
      altered: [...this.#stamps].filter(([path, stamp]) => now.get(path) !== stamp).map(([path]) => path),
    };
  }

  /**
   * Removes what was added since, and the `tracked` files that were altered, for git to write again.
   * Returns false if something else was altered, which only a fresh checkout can undo.
   */
  async restore(tracked: ReadonlySet<string>): Promise<boolean> {
    const { added, altered } = this.listChanges();
    const isTracked = (path: string): boolean => path.startsWith('repo/') && tracked.has(path.slice('repo/'.length));
    const wasEmptied = (path: string): boolean => this.#stamps.get(path) === FOLDER && !this.#stat(path);
    const isCopied = (path: string): boolean => COPIED.some((folder) => `${path}/`.startsWith(`${folder}/`));
    if (!this.#saved || !altered.every((path) => isTracked(path) || wasEmptied(path) || isCopied(path))) return false;
    const toRemove = new Set([...COPIED, ...added.filter((path) => !isCopied(path)), ...altered.filter(isTracked)]);
    const outermost = [...toRemove]
      .filter((path) => !toRemove.has(dirname(path)))
      .map((path) => join(this.#root, path));
    await removeAll(outermost);
    return (
      !outermost.some((path) => lstatSync(path, { throwIfNoEntry: false })) &&
      this.#saved.every((path) => copy(join(this.#root, SAVED, path), join(this.#root, path)))
    );
  }

  #stat(path: string): BigIntStats | undefined {
    try {
      return lstatSync(join(this.#root, path), { bigint: true });
    } catch {
      return undefined;
    }
  }

  #scan(): Map<string, string> {
    const stamps = new Map<string, string>();
    const visit = (path: string): void => {
      if (path === `${GIT}/index` || (path.startsWith('home/') && isBookkeeping(path.slice('home/'.length)))) return;
      const stats = this.#stat(path);
      const names = stats?.isDirectory() ? listFolder(join(this.#root, path)) : undefined;
      // What cannot be looked at counts as different every time.
      stamps.set(
        path,
        names ? FOLDER : stats?.isDirectory() === false ? `${stats.ino} ${stats.ctimeNs}` : crypto.randomUUID(),
      );
      for (const name of names ?? []) visit(`${path}/${name}`);
    };
    const { checkout, home, temp } = this.#checkout.folders;
    for (const folder of [checkout, home, temp]) visit(relative(this.#root, folder));
    return stamps;
  }
}

const FOLDER = 'folder';
const GIT = 'repo/.git';
/** Every change of the head rewrites `.git`, and every start a database's files. Both hold what `setup` put there. */
const COPIED = [GIT, `home/${DATABASES_FOLDER}`];
const SAVED = 'saved';

function copy(from: string, to: string): boolean {
  try {
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    return true;
  } catch {
    return false;
  }
}

/** `undefined` if the folder is closed, or holds a name that is not UTF-8. */
function listFolder(folder: string): string[] | undefined {
  try {
    const names = readdirSync(folder);
    return names.some((name) => name.includes('\ufffd')) ? undefined : names;
  } catch {
    return undefined;
  }
}
