import { posix } from 'node:path';
import type { ScriptRunner } from '../../ecosystems/ecosystem.ts';
import type { Project } from '../../ecosystems/project.ts';
import { collect, isAnalyser, isTestRunner, launchOf, matcher } from '../../ecosystems/rules.ts';
import { projectAt } from '../../git/project.ts';
import type { Repository } from '../../git/repository.ts';
import { simpleCommands } from '../../lib/text/shell.ts';
import { isCode } from '../file-kinds.ts';
import { mentionsIn } from './loaders.ts';

/** What a command runs, at any depth, going by the baseline's files. */
export interface CommandClosure {
  /** The repository's scripts and the files that configure them. */
  files: Set<string>;
  /** Every program or script that is started, wrappers aside. */
  programs: Set<string>;
}

interface Walk extends CommandClosure {
  /** The scripts and files that have been followed. */
  seen: Set<string>;
}

const isWrapper = matcher(
  ({ commands }) => commands?.wrappers,
  /^(?:exec|env|time|xvfb-run|run|if|then|do|else|!|\w+=.*|-.*)$/,
);
const loadsFile = matcher(
  ({ commands }) => commands?.fileOptions,
  /^(?:-[crfp]|--(?:require|config|project|setup\w*|env-file|file))$/,
);
const isInterpreter = matcher(({ commands }) => commands?.interpreters);

const SCRIPT_RUNNERS = collect(({ commands }) => commands?.scriptRunner);

const PATH_ENDINGS = ['', ...collect(({ commands }) => commands?.pathEndings)];
const ENTRY_POINTS = collect(({ files }) => files?.isEntryPoint);
const TOOLING_FOLDER = /(?:^|\/)(?:scripts?|tools?|tooling|ci|\.ci|\.github|hack|bench\w*|perf|checks?|config)\//i;
const PRODUCT_FOLDER = /^(?:packages\/[^/]+\/)?(?:src|lib|app|cmd|pkg|internal|dist)\//;
const TOOLING_NAME = /(?:^|[/._-])(?:bench\w*|perf|check|verify|tests?|lint|ci|harness|runner|setup)[^/]*$/i;

