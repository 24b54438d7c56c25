import { unknown } from './expressions.ts';
import { list, type Table, table } from './workflows.ts';

/** GitHub's own limit. */
const MOST_ENTRIES = 256;
const TASK_KEY =
  /^(?:.*[-_])?(?:task|package|pkg|script|command|cmd|run|(?<![-_])check|suite|module|dir|directory|folder|project|workspace|crate|path|app|service|component|tox|toxenv|session|shard|group|partition|chunk|target|linter|test-mode|test|job|step)s?(?:[-_]?(?:name|env|type|index))?$/i;
const PLATFORM = /linux|windows|darwin|apple|wasm|x86|amd64|aarch64|arm|android|bsd|-none-/i;
const UNSTABLE =
  /nightly|beta|alpha|canary|miri|pypy|graal|jruby|truffle|(?:^|[^a-z])(?:dev|head|next|tip|master|main|rc|ea|pre)(?![a-z])|\dt$/i;
const UNUSUAL =
  /lowest|alternative|oldest|oldstable|legacy|minim|msrv|saniti[sz]er|valgrind|(?:g\+\+|gcc|clang\+*)-\d|(?:^|[^a-z])(?:min|old|arm|arm64|aarch64|i686|musl)(?![a-z])/i;

/** The text names an old, an unstable or an odd version of something. */
export function isUnusual(text: string): boolean {
  return UNUSUAL.test(text) || UNSTABLE.test(text);
}

/** Larger for a more current version. */
function versionRank(version: string): number {
  if (/^(?:stable|lts\/\*|\d\.x$)/.test(version)) return 1e12;
  const [major = 0, minor = 0, patch = 0] = (version.match(/\d+/g) ?? []).map(Number);
  return major * 1e6 + minor * 1e3 + patch;
}

/** The combinations that GitHub would run, after `exclude` and `include`. */
export function entriesOf(matrix: unknown): (Table | string)[] {
  if (typeof matrix === 'string') return [unknown('matrix')];
  const { include, exclude, ...axes } = table(matrix);
  let product: Table[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [key, values] of Object.entries(axes)) {
    const options = list(values).slice(0, MOST_ENTRIES);
    product = product.flatMap((entry) => options.map((value) => ({ ...entry, [key]: value }))).slice(0, MOST_ENTRIES);
  }
  const originals = product.filter((entry) => !list(exclude).some((pattern) => contains(entry, pattern)));
  const added: Table[] = [];
  for (const extra of list(include).slice(0, MOST_ENTRIES)) {
    if (typeof extra === 'string' && originals.length === 0) return [unknown('matrix')];
    const fixed = Object.fromEntries(Object.entries(table(extra)).filter(([key]) => key in axes));
    const fitting = originals.filter((entry) => contains(entry, fixed));
    for (const entry of fitting) Object.assign(entry, table(extra));
    if (fitting.length === 0) added.push(table(extra));
  }
  return originals.length + added.length > 0 ? [...originals, ...added] : [{}];
}

function contains(value: unknown, pattern: unknown): boolean {
  if (typeof pattern !== 'object' || pattern === null) return String(value) === String(pattern);
  return Object.entries(pattern).every(([key, part]) => contains((value as Table | undefined)?.[key], part));
}

/** An entry's values as text, with those of nested tables. */
function fields(entry: unknown): [string, string][] {
  return Object.entries(table(entry)).flatMap(([key, value]): [string, string][] =>
    typeof value === 'object' && !Array.isArray(value) ? fields(value) : [[key, list(value).join(' ')]],
  );
}

/** What an entry does, as opposed to the version or platform that it does it on. */
function taskOf(entry: unknown): string {
  const isVariant = (key: string, value: string): boolean =>
    !/shard|group|partition|chunk/i.test(key) &&
    (/^(?:true|false|py|[a-z]*-?\d[\d.]*t?(?:-.*)?)$/.test(value) ||
      [PLATFORM, UNUSUAL, UNSTABLE].some((pattern) => !value.includes('/') && pattern.test(value)));
  return fields(entry)
    .filter(([key, value]) => TASK_KEY.test(key) && value !== '' && !isVariant(key, value))
    .join();
}

/** Lower is better: stable, then ordinary, then with few extras, then current. */
function cost(entry: unknown): number[] {
  const all = fields(entry).filter(
    ([key, value]) => key !== 'name' && !/^(?:|false|0|none.*|off|default)$/i.test(value),
  );
  const count = (test: (text: string) => boolean): number =>
    all.filter(([key, value]) => test(value === 'true' ? key : value)).length;
  return [
    count((text) => UNSTABLE.test(text) || /experimental|allow.fail/i.test(text)),
    count((text) => UNUSUAL.test(text)),
    -count((text) => text === 'stable'),
    all.length,
    ...all.filter(([, value]) => !value.startsWith('ubuntu')).map(([, value]) => -versionRank(value)),
  ];
}

export function compareCosts(a: readonly number[], b: readonly number[]): number {
  return a.map((value, index) => value - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

export function bestFirst<Entry>(entries: readonly Entry[]): Entry[] {
  const costs = new Map(entries.map((entry) => [entry, cost(entry)]));
  return entries.toSorted((a, b) => compareCosts(costs.get(a) ?? [], costs.get(b) ?? []));
}

/** The best entry of each task, in the workflow's order. */
export function chooseEntries<Entry>(entries: readonly Entry[]): Entry[] {
  return [...Map.groupBy(entries, taskOf).values()].flatMap((group) => bestFirst(group).slice(0, 1));
}
