import { isDeepStrictEqual } from 'node:util';
import { copyValue, type Table, valueAt } from '../restoring.ts';

const RUNNER_KEYS = [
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
const RUNNERS = [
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

export function restorePackage(beforeText: string, afterText: string): string {
  const before = JSON.parse(beforeText || '{}') as Table;
  const after = JSON.parse(afterText) as Table;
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
    RUNNERS.filter((name) => key === 'bin' || /[:/]/.test(String(valueAt(after, [key, name])))).map((name) => [
      key,
      name,
    ]),
  );
  for (const path of [...RUNNER_KEYS.map((key) => [key]), ...scriptNames.map((name) => ['scripts', name]), ...swapped])
    copyValue(before, restored, path);
  if (Array.isArray(before.workspaces))
    restored.workspaces = [
      ...new Set([...before.workspaces, ...(Array.isArray(after.workspaces) ? after.workspaces : [])]),
    ];
  if (isDeepStrictEqual(restored, after)) return afterText;
  return `${JSON.stringify(restored, undefined, /^[ \t]+/m.exec(afterText)?.[0])}\n`;
}
