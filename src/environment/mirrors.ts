import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { collect } from '../ecosystems/rules.ts';
import { type Environment, withoutUrlCredentials } from './variables.ts';

/** Gives a private home the host's package mirrors, without their credentials. */
export async function copyMirrorSettings(host: Environment, home: string): Promise<void> {
  for (const { path, variable, filter } of collect(({ environment }) => environment?.mirrors)) {
    const source = (variable && host[variable]) || join(host.HOME ?? '/', path);
    if (!existsSync(source)) continue;
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), `${withoutUrlCredentials(filter(await readFile(source, 'utf8')))}\n`);
  }
}
