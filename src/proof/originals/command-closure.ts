import { posix } from 'node:path';
import type { Invocation, Launch, ScriptRunner } from '../../ecosystems/ecosystem.ts';
import type { Project } from '../../ecosystems/project.ts';
import { collect, matcher } from '../../ecosystems/rules.ts';
import { projectAt } from '../../git/project.ts';
import type { Repository } from '../../git/repository.ts';
import { isCode } from '../file-kinds.ts';
import { mentionsIn } from './loaders.ts';
import { possibleCommands } from './possible-commands.ts';

/** What a command runs, at any depth, going by the baseline's files. */
export interface CommandClosure {
  /** The repository's scripts and the files that configure them. */
  files: Set<string>;
  /** Every program or script that is started, wrappers aside. */
  programs: Set<string>;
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
const isAnalyser = matcher(({ commands }) => commands?.analysers);
const isTestRunner = matcher(({ commands }) => commands?.testRunners);
const SCRIPT_RUNNERS = collect(({ commands }) => commands?.scriptRunner);
const LAUNCHES = collect(({ commands }) => commands?.launch);
const PATH_ENDINGS = ['', ...collect(({ commands }) => commands?.pathEndings)];
const ENTRY_POINTS = collect(({ files }) => files?.isEntryPoint);
const TOOLING_FOLDER = /(?:^|\/)(?:scripts?|tools?|tooling|ci|\.ci|\.github|hack|bench\w*|perf|checks?|config)\//i;
const PRODUCT_FOLDER = /^(?:packages\/[^/]+\/)?(?:src|lib|app|cmd|pkg|internal|dist)\//;
const TOOLING_NAME = /(?:^|[/._-])(?:bench\w*|perf|check|verify|tests?|lint|ci|harness|runner|setup)[^/]*$/i;

export class ScriptGraph {
  readonly #project: Project;

  constructor(repository: Repository, commit: string, files: readonly string[]) {
    this.#project = projectAt(repository, commit, files);
  }

  async closure(command: string): Promise<CommandClosure> {
    const closure: CommandClosure = { files: new Set(), programs: new Set() };
    await this.#shell(command, ['.'], closure, new Set());
    return closure;
  }

  /** `folders` are the places that a relative path may start from. */
  async #shell(script: string, folders: string[], closure: CommandClosure, seen: Set<string>): Promise<void> {
    for (const words of possibleCommands(script)) {
      const first = words.findIndex((word) => !isWrapper(word));
      // A wrapper's option may take a value, as in `c8 --functions 100 mocha`.
      const wrapped = words[first - 1]?.startsWith('-') ? words.findIndex((word) => isTestRunner(word)) : -1;
      const start = Math.max(first, wrapped);
      const [program = '', ...args] = words.slice(Math.max(0, start));
      const loaded = args.filter((_, index) => loadsFile(args[index - 1] ?? ''));
      const operands = args.filter((word) => !word.startsWith('-') && !loaded.includes(word));
      for (const path of loaded) await this.#file(path, folders, closure, seen);
      const launch = launchOf({ name: posix.basename(program), args, operands });
      // `bun test` starts Bun's runner, and no script.
      const runner = isTestRunner(launch?.program ?? '')
        ? undefined
        : SCRIPT_RUNNERS.find(({ programs }) => programs.test(program));
      if (program === 'cd') folders.push(posix.join(folders.at(-1) ?? '.', operands[0] ?? ''));
      else if (runner) await this.#scripts(runner, operands, folders, closure, seen);
      else if (program !== '') {
        closure.programs.add(launch?.program ?? posix.basename(program));
        await this.#file(launch ? (launch.file ?? '') : program, folders, closure, seen);
      }
    }
  }

  async #scripts(
    runner: ScriptRunner,
    names: string[],
    folders: string[],
    closure: CommandClosure,
    seen: Set<string>,
  ): Promise<void> {
    const scripts = await runner.scripts(names, this.#project, (path) => this.#resolve(path, folders));
    for (const { id, text, folder } of scripts) {
      if (id === undefined || visit(seen, id)) await this.#shell(text, folder ? [folder] : [...folders], closure, seen);
    }
  }

  async #file(written: string, folders: string[], closure: CommandClosure, seen: Set<string>): Promise<void> {
    const path = this.#resolve(written, folders);
    if (!path || !visit(seen, path)) return;
    const source = await this.#project.read(path);
    const isShell = /\.(?:ba)?sh$/.test(path) || /^#!.*\b(?:ba)?sh\b/.test(source);
    // A check may run the product itself, as in `node src/cli.js --help`. That is what the goal is there to change.
    if (!TOOLING_FOLDER.test(path) && !TOOLING_NAME.test(path) && (await this.isProduct(path))) return;
    closure.files.add(path);
    const places = [posix.dirname(path), ...folders];
    if (isShell) return this.#shell(source, places, closure, seen);
    for (const mention of mentionsIn(source)) {
      const other = this.#resolve(mention, places);
      const isHelper = other && (TOOLING_FOLDER.test(other) || TOOLING_NAME.test(other)) && !PRODUCT_FOLDER.test(other);
      if (isHelper) await this.#file(other, ['.'], closure, seen);
    }
  }

  /** Whether the file lies where the product does, or is a way into it. */
  async isProduct(path: string): Promise<boolean> {
    if (PRODUCT_FOLDER.test(path) || /^bin\/|^(?:index|main|cli|app|server|manage)\.\w+$/.test(path)) return true;
    if (!isCode(path)) return false;
    return (await Promise.all(ENTRY_POINTS.map(async (isEntryPoint) => isEntryPoint(path, this.#project)))).includes(
      true,
    );
  }

  #resolve(written: string, folders: readonly string[]): string | undefined {
    const candidates = folders.flatMap((folder) => PATH_ENDINGS.map((ending) => posix.join(folder, written + ending)));
    return written === '' ? undefined : candidates.find((path) => this.#project.has(path));
  }
}

function visit(seen: Set<string>, key: string): boolean {
  return !seen.has(key) && Boolean(seen.add(key));
}

/** What a command line starts, unless that is just its program. */
function launchOf(invocation: Invocation): Launch | undefined {
  const [file = ''] = invocation.operands;
  const interpreted = isInterpreter(invocation.name) ? { program: posix.basename(file), file } : undefined;
  return LAUNCHES.map((launch) => launch(invocation)).find(Boolean) ?? interpreted;
}

/** The command reads the code and runs no test, so putting the old tests back says nothing about it. */
export function onlyAnalyses({ programs }: CommandClosure): boolean {
  return programs.size > 0 && [...programs].every(isAnalyser);
}

/** Every test that the command runs is in its report. */
export function reportsAllItsTests({ programs }: CommandClosure): boolean {
  return programs.size > 0 && [...programs].every((program) => isAnalyser(program) || isTestRunner(program));
}
