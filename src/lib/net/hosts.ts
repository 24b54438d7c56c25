import { BlockList, isIP } from 'node:net';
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

/** `local` is the machine itself, its link and a cloud's metadata service. */
export type Zone = 'public' | 'private' | 'local';

const isInLocal = rangesOf([
  '0.0.0.0/8',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '::/96',
  'fe80::/10',
  // The metadata services that are not link-local: Alibaba's, Azure's, Oracle's, and Amazon's and Google's over IPv6.
  '100.100.100.200/32',
  '168.63.129.16/32',
  '192.0.0.192/32',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
]);
const isInPrivate = rangesOf([
  '10.0.0.0/8',
  '100.64.0.0/10',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
  'fc00::/7',
  'fec0::/10',
  'ff00::/8',
]);

/** The innermost zone of these hosts. A name is public until it has been looked up, unless it can only mean this machine. */
export function zoneOf(...hosts: string[]): Zone {
  if (hosts.some((host) => isInLocal(host) || /(?:^|\.)localhost$/.test(host))) return 'local';
  return hosts.some(isInPrivate) ? 'private' : 'public';
}

/** The list is made at its first use, since that would slow down every start. */
function rangesOf(subnets: readonly string[]): (host: string) => boolean {
  const make = (): BlockList => {
    const ranges = new BlockList();
    for (const [start = '', bits] of subnets.map((subnet) => subnet.split('/')))
      ranges.addSubnet(start, Number(bits), familyOf(start));
    return ranges;
  };
  let made: BlockList | undefined;
  return (host) => isIP(host) !== 0 && (made ??= make()).check(host, familyOf(host));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}
