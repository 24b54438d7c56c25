import { parse } from 'jsonc-parser';
import type { Project } from '../project.ts';
import type { Table } from '../restoring.ts';

/** As much of the file as can be read, since a goal may be to fix it. */
export async function readPackage(project: Pick<Project, 'read'>, path = 'package.json'): Promise<Table> {
  return asTable(parse(await project.read(path)));
}

export function scriptsOf(manifest: Table): Map<string, string> {
  return new Map(Object.entries(asTable(manifest.scripts)).map(([name, script]) => [name, String(script)]));
}

/** The `packageManager` field of a manifest's text, without its checksum. */
export function managerIn(text: string): { name: string; version: string } | undefined {
  const [, name, version] = /^(npm|pnpm|yarn|bun)@([^+]+)/.exec(String(asTable(parse(text)).packageManager)) ?? [];
  return name && version ? { name, version } : undefined;
}

/** Every key and its value, at any depth. */
export function entriesIn(value: unknown): [string, unknown][] {
  return Object.entries(asTable(value)).flatMap((entry) => [entry, ...entriesIn(entry[1])]);
}

function asTable(value: unknown): Table {
  return typeof value === 'object' && value !== null ? (value as Table) : {};
}
