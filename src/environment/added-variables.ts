import { delimiter } from 'node:path';
import type { Environment } from './variables.ts';

/** The variables that say where the checkout's private folders and files are. */
const RESERVED = /^(?:HOME|TMPDIR|RUNNER_TEMP|GITHUB_(?:WORKSPACE|ENV|PATH|OUTPUT|STEP_SUMMARY))$/;
/** A recipe cannot know these paths, so its values may name them. No other variable is expanded. */
const PLACE = /\$(?:\{(HOME|PATH|RUNNER_TEMP|GITHUB_WORKSPACE)\}|(HOME|PATH|RUNNER_TEMP|GITHUB_WORKSPACE)\b)/g;
/** Linux starts no program that is given a string of over 128 KB. */
const LONGEST_VALUE = 100_000;

/** How commands find the tools that were provided. */
export interface ToolPaths {
  /** To go on the PATH, in this order. */
  folders: string[];
  variables: Record<string, string>;
}

/** What the tools, the recipe and `setup` add to a checkout's environment. */
export class AddedVariables {
  readonly #base: Environment;
  readonly #passed: readonly string[];
  readonly #ownFolders: readonly string[];
  readonly #values = new Map<string, string>();
  #first: string[] = [];
  #tools: readonly string[] = [];

  /** `ownFolders` start the PATH of `base`, and stay before the tools so that what `setup` installs is found first. */
  constructor(base: Environment, passed: readonly string[], ownFolders: readonly string[]) {
    this.#base = base;
    this.#passed = passed.filter((name) => base[name] !== undefined);
    this.#ownFolders = ownFolders;
  }

  /** Starts again from the tools alone. */
  reset(tools: ToolPaths): void {
    this.#values.clear();
    this.#first = [];
    this.#tools = tools.folders;
    for (const [name, value] of Object.entries(tools.variables)) this.#values.set(name, value);
  }

  /** Returns whether the variable was taken. */
  set(name: string, value: string): boolean {
    const isValid = /^[A-Za-z_][\w.-]*$/.test(name) && !value.includes('\0') && value.length <= LONGEST_VALUE;
    if (!isValid || RESERVED.test(name) || this.#passed.includes(name)) return false;
    const known = this.#path();
    if (name !== 'PATH') this.#values.set(name, value);
    else for (const folder of value.split(delimiter).reverse()) if (!known.includes(folder)) this.addToPath(folder);
    return true;
  }

  addToPath(folder: string): void {
    if (folder === '' || folder.includes('\0') || folder.length > LONGEST_VALUE / 20) return;
    this.#first = [folder, ...this.#first.filter((other) => other !== folder)];
  }

  /** Changes each value and each added folder of the PATH. */
  rewrite(change: (value: string) => string): void {
    for (const [name, value] of this.#values) this.#values.set(name, change(value));
    this.#first = this.#first.map(change).filter(Boolean);
  }

  expand(value: string): string {
    const places: Environment = { ...this.#base, PATH: this.#path().join(delimiter) };
    return value.replace(PLACE, (_, braced?: string, bare?: string) => places[braced ?? bare ?? ''] ?? '');
  }

  /**
   * `argv` with the variables, and the environment to start it in. A variable such as `BASH_ENV` or `LD_PRELOAD` would
   * run code in the processes that build the sandbox, so each travels under another name and is set only inside.
   */
  apply(argv: readonly string[], own: Environment = {}): { argv: string[]; env: Environment } {
    const hasFolders = this.#first.length + this.#tools.length > 0;
    const entries = [...this.#values, ...(hasFolders ? [['PATH', this.#path().join(delimiter)] as const] : [])];
    const carried = entries
      .filter(([name]) => !Object.hasOwn(own, name))
      .map(([name, value], index) => [`GOALKEEPER_${index}`, `${name}=${value}`] as const);
    const env = { ...this.#base, ...own, ...Object.fromEntries(carried) };
    if (carried.length === 0) return { argv: [...argv], env };
    const words = [...carried.map(([name]) => `-u ${name}`), ...carried.map(([name]) => `"$${name}"`)];
    return { argv: ['/bin/sh', '-c', `exec env ${words.join(' ')} "$@"`, 'sh', ...argv], env };
  }

  #path(): string[] {
    const host = (this.#base.PATH ?? '').split(delimiter).filter((folder) => !this.#ownFolders.includes(folder));
    return [...this.#first, ...this.#ownFolders, ...this.#tools, ...host];
  }
}
