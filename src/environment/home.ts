import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { MirrorFile, ProxyAddress } from '../ecosystems/ecosystem.ts';
import { collect } from '../ecosystems/rules.ts';
import { quote } from '../lib/text/shell.ts';
import { type Environment, withoutUrlCredentials } from './variables.ts';

const SHIMS = collect(({ environment }) => environment?.shims);

/**
 * Gives a new private home, which commands see as `inside`, its settings files. The host's package mirrors come without
 * their credentials, except for a login that only names a variable in `passed`.
 */
export async function fillHome(
  home: string,
  inside: string,
  host: Environment,
  passed: readonly string[],
  proxy?: ProxyAddress,
): Promise<void> {
  const files = new Map<string, string>();
  for (const homeFiles of collect(({ environment }) => environment?.homeFiles))
    for (const [path, text] of Object.entries(homeFiles(inside))) files.set(path, `${text}\n`);
  for (const mirror of collect(({ environment }) => environment?.mirrors)) {
    const text = await readMirrorFile(mirror, host, passed);
    if (text !== undefined) files.set(mirror.path, `${withoutUrlCredentials(text)}\n`);
  }
  const proxied = proxy ? collect(({ environment }) => Object.entries(environment?.proxied?.(proxy).files ?? {})) : [];
  for (const [path, addProxy] of proxied) files.set(path, addProxy(files.get(path) ?? ''));
  for (const [path, text] of files) {
    if (text === '') continue;
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
}

/** What the host's own copy of a settings file says about registries, if it has one. */
export async function readMirrorFile(
  { path, variable, filter }: MirrorFile,
  host: Environment,
  passed: readonly string[],
): Promise<string | undefined> {
  const source = (variable && host[variable]) || resolve(host.HOME ?? '/', path);
  return existsSync(source) ? filter(await readFile(source, 'utf8'), passed) : undefined;
}

/** The programs on a PATH that need a shim. */
export function shimmedOn(path = ''): string[] {
  const folders = path.split(delimiter);
  return SHIMS.map(({ when }) => when).filter((name) => folders.some((folder) => existsSync(join(folder, name))));
}

/** Writes the shims of the `available` programs to `folder`, which commands see as `inside.shims` and cannot change. */
export function writeShims(
  folder: string,
  inside: { shims: string; home: string },
  available: readonly string[],
): void {
  const opening = [
    '#!/usr/bin/env bash',
    `home=${quote(inside.home)} shims=${quote(inside.shims)} name=\${0##*/}`,
    'outer=:$PATH:; outer=${outer//":$shims:"/:}; outer=${outer#:}; outer=${outer%:}',
    'real() { PATH=$outer command -v "$1" || { echo "$1: command not found" >&2; return 127; }; }',
  ].join('\n');
  for (const { programs, script } of SHIMS.filter(({ when }) => available.includes(when)))
    for (const name of programs) writeFileSync(join(folder, name), `${opening}${script}\n`, { mode: 0o755 });
}
