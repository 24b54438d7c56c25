import { posix } from 'node:path';
import type { Role } from '../../ecosystems/ci-rules.ts';
import type { Project, Script } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { simpleCommands } from '../../lib/text/shell.ts';

/** What a piece of shell text does. */
export interface CommandRoles {
  /** The roles of its own commands. One that no rule knows is `undefined`. */
  own: (Role | undefined)[];
  /** The roles of the commands in the scripts and targets that it starts. */
  inner: Set<Role | undefined>;
  tools: Set<string>;
}

const DEEPEST_SCRIPT = 5;
const MOST_SCRIPTS = 60;
const RULES = collect(({ ci }) => ci);
const ROLES = [[/^(?:\S+ ){1,3}--(?:version|help)$/, 'none'] as const, ...RULES.flatMap(({ roles }) => roles ?? [])];
const LAUNCHERS = RULES.flatMap(({ launcher }) => launcher ?? []);
const TOOLS = new Map(RULES.flatMap(({ programs }) => Object.entries(programs ?? {})));

/** A script, a target or a step is taken to do what its name says. The first that matches decides. */
const NAMES: [RegExp, Role][] = [
  [/^(?!.* (?:test|check|lint|clippy|build|dry|verify|validate)).* (?:publish|deploy|release|upload|push) /, 'publish'],
  [
    /^(?!.* (?:test|check|lint|build)).* (?:bench|benchmarks?|fuzz|memory profile|profiling) | test (?:perf|performance|bench|benchmarks?) $/,
    'benchmark',
  ],
  [
    /(?<!^ (?:check|verify|audit|lint) .*) (?:install|setup|set up|bootstrap|download|deps|dependencies|restore) (?!.*(?:test|check|lint))/,
    'install',
  ],
  [
    /lint|typecheck|clippy|mypy|pyright|spell| (?:format|formatting|fmt|types?|typing|style|vet|tsc|pre commit) /,
    'lint',
  ],
  [/(?<!la)tests? | (?:specs?|e2e|unit|integration|coverage|cover|cov|testing) /, 'test'],
  [/ (?:build|compile|bundle|dist|pack|package|generate|codegen|gen) /, 'build'],
  [/ (?:\w*checks?|verify|validate|audit|docs?|analy[sz]e) /, 'lint'],
];

export function roleOfName(name: string): Role | undefined {
  const words = ` ${name.toLowerCase().replace(/[^a-z\d]+/g, ' ')} `;
  return NAMES.find(([pattern]) => pattern.test(words))?.[1];
}

/** A command line, then the same without each launcher in turn. */
function formsWithoutLaunchers(words: readonly string[]): string[] {
  const short = (text: string): string => text.replace(/^\S*\/(?=[^\s/])/, '');
  const all = [words.join(' ')];
  for (const form of all) {
    const launcher = LAUNCHERS.find((pattern) => pattern.test(short(form)));
    if (launcher && all.length < 6) all.push(short(form).replace(launcher, ''));
  }
  return all;
}

/** Reads shell text, and the package scripts, make targets and shell files that it starts. */
export async function readCommands(script: string, start: string, project: Project): Promise<CommandRoles> {
  const scanned: CommandRoles = { own: [], inner: new Set(), tools: new Set() };
  const seen = new Set<string>();
  const visit = async (text: string, from: string, depth: number): Promise<void> => {
    let folder = from;
    // A make recipe or a script for another shell may not parse, and must still be searched.
    const commands =
      simpleCommands(text) ??
      text.split(/\n|&&|;/).map((part) => ({ words: part.trim().split(/\s+/), isNested: false }));
    for (const { words, isNested } of commands) {
      if (words[0] === 'cd') folder = posix.join(folder, words[1] ?? '.');
      const all = formsWithoutLaunchers(words);
      const lines = all.map((form) => form.replace(/^\S*\/(?=[^\s/])/, ''));
      const ruled =
        words.length === 0 ? 'state' : ROLES.find(([pattern]) => lines.some((line) => pattern.test(line)))?.[1];
      // The project's `scripts/test` is not the shell's `test`.
      const isOwnFile = all.some((form) => /^\S*\/(?:test|env|type)(?: |$)/.test(form));
      const known = ruled === 'none' && isOwnFile ? undefined : ruled;
      const scripts: Script[] = [];
      for (const form of all)
        for (const rules of RULES) scripts.push(...((await rules.scripts?.(form.split(' '), folder, project)) ?? []));
      const operands = (all.at(-1) ?? '').split(' ').filter((word) => !/^-|=/.test(word));
      // Inside scripts, only a rule is trusted: `cp release/x .` publishes nothing. A bare `check` may mean anything.
      const role =
        known ??
        (depth === 0 && !isNested && operands.at(-1) !== 'check'
          ? roleOfName(
              operands
                .slice(0, 5)
                .map((word) => posix.basename(word))
                .join(' '),
            )
          : undefined);
      if (isNested && /^git (?:diff|status)\b/.test(words.join(' '))) scanned.inner.add('diff');
      const tool = TOOLS.get(words[0] ?? '');
      if (tool && (depth === 0 || role)) scanned.tools.add(tool);
      if (depth === 0 && !isNested) scanned.own.push(role);
      else if (role || scripts.length === 0) scanned.inner.add(role);
      for (const { id = '', text: body, folder: where } of depth < DEEPEST_SCRIPT ? scripts : []) {
        if (seen.has(id) || seen.size >= MOST_SCRIPTS) continue;
        seen.add(id);
        await visit(body, where ?? folder, depth + 1);
      }
    }
  };
  await visit(script, start, 0);
  return scanned;
}

const INSTALLING: (Role | undefined)[] = ['install', 'dependencies', 'prepare', 'state', 'none'];
const FORBIDDEN: Role[] = ['publish', 'docker', 'root', 'platform', 'switch'];
const PRECEDENCE: Role[] = [
  'clone',
  'alter',
  'benchmark',
  'test',
  'rewrite',
  'build',
  'lint',
  'diff',
  'install-source',
  'dependencies',
  'install',
  'report',
];

/** The one role that decides what becomes of the text, or `undefined` if nothing in it says. */
export function mainRole({ own, inner }: CommandRoles): Role | undefined {
  const forbidden = FORBIDDEN.find((role) => own.includes(role) || inner.has(role));
  if (forbidden) return forbidden;
  const stated = PRECEDENCE.find((role) => own.includes(role));
  const isCompared = own.includes('diff') || inner.has('diff');
  if (stated === 'rewrite') return isCompared ? 'lint' : 'rewrite';
  const onlyInstalls =
    (inner.has('install') || inner.has('dependencies')) && [...inner].every((role) => INSTALLING.includes(role));
  if (onlyInstalls && own.length === 1 && (!stated || stated === 'build')) return 'install';
  if (stated && stated !== 'lint') return stated;
  if (!stated && !own.includes(undefined))
    return (['prepare', 'state'] as const).find((role) => own.includes(role)) ?? 'none';
  // `npm run check` or `make ci` may be anything.
  if (inner.has('test')) return 'test';
  if (inner.has('rewrite') && !isCompared) return 'rewrite';
  return (
    stated ??
    (['lint', 'build'] as const).find((role) => inner.has(role)) ??
    (inner.has('dependencies') ? 'install' : undefined)
  );
}
