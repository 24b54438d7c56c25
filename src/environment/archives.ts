import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import * as z from 'zod';
import { type Address, addressesIn } from '../lib/net/hosts.ts';
import { type Environment, withoutUrlCredentials } from './variables.ts';

const text = z.string().optional().catch(undefined);
const condarc = z
  .object({
    channels: z.array(z.string()).optional().catch(undefined),
    channel_alias: text,
    custom_channels: z.object({ 'conda-forge': text }).optional().catch(undefined),
    proxy_servers: z.object({ https: text }).optional().catch(undefined),
    ssl_verify: text,
  })
  .catch({});

/** Where this machine gets conda-forge's packages and those of its own distribution. */
export interface ArchiveSettings {
  /** conda-forge or its mirror, without a login. */
  channel: string;
  /** The certificates that conda is told to trust. */
  certificates: string;
  /** The archives' hosts, each with the proxy that its package manager's own settings name. */
  hosts: (Address & { proxy?: string })[];
}

export async function archiveSettings(host: Environment): Promise<ArchiveSettings> {
  const inHome = ['.condarc', '.mambarc'].map((name) => join(host.HOME ?? '/', name));
  const paths = ['/etc/conda/.condarc', ...inHome, host.CONDARC, host.MAMBARC];
  const files = await Promise.all(
    paths.map((path) =>
      read(path)
        .then(load)
        .catch(() => ({})),
    ),
  );
  const conda = condarc.parse(Object.assign({}, ...files));
  const alias = host.MAMBA_CHANNEL_ALIAS ?? host.CONDA_CHANNEL_ALIAS ?? conda.channel_alias;
  const server = conda.custom_channels?.['conda-forge'] ?? alias ?? 'https://conda.anaconda.org';
  const listed = conda.channels?.find((name) => /^https?:.*\/conda-forge\/?$/.test(name));
  const address = listed ?? `${server.replace(/\/$/, '')}/conda-forge`;
  // An environment records its channel, and every checkout can read that.
  const channel = withoutUrlCredentials(address).replace(/\/t\/[^/]+|\/$/g, '');

  const sources = await readAll('/etc/apt', /^(?:sources\.list(?:\.d\/.*\.(?:list|sources))?|.*mirrors.*)$/);
  const aptProxy = /^Acquire::https?::Proxy\s+"(http[^"]+)"/im.exec(await readAll('/etc/apt', /^apt\.conf/))?.[1];
  return {
    channel,
    certificates: await read(host.CONDA_SSL_VERIFY ?? conda.ssl_verify),
    hosts: [
      ...addressesIn(channel).map((one) => ({ ...one, proxy: conda.proxy_servers?.https })),
      ...addressesIn(sources.replace(/#.*/g, '')).map((one) => ({ ...one, proxy: aptProxy })),
    ],
  };
}

/** The distribution's list of installed packages, which no sandbox shows. */
export function dpkgStatus(): Promise<string> {
  return read('/var/lib/dpkg/status');
}

export async function installedPackages(): Promise<Set<string>> {
  return new Set((await dpkgStatus()).match(/(?<=^Package: ).*(?=\n(?:.+\n)*?Status: \w+ ok installed$)/gm));
}

function read(path = ''): Promise<string> {
  return readFile(path, 'utf8').catch(() => '');
}

async function readAll(folder: string, wanted: RegExp): Promise<string> {
  const paths = (await readdir(folder, { recursive: true }).catch(() => [])).filter((path) => wanted.test(path));
  return (await Promise.all(paths.map((path) => read(join(folder, path))))).join('\n');
}
