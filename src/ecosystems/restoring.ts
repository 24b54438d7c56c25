import { parse, stringify } from 'smol-toml';

export type Table = Record<string, unknown>;

/** The worker's TOML with the baseline's values at these dotted keys. */
export function restoreToml(beforeText: string, afterText: string, keys: readonly string[]): string {
  const before = parse(beforeText);
  const restored = parse(afterText);
  for (const key of keys) copyValue(before, restored, key.split('.'));
  return stringify(restored) === stringify(parse(afterText)) ? afterText : stringify(restored);
}

/** The old JSON with the new one's values at these keys. */
export function withJsonKeys(beforeText: string, afterText: string, keys: readonly string[]): string {
  const merged = JSON.parse(beforeText || '{}') as Table;
  const after = JSON.parse(afterText) as Table;
  for (const key of keys) copyValue(after, merged, key.split('.'));
  return `${JSON.stringify(merged, undefined, 2)}\n`;
}

/** The old TOML with the new one's values at these dotted keys. */
export function withTomlKeys(beforeText: string, afterText: string, keys: readonly string[]): string {
  return restoreToml(afterText, beforeText, keys);
}

/** Replaces the worker's matching blocks with the baseline's. */
export function restoreBlocks(before: string, after: string, blocks: RegExp): string {
  const [old, now] = [before, after].map((text) => (text.match(blocks) ?? []).join('\n').trim());
  return old === now ? after : `${after.replace(blocks, '')}\n${old}\n`;
}

export function valueAt(table: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (value as Table | undefined)?.[key], table);
}

export function copyValue(from: Table, to: Table, path: readonly string[]): void {
  const value = valueAt(from, path);
  if (value === undefined && valueAt(to, path) === undefined) return;
  const parent = path.slice(0, -1).reduce((table, key) => (table[key] ??= {}) as Table, to);
  if (value === undefined) delete parent[path.at(-1) ?? ''];
  else parent[path.at(-1) ?? ''] = value;
}

export function asTable(value: unknown): Table {
  return typeof value === 'object' && value !== null ? (value as Table) : {};
}
