import { BlockList, isIP } from 'node:net';

/** `local` is the machine itself, its link and a cloud's metadata service. */
export type Zone = 'public' | 'private' | 'local';

const LOCAL = rangesOf([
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
const PRIVATE = rangesOf([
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
  if (hosts.some((host) => isIn(LOCAL, host) || /(?:^|\.)localhost$/.test(host))) return 'local';
  return hosts.some((host) => isIn(PRIVATE, host)) ? 'private' : 'public';
}

function isIn(ranges: BlockList, host: string): boolean {
  return isIP(host) !== 0 && ranges.check(host, familyOf(host));
}

function rangesOf(subnets: readonly string[]): BlockList {
  const ranges = new BlockList();
  for (const subnet of subnets) {
    const [start = '', bits] = subnet.split('/');
    ranges.addSubnet(start, Number(bits), familyOf(start));
  }
  return ranges;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}