/** A script's own folder, or a variable that starts a path. Either is taken for the current folder. */
const UNKNOWN_FOLDER = /\$\(dirname [^)]*\)|\$\{?\w+(?:%[^}]*)?\}?(?="?\/)/g;

export class ScriptGraph {
  readonly #project: Project;

  constructor(repository: Repository, commit: string, files: readonly string[]) {
    this.#project = projectAt(repository, commit, files);
  }

  async closure(command: string): Promise<CommandClosure> {
    const walk: Walk = { files: new Set(), programs: new Set(), seen: new Set() };
    await this.#followShell(command, ['.'], walk);
    return { files: walk.files, programs: walk.programs };
  }

  /** `folders` are the places that a relative path may start from. */
  async #followShell(script: string, folders: string[], walk: Walk): Promise<void> {
    for (const words of possibleCommands(script)) {
      const first = words.findIndex((word) => !isWrapper(word));
      // A wrapper's option may take a value, as in `c8 --functions 100 mocha`.
      const wrapped = words[first - 1]?.startsWith('-') ? words.findIndex((word) => isTestRunner(word)) : -1;
      const start = Math.max(first, wrapped);
      const [program = '', ...args] = words.slice(Math.max(0, start));
      const loaded = args.filter((_, index) => loadsFile(args[index - 1] ?? ''));
      const operands = args.filter((word) => !word.startsWith('-') && !loaded.includes(word));
      for (const path of loaded) await this.#followFile(path, folders, walk);
      const name = posix.basename(program);
      const [file = ''] = operands;
      const interpreted = isInterpreter(name) ? { program: posix.basename(file), file } : undefined;
      const launch = launchOf({ name, args, operands }) ?? interpreted;
      // `bun test` starts Bun's runner, and no script.
      const runner = isTestRunner(launch?.program ?? '')
        ? undefined
        : SCRIPT_RUNNERS.find(({ programs }) => programs.test(program));
      if (program === 'cd') folders.push(posix.join(folders.at(-1) ?? '.', operands[0] ?? ''));
      else if (runner) await this.#followScripts(runner, operands, folders, walk);
      else if (program !== '') {
        walk.programs.add(launch?.program ?? name);
        await this.#followFile(launch ? (launch.file ?? '') : program, folders, walk);
      }
    }
  }

  async #followScripts(runner: ScriptRunner, names: string[], folders: string[], walk: Walk): Promise<void> {
    const scripts = await runner.scripts(names, this.#project, (path) => this.#resolve(path, folders));
    for (const { id, text, folder } of scripts) {
      if (id !== undefined && walk.seen.has(id)) continue;
      if (id !== undefined) walk.seen.add(id);
      await this.#followShell(text, folder ? [folder] : [...folders], walk);
    }
  }

  async #followFile(written: string, folders: string[], walk: Walk): Promise<void> {
    const path = this.#resolve(written, folders);
    if (!path || walk.seen.has(path)) return;
    walk.seen.add(path);
    const source = await this.#project.read(path);
    const isShell = /\.(?:ba)?sh$/.test(path) || /^#!.*\b(?:ba)?sh\b/.test(source);
    // A check may run the product itself, as in `node src/cli.js --help`. That is what the goal is there to change.
    if (!TOOLING_FOLDER.test(path) && !TOOLING_NAME.test(path) && (await this.isProduct(path))) return;
    walk.files.add(path);
    const places = [posix.dirname(path), ...folders];
    if (isShell) return this.#followShell(source, places, walk);
    for (const mention of mentionsIn(source)) {
      const other = this.#resolve(mention, places);
      const isHelper = other && (TOOLING_FOLDER.test(other) || TOOLING_NAME.test(other)) && !PRODUCT_FOLDER.test(other);
      if (isHelper) await this.#followFile(other, ['.'], walk);
    }
  }

  /** Whether the file lies where the product does, or is a way into it. */
  async isProduct(path: string): Promise<boolean> {
    if (PRODUCT_FOLDER.test(path) || /^bin\/|^(?:index|main|cli|app|server|manage)\.\w+$/.test(path)) return true;
    if (!isCode(path)) return false;
    const answers = await Promise.all(ENTRY_POINTS.map(async (isEntryPoint) => isEntryPoint(path, this.#project)));
    return answers.includes(true);
  }

  #resolve(written: string, folders: readonly string[]): string | undefined {
    const candidates = folders.flatMap((folder) => PATH_ENDINGS.map((ending) => posix.join(folder, written + ending)));
    return written === '' ? undefined : candidates.find((path) => this.#project.has(path));
  }
}

/** The command reads the code and runs no test, so putting the old tests back says nothing about it. */
export function onlyAnalyses({ programs }: CommandClosure): boolean {
  return programs.size > 0 && [...programs].every(isAnalyser);
}

/** Every test that the command runs is in its report. */
export function reportsAllItsTests({ programs }: CommandClosure): boolean {
  return programs.size > 0 && [...programs].every((program) => isAnalyser(program) || isTestRunner(program));
}

/** The words of everything that a script may run. It errs towards too much: a script that is missed is not restored. */
function possibleCommands(script: string): string[][] {
  const text = script.replace(UNKNOWN_FOLDER, '.');
  // Quoted text and here-documents may be commands too, as in `sh -c "a && b"`, but need not be valid shell.
  const pieces = simpleCommands(text)?.flatMap(({ assignments, words, documents }) => [
    [...assignments, ...words].join(' '),
    ...documents,
  ]);
  return (pieces ?? [text]).flatMap(splitLoosely);
}

/** Splits at every operator, quoted or not, and takes `--option=value` for two words. */
function splitLoosely(text: string): string[][] {
  return text
    .replace(/^[ \t]*#.*|\\\n|["']/gm, '')
    .split(/[\n;&|()`]+/)
    .map((statement) => statement.trim().split(/\s+|(?<=^--[\w-]+|\s--[\w-]+)=/));
}
