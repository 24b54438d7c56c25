import { basename } from 'node:path';
import { isOtherCode } from '../ecosystems/convention-rules.ts';
import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import type { Project } from '../ecosystems/project.ts';
import { type Address, addressesIn } from '../lib/net/hosts.ts';
import { readMirrorFile } from './home.ts';
import type { Environment } from './variables.ts';

const PROXY = /^\s*(?:https-)?proxy\s*[=:]\s*["']?([^\s"']+:\d+)/m;
const NO_PROXY = /^\s*noproxy\s*=(.*)/m;
/** A proxy leads to every host, and an XML file names its schema by a web address. */
const NO_MIRROR = /^\s*(?:https-|no)?proxy\s*[=:].*|<\w+\s[^>]*>/gm;

/** Where one ecosystem's packages come from on this machine. */
export interface Registries {
  ecosystem: Ecosystem;
  /** The public ones, and the machine's mirrors. */
  addresses: Required<Address>[];
  /** The proxy that the machine's settings give its package manager, as the usual variables. */
  proxy: Environment;
}

export function machineRegistries(host: Environment): Promise<Registries[]> {
  return Promise.all(
    ECOSYSTEMS.map(async (ecosystem) => {
      const { registries, mirrors = [], settings } = ecosystem.environment ?? {};
      const all = [...mirrors, ...(registries?.systemFiles ?? [])];
      const files = (await Promise.all(all.map((mirror) => readMirrorFile(mirror, host, [])))).join('\n');
      const variables = Object.keys(host).flatMap((name) => (settings?.test(name) && host[name]) || []);
      const own = (registries?.hosts ?? []).map((name) => ({ host: name, port: 443 }));
      return {
        ecosystem,
        addresses: [...own, ...addressesIn([files.replace(NO_MIRROR, ' '), ...variables].join('\n'))],
        proxy: { all_proxy: PROXY.exec(files)?.[1], no_proxy: NO_PROXY.exec(files)?.[1] },
      };
    }),
  );
}

export function usesEcosystem({ files }: Project, { conventions, files: kinds }: Ecosystem): boolean {
  const isOwn = (path: string): boolean =>
    conventions?.manifest?.test(basename(path)) || (kinds?.extensions ?? []).some((ending) => path.endsWith(ending));
  return files.some((path) => isOwn(path) && !isOtherCode(path));
}

/** The registries that a project's own settings name, and the servers of its submodules. */
export async function projectSources(project: Project, origin: string): Promise<Required<Address>[]> {
  const named: string[] = [];
  for (const { environment } of ECOSYSTEMS)
    for (const [path, setting] of Object.entries(environment?.registries?.namedIn ?? {}))
      named.push(...((await project.read(path)).match(setting) ?? []));
  // Commands have no SSH key, so any other address is fetched from the origin's web server or not at all.
  for (const [, url = ''] of (await project.read('.gitmodules')).matchAll(/^\s*url\s*=\s*(\S+)/gm))
    named.push(/^https?:/i.test(url) ? url : origin.replace(/^(?:ssh:\/\/)?\w+@([\w.-]+).*/, 'https://$1'));
  return addressesIn(named.join('\n'));
}
