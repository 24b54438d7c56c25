import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import type { Project, Script } from '../project.ts';
import { asTable, type Table } from '../restoring.ts';

/** As much of the file as can be read, since a goal may be to fix it. */
export async function readPackage(project: Pick<Project, 'read'>, path = 'package.json'): Promise<Table> {
  return asTable(parse(await project.read(path)));
}

export function scriptsOf(manifest: Table): Map<string, string> {
  return new Map(Object.entries(asTable(manifest.scripts)).map(([name, script]) => [name, String(script)]));
}

/** The scripts with a wanted name in the `package.json` files at `paths`. */
export async function findScripts(
  project: Project,
  paths: readonly string[],
  isWanted: (name: string) => boolean,
): Promise<Script[]> {
  const found: Script[] = [];
  for (const path of paths)
    for (const [name, text] of scriptsOf(await readPackage(project, path)))
      if (isWanted(name)) found.push({ id: `${path}#${name}`, text, folder: posix.dirname(path) });
  return found;
}

export function packageFiles({ files }: Project, most: number): string[] {
  return files.filter((path) => posix.basename(path) === 'package.json').slice(0, most);
}

/** The script that an argument of a package manager, or of `concurrently`, names. */
export function scriptName(argument: string): string {
  return argument === 't' ? 'test' : argument.replace(/^npm:/, '');
}

/** The `packageManager` field of a manifest's text, without its checksum. */
export function managerIn(text: string): { name: string; version: string } | undefined {
  const [, name, version] = /^(npm|pnpm|yarn|bun)@([^+]+)/.exec(String(asTable(parse(text)).packageManager)) ?? [];
  return name && version ? { name, version } : undefined;
}

export function managerVersion(text: string, name: string): string | undefined {
  const manager = managerIn(text);
  return manager?.name === name ? manager.version : undefined;
}

/** Every key and its value, at any depth. */
export function entriesIn(value: unknown): [string, unknown][] {
  return Object.entries(asTable(value)).flatMap((entry) => [entry, ...entriesIn(entry[1])]);
}
