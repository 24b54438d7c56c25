import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Environment, withoutUrlCredentials } from './variables.ts';

const keepLines =
  (wanted: RegExp) =>
  (text: string): string =>
    text
      .split('\n')
      .filter((line) => wanted.test(line))
      .join('\n');

const pip = keepLines(/^\s*(?:\[|(?:(?:extra-)?index-url|trusted-host|cert|proxy|timeout|find-links)\s*[=:]|https?:)/);

/** Each keeps the keys that it knows to be addresses, so an unknown kind of credential is dropped too. */
const MIRROR_FILES: Record<string, (text: string) => string> = {
  '.npmrc': keepLines(/^\s*(?:(?:@[\w.-]+:)?registry|(?:https-|no)?proxy|cafile|strict-ssl|nodedir)\s*=/),
  '.config/pip/pip.conf': pip,
  '.pip/pip.conf': pip,
  '.config/go/env': keepLines(/^GO(?:PROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)=/),
  '.cargo/config.toml': keepLines(/^\s*(?:\[(?!\[)|(?:replace-with|registry|index|proxy|cainfo|protocol)\s*=)/),
  '.m2/settings.xml': (text) =>
    `<settings>${(text.match(/<(mirrors|proxies)>[\s\S]*?<\/\1>/g) ?? []).join('')}</settings>`.replace(
      /<!--[\s\S]*?-->|<(username|password)>[\s\S]*?<\/\1>/g,
      '',
    ),
};

/** Gives a private home the host's package mirrors, without their credentials. */
export async function copyMirrorSettings(host: Environment, home: string): Promise<void> {
  for (const [path, keep] of Object.entries(MIRROR_FILES)) {
    const source = (path === '.npmrc' && host.NPM_CONFIG_USERCONFIG) || join(host.HOME ?? '/', path);
    if (!existsSync(source)) continue;
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), `${withoutUrlCredentials(keep(await readFile(source, 'utf8')))}\n`);
  }
}
