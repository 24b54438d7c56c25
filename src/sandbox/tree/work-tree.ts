import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { rawPath as raw, readablePath } from '../../git/git.ts';
import type { LeftOut } from '../../goal/state/left-out.ts';
import type { Folders } from '../sandbox.ts';
import { exists, inspectFile, LARGEST_FILE, LARGEST_NEW_FILE, limitTotalSize } from './limits.ts';
import { repairTree } from './repair.ts';
import { NEVER_COMMITTED, TreeIndex, type TreePlace } from './tree-index.ts';

/** Git compares every file with every pattern. */
const MOST_PATTERNS = 2000;
const MOST_WRITTEN = 200;

export interface Snapshot {
  tree: string;
  leftOut: LeftOut[];
  /** The files that are left out because `setup` or the checks generate them. */
  generated: string[];
  /** The files that an earlier snapshot left out, and that have been deleted since. */
  gone: string[];
}

/** What git inside the checkout is told to ignore, so that only `git add -f` stages a generated file. */
export function excludesFile({ logs }: Folders): string {
  return join(logs, '.exclude');
}

/** Moves trees between Goalkeeper's repository and a checkout, and decides file by file what is part of the work. */
export class WorkTree {
  readonly #place: TreePlace;
  readonly #index: TreeIndex;
  readonly #signal: AbortSignal | undefined;
  #generated = new Set<string>();
  /** What the latest snapshot left out. These files are the worker's work, not the checks' output. */
  #leftOut = new Set<string>();
  /** What any snapshot has left out, and is still there. */
  #reported = new Set<string>();
  #written = new Set<string>();
  #pipes: string[] = [];
  #needsRepair = false;

  constructor(place: TreePlace, signal?: AbortSignal) {
    this.#place = place;
    this.#signal = signal;
    this.#index = new TreeIndex(place, basename(dirname(place.folders.checkout)), signal);
  }

  async create(tree: string): Promise<void> {
    await this.#index.create();
    await this.#index.checkOut(tree);
  }

  /** The index knows the files as they were checked out, so git need not read them all again. */
  copyIndexTo(path: string): Promise<void> {
    return this.#index.copyTo(path);
  }

