import { domainToASCII } from 'node:url';

export interface Address {
  /** In lower case and ASCII, without brackets or a final dot. */
  host: string;
  port?: number;
}

/** Reads `host`, `host:port` or a URL that has no path. A name may start with `*.`, for all names below it. */
export function readAddress(text: string): Address | undefined {
  const form = /^(?:https?:\/\/)?(?:\[([\da-f:.]+)\]|(\*\.)?([^\s/:@*?#\\[\]%]+?)\.?)(?::(\d{1,5}))?\/?$/i;
  const [, numeric, wildcard = '', name = '', port] = form.exec(text.slice(0, 300)) ?? [];
  const host = numeric?.toLowerCase() ?? domainToASCII(name);
  if (text.length > 300 || !/^[\w.:-]+$/.test(host) || Number(port) > 65_535 || port === '0') return undefined;
  return { host: wildcard + host, port: port ? Number(port) : undefined };
}

export function addressOf({ hostname, port, protocol }: URL): Required<Address> {
  return { host: hostname.replace(/^\[|\]$|\.$/g, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

/** As it would be written in a list. The web's own ports go without saying. */
export function writeAddress({ host, port }: Address): string {
  const name = host.includes(':') ? `[${host}]` : host;
  return port === undefined || port === 80 || port === 443 ? name : `${name}:${port}`;
}

export function matches(pattern: Address, { host, port }: Address): boolean {
  const isSameName = pattern.host.startsWith('*.') ? host.endsWith(pattern.host.slice(1)) : host === pattern.host;
  return isSameName && (pattern.port ?? port) === port;
}

export const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** In a list of hosts, it stands for all that the repository's own recipe needs. */
export const SETUP_HOSTS = 'setup';

/** The line of `goal.yml` that lists these entries. */
export function networkLine(entries: Iterable<string>): string {
  const written = [...new Set(entries)].map((entry) => (/^[\w.-]+$/.test(entry) ? entry : `'${entry}'`));
  return `network: [${written.join(', ')}]`;
}

/** The hosts of the web addresses in a text. */
export function addressesIn(text: string): Required<Address>[] {
  const urls = (text.match(/https?:\/\/[^\s,|"'<>]+/gi) ?? []).flatMap((url) => URL.parse(url) ?? []);
  return urls.map(addressOf).filter(({ host }) => /^[\w.:-]+$/.test(host));
}
