import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { GitError, objectFormatOf } from './git.ts';
import { fetchLfs, LFS_STORE, mayUseLfs } from './lfs.ts';
import type { Remote } from './remote.ts';
import { Repository } from './repository.ts';

export interface MirroredSubmodules {
  /** The commit's own submodules, without nested ones. */
  paths: string[];
  /** The name of each mirror, by the address that git in a checkout would ask. */
  mirrors: Map<string, string>;
  /** The repository's own server would not hand one of them over. */
  isIncomplete: boolean;
}

interface Superproject {
  repository: Repository;
  commit: string;
  /** Its address as a checkout knows it, and where it was really fetched from. */
  address: string;
  source: string;
}

/**
 * Commands have no token, so LFS objects and submodules are fetched outside the sandbox, once in a run. The copies lie
 * among the repository's objects, which commands can read and cannot change.
 */
export class Mirrors {
  readonly #repository: Repository;
  readonly #remote: Remote;
  readonly #forSubmodules: Remote;
  readonly #origin: string;
  readonly #path: string | undefined;
  readonly #known = new Map<string, Promise<unknown>>();

  constructor(
    repository: Repository,
    remote: Remote,
    origin: string,
    path: string | undefined,
    forSubmodules = remote,
  ) {
    this.#forSubmodules = forSubmodules;
    this.#repository = repository;
    this.#remote = remote;
    this.#origin = origin;
    this.#path = path;
  }

  usesLfs(commit: string): Promise<boolean> {
    return this.#once(`attributes ${commit}`, async () => {
      const attributes = (await this.#repository.files(commit)).filter((path) => path.endsWith('.gitattributes'));
      return mayUseLfs(this.#repository, commit, attributes);
    });
  }

  /** Returns git's complaint, if it has one. */
  lfs(trusted: string, head: string, signal: AbortSignal): Promise<string | undefined> {
    return this.#once(`lfs ${trusted} ${head}`, async () => {
      await this.#once('link', () => this.#linkLfsStore(head));
      return fetchLfs(this.#remote, [...new Set([trusted, head])], signal);
    });
  }

  /** The token is used for what this commit names, so it has to be a trusted one. */
  submodules(commit: string, signal: AbortSignal): Promise<MirroredSubmodules> {
    return this.#once(`submodules ${commit}`, async () => {
      const found = { mirrors: new Map<string, string>(), isIncomplete: false };
      const project = { repository: this.#repository, commit, address: this.#origin, source: this.#remote.url };
      const paths = await this.#mirrorSubmodules(project, found, signal);
      return { ...found, paths };
    });
  }

  async #mirrorSubmodules(
    parent: Superproject,
    found: Omit<MirroredSubmodules, 'paths'>,
    signal: AbortSignal,
  ): Promise<string[]> {
    const submodules = await listSubmodules(parent);
    for (const { name, url, commit } of submodules) {
      const address = /^\.\.?\//.test(url) ? posix.join(parent.address, url).replace(/^\w+:\//, '$&/') : url;
      const source = sourceOf(parent.source, name, address);
      if (!source) continue;
      const mirror = `${hash('sha1', address)}.git`;
      const repository = await this.#create(mirror, commit);
      const remote = this.#forSubmodules.at(source, repository);
      try {
        for (const kind of ['heads', 'tags'])
          await this.#once(`${kind} ${mirror}`, () => remote.fetchAll(`refs/${kind}/`, signal, kind));
        if (!(await remote.obtain(commit, signal))) continue;
        found.mirrors.set(address, mirror);
        // A stranger's repository must not choose what the token fetches.
        if (ownerOf(source) === ownerOf(this.#remote.url))
          await this.#mirrorSubmodules({ repository, commit, address, source }, found, signal);
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        found.isIncomplete = true;
      }
    }
    return submodules.map(({ path }) => path);
  }

  /** Git LFS would apply the setting `lfs.storage` to the user's clone too, so a link leads it to the store. */
  async #linkLfsStore(commit: string): Promise<void> {
    await mkdir(join((await this.#create(LFS_STORE, commit)).folder, 'lfs'));
    await symlink(`objects/${LFS_STORE}/lfs`, join(this.#repository.folder, 'lfs'));
  }

  #create(name: string, commit: string): Promise<Repository> {
    const folder = join(this.#repository.folder, 'objects', name);
    return this.#once(name, () => Repository.create(folder, this.#path, undefined, objectFormatOf(commit)));
  }

  /** Work that throws is forgotten, since it may only have been cancelled. */
  #once<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#known.get(key) as Promise<Result> | undefined) ?? work();
    this.#known.set(key, result);
    result.catch(() => this.#known.delete(key));
    return result;
  }
}

/** A folder on this machine has no owner. */
function ownerOf(address: string): string | undefined {
  return URL.parse(address)?.pathname.split('/')[1]?.toLowerCase();
}

/** The submodule's web address if it is on the parent's server, or its copy in the user's clone. */
function sourceOf(parent: string, name: string, address: string): string | undefined {
  const server = URL.parse(parent);
  const copy = join(parent, 'modules', name);
  if (!server) return !name.includes('..') && existsSync(copy) ? copy : undefined;
  const ssh = new RegExp(`^(?:ssh://)?(?:[\\w-]+@)?${RegExp.escape(server.hostname)}[:/]`);
  const url = URL.parse(address.replace(ssh, `${server.origin}/`));
  return url?.origin === server.origin ? url.origin + url.pathname : undefined;
}

async function listSubmodules({
  repository,
  commit,
}: Superproject): Promise<Record<'name' | 'path' | 'url' | 'commit', string>[]> {
  if (!(await repository.read(commit, '.gitmodules'))) return [];
  const config = await repository.git(['config', '--list', '--blob', `${commit}:.gitmodules`], { accept: [128] });
  const values = (key: string): Map<string, string> =>
    new Map(config.matchAll(RegExp(`^submodule\\.(.+)\\.${key}=(.+)`, 'gm')).map(([, a = '', b = '']) => [a, b]));
  const listing = await repository.git(['ls-tree', '-r', '-d', '-z', commit]);
  const pins = new Map(listing.matchAll(/160000 commit (\w+)\t([^\0]+)/g).map(([, id, path]) => [path, id]));
  const urls = values('url');
  return [...values('path')].flatMap(([name, path]) => {
    const [url, pin] = [urls.get(name), pins.get(path)];
    return url && pin ? [{ name, path, url, commit: pin }] : [];
  });
}