  has(path: string): boolean {
    return exists(this.#place.folders.checkout, raw(path));
  }

  /** Call before untrusted code runs here, so that the tree is repaired afterwards. */
  markUsed(): void {
    this.#needsRepair = true;
  }

  /** The worker wrote this file by name, so it is meant, whatever else generates it. */
  markWritten(path: string): void {
    this.#written.add(raw(path));
  }

  /** Undoes what would trip git up. No command may be running. */
  async repair(): Promise<void> {
    if (!this.#needsRepair) return;
    this.#needsRepair = false;
    this.#pipes.push(...(await repairTree(this.#place, this.#signal)));
  }

  /** Makes the tracked files match `tree`. Ignored files, such as installed dependencies, stay. */
  async resetTo(tree: string): Promise<void> {
    await this.repair();
    await this.#index.checkOut(tree);
  }

  /** Puts the content that has been fetched in place of the pointers of Git LFS, now and at every reset. */
  async useLfs(): Promise<void> {
    await this.repair();
    await this.#index.useLfs();
  }

  /**
   * Keeps what `setup` or a check generated out of later snapshots, and returns what is new of it. After a run that
   * `wasWhole`, a file that is not there is no longer generated.
   */
  async ignoreGenerated(wasWhole = false): Promise<string[]> {
    await this.repair();
    const found = (await this.#index.untracked()).filter((path) => !this.#leftOut.has(path));
    const added = found.filter((path) => !this.#generated.has(path));
    if (wasWhole) this.#generated.clear();
    await this.#ignore(found);
    return added.map(readablePath);
  }

  /** Keeps what was generated in an earlier checkout out of later snapshots. */
  ignore(paths: readonly string[]): Promise<void> {
    return this.#ignore(paths.map(raw));
  }

  /** Resets the tree after the checks. Their new files are recorded first, or they would look like the worker's. */
  async discardGenerated(tree: string, wasWhole = false): Promise<string[]> {
    const generated = await this.ignoreGenerated(wasWhole);
    await this.resetTo(tree);
    return generated;
  }

  /** The tracked files whose content is no longer what was checked out. */
  async modified(): Promise<string[]> {
    await this.repair();
    await this.#index.refresh();
    return (await this.#index.status()).changed.map(({ path }) => readablePath(path));
  }

  /** `staged` are the new files that the worker gave to its own git, which no rule for ignoring keeps out. */
  async snapshot(staged: readonly string[] = []): Promise<Snapshot> {
    await this.repair();
    const snapshot = await this.#takeSnapshot(this.#index, staged.map(raw));
    this.#leftOut = new Set(snapshot.leftOut.map(({ path }) => raw(path)));
    this.#written = this.#written.intersection(this.#leftOut).intersection(this.#generated);
    this.#pipes = [];
    const gone = new Set([...this.#reported].filter((path) => !exists(this.#place.folders.checkout, path)));
    this.#reported = this.#reported.union(this.#leftOut).difference(gone);
    return { ...snapshot, gone: [...gone].map(readablePath) };
  }

  /** A snapshot while commands run. It uses a copy of the index, so a short-lived file does not become tracked. */
  async liveSnapshot(signal: AbortSignal): Promise<Snapshot> {
    return this.#takeSnapshot(await this.#index.copy(signal), []);
  }

  async #takeSnapshot(index: TreeIndex, staged: readonly string[]): Promise<Snapshot> {
    const { checkout } = this.#place.folders;
    const status = await index.status();
    const deleted = status.changed.filter(({ isDeleted }) => isDeleted).map(({ path }) => path);
    await index.remove(deleted);
    // A folder that took a deleted file's place is listed only once that file has left the index.
    const untracked = new Set(deleted.length > 0 ? await index.untracked() : status.untracked);
    const forced = new Set(staged.filter((path) => isInside(path) && !untracked.has(`${path}/`)));
    const suspects = untracked.intersection(this.#generated).difference(this.#written).difference(forced);
    const generated = suspects.difference(new Set(suspects.size > 0 ? await index.unignored() : []));

    const tracked = status.changed.filter(({ isDeleted }) => !isDeleted).map(({ path }) => path);
    const added = untracked.difference(generated).union(forced).difference(new Set(tracked));
    const candidates = [
      ...tracked.map((path) => inspectFile(checkout, path, LARGEST_FILE)),
      ...limitTotalSize([...added].map((path) => inspectFile(checkout, path, LARGEST_NEW_FILE))),
    ];
    const refused = await index.add(candidates.filter(({ why }) => !why).map(({ rawPath }) => rawPath));
    const unseen = [...this.#written.difference(added).difference(new Set(tracked))].filter(isInside);
    const ignored = await index.ignored(unseen.slice(0, MOST_WRITTEN));
    const leftOut = new Map([
      ...candidates.flatMap(({ rawPath, why }) => (why ? [[rawPath, why] as const] : [])),
      ...refused,
      ...ignored.map((path) => [path, 'git ignores it, and `git add -f` would keep it'] as const),
      ...this.#pipes.map((path) => [path, 'it was a named pipe, which git would wait on, so it was removed'] as const),
    ]);
    return {
      tree: deleted.length + candidates.length > 0 ? await index.write() : status.tree,
      leftOut: [...leftOut].map(([path, why]) => ({ path: readablePath(path), why })),
      generated: [...generated].map(readablePath),
      gone: [],
    };
  }

  async #ignore(paths: readonly string[]): Promise<void> {
    this.#generated = this.#generated.union(new Set(paths));
    const files = [...this.#generated];
    const named = files.length > MOST_PATTERNS ? [...new Set(files.map((path) => path.replace(/\/.*/s, '/')))] : files;
    const patterns = named.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}\n`);
    await writeFile(excludesFile(this.#place.folders), NEVER_COMMITTED + patterns.join(''), 'latin1');
  }
}

function isInside(path: string): boolean {
  return path !== '' && !/^\/|(?:^|\/)\.(?:\.|git)(?:\/|$)/.test(path);
}
