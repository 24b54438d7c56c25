import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';

type Table = Record<string, unknown>;
/** The worker's text with the baseline's runner settings in it. */
type Restorer = (before: string, after: string) => string;

const NODE_KEYS = [
  'jest',
  'mocha',
  'ava',
  'vitest',
  'tap',
  'c8',
  'nyc',
  'babel',
  'eslintConfig',
  'eslintIgnore',
  'prettier',
  'xo',
  'standard',
  'config',
  'wireit',
];
const NODE_RUNNERS = [
  'node',
  'npm',
  'sh',
  'jest',
  'expect',
  'vitest',
  'mocha',
  'chai',
  'ava',
  'tap',
  'c8',
  'nyc',
  'eslint',
  'typescript',
  'tsc',
  'tsx',
];
const PYTHON_KEYS = [
  ...['pytest', 'coverage', 'ruff', 'mypy', 'pyright', 'black', 'isort', 'pylint', 'tox', 'poe', 'hatch.envs'].map(
    (tool) => `tool.${tool}`,
  ),
  'project.entry-points.pytest11',
  'tool.poetry.plugins.pytest11',
];
const CARGO_KEYS = [
  'test',
  'bench',
  'lints',
  'package.autotests',
  'lib.test',
  'lib.doctest',
  'lib.harness',
  'profile.test',
  'workspace.lints',
  'workspace.default-members',
];

/** Files that hold both dependencies, which the worker may change, and the way tests run, which it may not. */
const RESTORERS: Record<string, Restorer> = {
  'package.json': restorePackage,
  'pyproject.toml': (before, after) => restoreToml(before, after, PYTHON_KEYS),
  'Cargo.toml': (before, after) => restoreToml(before, after, CARGO_KEYS),
  'setup.cfg': (before, after) => swap(before, after, /^\[(?:tool:pytest|flake8|mypy|coverage:).*\n(?:(?!\[).*\n?)*/gm),
  'pom.xml': restorePom,
  'build.gradle': restoreGradle,
  'build.gradle.kts': restoreGradle,
};

export function isManifest(path: string): boolean {
  return Object.hasOwn(RESTORERS, posix.basename(path));
}

export function restoreManifest(path: string, before: string, after: string): string {
  try {
    return RESTORERS[posix.basename(path)]?.(before, after) ?? after;
  } catch {
    // A file that does not parse runs nothing. If that was the baseline's fault, fixing it is the goal.
    return after;
  }
}

function restorePackage(beforeText: string, afterText: string): string {
  const [before, after] = [JSON.parse(beforeText || '{}') as Table, JSON.parse(afterText) as Table];
  const restored = structuredClone(after);
  const scripts = (manifest: Table): Table => (manifest.scripts ?? {}) as Table;
  const isHook = (name: string): boolean =>
    /^(?:(?:pre|post)?install|prepare)$/.test(name) ||
    (/^(?:pre|post)/.test(name) && name.replace(/^(?:pre|post)/, '') in scripts(before));
  const scriptNames = [
    ...Object.keys(scripts(before)).filter((name) => !String(scripts(before)[name]).includes('no test specified')),
    ...Object.keys(scripts(after)).filter(isHook),
  ];
  // A runner may be upgraded, but not swapped for a folder, an alias or a program of the same name.
  const swapped = ['dependencies', 'devDependencies', 'overrides', 'resolutions', 'bin'].flatMap((key) =>
    NODE_RUNNERS.filter((name) => key === 'bin' || /[:/]/.test(String(valueAt(after, [key, name])))).map((name) => [
      key,
      name,
    ]),
  );
  for (const path of [...NODE_KEYS.map((key) => [key]), ...scriptNames.map((name) => ['scripts', name]), ...swapped])
    copyValue(before, restored, path);
  if (Array.isArray(before.workspaces))
    restored.workspaces = [
      ...new Set([...before.workspaces, ...(Array.isArray(after.workspaces) ? after.workspaces : [])]),
    ];
  if (isDeepStrictEqual(restored, after)) return afterText;
  return `${JSON.stringify(restored, undefined, /^[ \t]+/m.exec(afterText)?.[0])}\n`;
}

function restoreToml(beforeText: string, afterText: string, keys: readonly string[]): string {
  const [before, restored] = [parse(beforeText), parse(afterText)];
  for (const key of keys) copyValue(before, restored, key.split('.'));
  return stringify(restored) === stringify(parse(afterText)) ? afterText : stringify(restored);
}

function restorePom(before: string, after: string): string {
  if (before === '') return after;
  const outsideProfiles = (text: string): string => text.replace(/<profiles>[\s\S]*<\/profiles>/, '');
  const plan = (text: string): string[] => [
    /<profiles>[\s\S]*<\/profiles>/.exec(text)?.[0] ?? '',
    /<build>[\s\S]*<\/build>/.exec(outsideProfiles(text))?.[0] ?? '',
  ];
  const switches =
    /<(skip\w*|test|groups|excludedGroups|argLine|maven\.test\.[\w.]+|surefire\.(?!version)[\w.]+|\w+\.skip)>[^<]*<\/\1>/g;
  const rest = (text: string): string => outsideProfiles(text).replace(/<build>[\s\S]*<\/build>/, '');
  const [old, now] = [before, after].map((text) => [...plan(text), ...(rest(text).match(switches) ?? [])]);
  if (isDeepStrictEqual(old, now)) return after;
  return rest(after)
    .replace(switches, '')
    .replace('</properties>', () => `${(rest(before).match(switches) ?? []).join('')}</properties>`)
    .replace('</project>', () => `${plan(before).join('\n')}\n</project>`);
}

function restoreGradle(before: string, after: string): string {
  return swap(before, after, /^(?:test\b|tasks\b.*[Tt]est).*(?:\{\n(?:(?!\}).*\n)*\}.*)?\n?/gm);
}

/** Replaces the worker's matching blocks with the baseline's. */
function swap(before: string, after: string, blocks: RegExp): string {
  const [old, now] = [before, after].map((text) => (text.match(blocks) ?? []).join('\n').trim());
  return old === now ? after : `${after.replace(blocks, '')}\n${old}\n`;
}

function valueAt(table: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (value as Table | undefined)?.[key], table);
}

function copyValue(from: Table, to: Table, path: readonly string[]): void {
  const value = valueAt(from, path);
  if (value === undefined && valueAt(to, path) === undefined) return;
  const parent = path.slice(0, -1).reduce((table, key) => (table[key] ??= {}) as Table, to);
  if (value === undefined) delete parent[path.at(-1) ?? ''];
  else parent[path.at(-1) ?? ''] = value;
}
