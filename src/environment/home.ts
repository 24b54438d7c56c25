import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { MirrorFile } from '../ecosystems/ecosystem.ts';
import { collect } from '../ecosystems/rules.ts';
import { type Environment, withoutUrlCredentials } from './variables.ts';

/**
 * Gives a new private home, which commands see as `inside`, its settings files. The host's package mirrors come without
 * their credentials, except for a login that only names a variable in `passed`.
 */
export async function fillHome(
  home: string,
  inside: string,
  host: Environment,
  passed: readonly string[],
): Promise<void> {
  const write = async (path: string, text: string): Promise<void> => {
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), `${text}\n`);
  };
  for (const files of collect(({ environment }) => environment?.homeFiles))
    for (const [path, text] of Object.entries(files(inside))) await write(path, text);
  for (const mirror of collect(({ environment }) => environment?.mirrors)) {
    const text = await readMirrorFile(mirror, host, passed);
    if (text !== undefined) await write(mirror.path, withoutUrlCredentials(text));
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
