import { posix } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import { isCode } from '../file-kinds.ts';

/** What a command runs, at any depth, going by the baseline's files. */
export interface CommandClosure {
  /** The repository's scripts and the files that configure them. */
  files: Set<string>;
  /** Every program or script that is started, wrappers aside. */
  programs: Set<string>;
}

const WRAPPER =
  /^(?:npx|bunx|exec|env|time|cross-env|c8|nyc|xvfb-run|uv|poetry|pipenv|hatch|run|if|then|do|else|!|\w+=.*|-.*)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|bash|sh|source|\.|go)$/;
const SCRIPT_RUNNER = /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|turbo|lerna)$/;
const LOADS_FILE =
  /^(?:-[crfp]|--(?:require|import|loader|config|rcfile|project|setup\w*|test-reporter|env-file|file))$/;
const TOOLING_FOLDER = /(?:^|\/)(?:scripts?|tools?|tooling|ci|\.ci|\.github|hack|bench\w*|perf|checks?|config)\//i;
const PRODUCT_FOLDER = /^(?:packages\/[^/]+\/)?(?:src|lib|app|cmd|pkg|internal|dist)\//;
const TOOLING_NAME = /(?:^|[/._-])(?:bench\w*|perf|check|verify|tests?|lint|ci|harness|runner|setup)[^/]*$/i;

export class ScriptGraph {
  readonly #repository: Repository;
  readonly #commit: string;
  readonly #files: ReadonlySet<string>;

  constructor(repository: Repository, commit: string, files: readonly string[]) {
    this.#repository = repository;
    this.#commit = commit;
    this.#files = new Set(files);
  }

  async closure(command: string): Promise<CommandClosure> {
    const closure: CommandClosure = { files: new Set(), programs: new Set() };
    await this.#shell(command, ['.'], closure, new Set());
    return closure;
  }

