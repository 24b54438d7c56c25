import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ProxyAddress } from '../ecosystems/ecosystem.ts';
import { collect } from '../ecosystems/rules.ts';

const RULES = collect(({ environment }) => environment?.proxied);

function addressAt(port: number, direct: readonly string[]): ProxyAddress {
  return { url: `http://127.0.0.1:${port}`, host: '127.0.0.1', port, direct };
}

/** The variables that point commands at the proxy. They replace the runner's own, whose proxy commands cannot reach. */
export function proxyVariables(port: number, direct: readonly string[]): Record<string, string | undefined> {
  const proxy = addressAt(port, direct);
  const usual = Object.entries({
    http_proxy: proxy.url,
    https_proxy: proxy.url,
    all_proxy: undefined,
    no_proxy: direct.join(),
  });
  return Object.fromEntries([
    ...usual.flatMap(([name, value]) => [name, name.toUpperCase()].map((spelling) => [spelling, value])),
    ...RULES.flatMap((rule) => Object.entries(rule(proxy).variables ?? {})),
  ]) as Record<string, string | undefined>;
}

/** Adds the proxy to the settings files of a new home, in which no command has run yet. */
export async function pointHomeAtProxy(home: string, port: number, direct: readonly string[]): Promise<void> {
  for (const [name, change] of RULES.flatMap((rule) => Object.entries(rule(addressAt(port, direct)).files ?? {}))) {
    const path = join(home, name);
    const text = change(await readFile(path, 'utf8').catch(() => ''));
    if (text === '') continue;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }
}
