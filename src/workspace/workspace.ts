import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { Halt } from '../goal/errors.ts';
import { setUpBubblewrap } from './bubblewrap-setup.ts';
import { copyMirrorSettings } from './mirrors.ts';
import type { Repository } from './repository.ts';
import { Room, type RoomRules } from './room.ts';
import { bubblewrap, noSandbox } from './sandbox.ts';

const PACKAGE_CACHES = [
  '.npm/_cacache',
  '.cache/pip',
  '.cache/uv',
  '.cache/yarn',
  '.cargo/registry',
  'go/pkg/mod',
  '.cache/go-build',
  '.m2/repository',
  '.gradle/wrapper',
];
const OLDEST_GIT = '2.38';

export interface WorkspaceOptions extends Omit<RoomRules, 'sandbox'> {
  folder: string;
  repository: Repository;
  isolate: boolean;
}

/** Makes rooms, and clears them away. */
export class Workspace {
  readonly #options: WorkspaceOptions;
  readonly #rules: RoomRules;
  readonly close: () => Promise<unknown>;
  #rooms = 0;

  private constructor(options: WorkspaceOptions, rules: RoomRules, close: () => Promise<unknown>) {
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
  async openRoom(commit: string, branch: string): Promise<Room> {
    const { folder, repository, host } = this.#options;
    const root = join(folder, `room-${++this.#rooms}`);
    const own = {
      checkout: join(root, 'repo'),
      home: join(root, 'home'),
      temp: join(root, 'tmp'),
      logs: join(root, 'logs'),
    };
    await Promise.all(Object.values(own).map((path) => mkdir(path, { recursive: true })));
    await copyCaches(join(folder, 'caches'), own.home);
    await copyMirrorSettings(host, own.home);
    const room = new Room(this.#rules, {
      ...own,
      repository: repository.folder,
      objects: join(repository.folder, 'objects'),
    });
    await room.checkout.create(commit);
    await room.setHead(commit, branch);
    return room;
  }

  /** Later rooms start from this room's downloads. Only for a room that no worker's code has run in. */
  async keepCachesOf(room: Room): Promise<void> {
    const kept = join(this.#options.folder, 'caches');
    if (existsSync(kept)) return;
    await mkdir(kept);
    await copyCaches(room.folders.home, kept);
  }

  closeRoom(room: Room): Promise<void> {
    return removeFolder(dirname(room.folders.checkout));
  }
}

/** `find` follows no link on the way, so a cache folder that was replaced by one is not copied. */
async function copyCaches(from: string, to: string): Promise<void> {
  if (!PACKAGE_CACHES.some((path) => existsSync(join(from, path)))) return;
  const anyCache = PACKAGE_CACHES.flatMap((path) => ['-o', '-path', `./${path}`]).slice(1);
  const copy = ['-exec', 'cp', '-a', '--parents', '{}', to, ';'];
  await execa('find', ['.', '-maxdepth', '3', '-type', 'd', '(', ...anyCache, ')', ...copy], {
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