  /** `folders` are the places that a relative path may start from. */
  async #shell(script: string, folders: string[], closure: CommandClosure, seen: Set<string>): Promise<void> {
    const text = script
      .replace(/^[ \t]*#.*|\\\n/gm, '')
      .replace(/\$\(dirname [^)]*\)|\$\{?\w+(?:%[^}]*)?\}?(?="?\/)/g, '.')
      .replace(/["']/g, '');
    for (const statement of text.split(/[\n;&|()`]+/)) {
      const words = statement
        .trim()
        .replace(/^[@+]/, '')
        .split(/\s+|(?<=^--[\w-]+|\s--[\w-]+)=/);
      const [program = '', ...args] = words.slice(
        Math.max(
          0,
          words.findIndex((word) => !WRAPPER.test(word)),
        ),
      );
      const loaded = args.filter((_, index) => LOADS_FILE.test(args[index - 1] ?? ''));
      const operands = args.filter((word) => !word.startsWith('-') && !loaded.includes(word));
      for (const path of loaded) await this.#file(path, folders, closure, seen);
      if (program === 'cd') folders.push(posix.join(folders.at(-1) ?? '.', operands[0] ?? ''));
      else if (SCRIPT_RUNNER.test(program)) await this.#packageScripts(operands, folders, closure, seen);
      else if (program === 'make') await this.#makeTargets(operands, folders, closure, seen);
      else if (program !== '') await this.#program(program, args, operands, folders, closure, seen);
    }
  }

  async #program(
    program: string,
    args: string[],
    operands: string[],
    folders: string[],
    closure: CommandClosure,
    seen: Set<string>,
  ): Promise<void> {
    const name = posix.basename(program);
    if (!INTERPRETER.test(name)) {
      closure.programs.add(name === 'cargo' ? `cargo ${operands[0]}` : name);
      return this.#file(program, folders, closure, seen);
    }
    const [target = '', second = ''] = operands;
    const isModule = args.includes('-m');
    closure.programs.add(
      args.includes('--test') ? 'node:test' : name === 'go' ? `go ${target}` : posix.basename(target),
    );
    if (args.includes('--test') || (name === 'go' && target !== 'run')) return;
    const path = isModule ? `${target.replaceAll('.', '/')}.py` : target === 'run' ? second : target;
    return this.#file(path, folders, closure, seen);
  }

  async #packageScripts(names: string[], folders: string[], closure: CommandClosure, seen: Set<string>): Promise<void> {
    const wanted = names
      .filter((name) => !/^(?:run|run-script)$/.test(name))
      .map((name) => (name === 't' ? 'test' : name.replace(/^npm:/, '')));
    let found = false;
    // Any workspace's script of that name may be the one that runs.
    for (const manifest of [...this.#files].filter((path) => posix.basename(path) === 'package.json').slice(0, 200)) {
      const source = (await this.#repository.read(this.#commit, manifest)) ?? '';
      for (const [name, script] of Object.entries(scriptsOf(source))) {
        const runs = wanted.some((pattern) =>
          [name, name.replace(/^(?:pre|post)/, '')].some((candidate) => posix.matchesGlob(candidate, pattern)),
        );
        found ||= runs;
        if (runs && visit(seen, `${manifest}#${name}`))
          await this.#shell(script, [posix.dirname(manifest)], closure, seen);
      }
    }
    // `yarn jest` and `pnpm exec eslint` start a program.
    if (!found && wanted.length > 0) await this.#shell(wanted.join(' '), folders, closure, seen);
  }

  async #makeTargets(targets: string[], folders: string[], closure: CommandClosure, seen: Set<string>): Promise<void> {
    const path = this.#resolve('Makefile', folders);
    const source = (path && (await this.#repository.read(this.#commit, path))) ?? '';
    const variables = new Map([...source.matchAll(/^(\w+) *[:?]?= *(.*)$/gm)].map(([, name, value]) => [name, value]));
    const expanded = source.replace(
      /\$[({](\w+)[)}]/g,
      (_, name: string) => variables.get(name) ?? (name === 'MAKE' ? 'make' : ''),
    );
    const rules = [...expanded.matchAll(/^([\w./-]+) *:(?!=)(.*)((?:\n\t.*)*)/gm)].filter(
      ([, name]) => !name?.startsWith('.'),
    );
    for (const [, name = '', needs = '', recipe = ''] of targets.length > 0
      ? rules.filter((rule) => targets.includes(rule[1] ?? ''))
      : rules.slice(0, 1)) {
      if (!visit(seen, `${path}#${name}`)) continue;
      if (needs.trim()) await this.#makeTargets(needs.trim().split(/\s+/), folders, closure, seen);
      await this.#shell(recipe, [...folders], closure, seen);
    }
  }

  async #file(written: string, folders: string[], closure: CommandClosure, seen: Set<string>): Promise<void> {
    const path = this.#resolve(written, folders);
    if (!path || !visit(seen, path)) return;
    const source = (await this.#repository.read(this.#commit, path)) ?? '';
    const isShell = /\.(?:ba)?sh$/.test(path) || /^#!.*\b(?:ba)?sh\b/.test(source);
    // A check may run the product itself, as in `node src/cli.js --help`. That is what the goal is there to change.
    if (!TOOLING_FOLDER.test(path) && !TOOLING_NAME.test(path) && (await this.#isProduct(path))) return;
    closure.files.add(path);
    const places = [posix.dirname(path), ...folders];
    if (isShell) return this.#shell(source, places, closure, seen);
    for (const mention of mentionsIn(source)) {
      const other = this.#resolve(mention, places);
      const isHelper = other && (TOOLING_FOLDER.test(other) || TOOLING_NAME.test(other)) && !PRODUCT_FOLDER.test(other);
      if (isHelper) await this.#file(other, ['.'], closure, seen);
    }
  }

  async #isProduct(path: string): Promise<boolean> {
    if (PRODUCT_FOLDER.test(path) || /^bin\/|^(?:index|main|cli|app|server|manage)\.\w+$|__main__\.py$/.test(path))
      return true;
    const manifest = (await this.#repository.read(this.#commit, 'package.json')) ?? '';
    return (
      isCode(path) && new RegExp(`"(?:main|bin|exports)"\\s*:[^}]*?"(?:\\./)?${RegExp.escape(path)}"`).test(manifest)
    );
  }

  #resolve(written: string, folders: readonly string[]): string | undefined {
    const endings = ['', '.js', '.cjs', '.mjs', '.ts', '.py', '/index.js', '/main.go'];
    const candidates = folders.flatMap((folder) => endings.map((ending) => posix.join(folder, written + ending)));
    return written === '' ? undefined : candidates.find((path) => this.#files.has(path));
  }
}

function visit(seen: Set<string>, key: string): boolean {
  return !seen.has(key) && Boolean(seen.add(key));
}

function scriptsOf(manifest: string): Record<string, string> {
  try {
    const { scripts = {} } = JSON.parse(manifest) as { scripts?: Record<string, unknown> };
    return Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
  } catch {
    return {};
  }
}

/** Quoted paths and Python imports. */
function mentionsIn(source: string): string[] {
  const quoted = [...source.matchAll(/["'`]([^"'`\n]{1,200})["'`]/g)].flatMap(([, text = '']) => text.split(' '));
  const imported = [...source.matchAll(/^[ \t]*(?:from|import) \.*([\w.]+)/gm)].map(([, name = '']) =>
    name.replaceAll('.', '/'),
  );
  return [...new Set([...quoted, ...imported])];
}

const ANALYSER =
  /^(?:eslint|oxlint|biome|prettier|tsc|tsd|xo|standard|stylelint|markdownlint\S*|ruff|flake8|black|isort|mypy|pyright|pylint|coverage|report|check-coverage|gofmt|golangci-lint|staticcheck|shellcheck|go (?:vet|build)|cargo (?:clippy|fmt|check|build|doc))$/;
const RUNNER = /^(?:node:test|jest|vitest|mocha|ava|tap|pytest|unittest|go test|cargo test|mvnw?|gradlew?)$/;

/** The command reads the code and runs no test, so putting the old tests back says nothing about it. */
export function onlyAnalyses({ programs }: CommandClosure): boolean {
  return programs.size > 0 && [...programs].every((program) => ANALYSER.test(program));
}

/** Every test that the command runs is in its report. */
export function reportsAllItsTests({ programs }: CommandClosure): boolean {
  return programs.size > 0 && [...programs].every((program) => ANALYSER.test(program) || RUNNER.test(program));
}
