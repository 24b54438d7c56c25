import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  name: string;
  /** The processor time that it has used. */
  ticks: number;
}

const TCP_LISTEN = '0A';
const UNIX_LISTEN = '00010000';

/** The living members of a process group, or one process, and their descendants. Only Linux tells, so elsewhere there are none. */
export function processesOf(group: number): ProcessInfo[] {
  const all = orNothing(() => readdirSync('/proc'))
    .filter(Number)
    .flatMap((pid) => orNothing(() => [readStat(pid)]))
    .filter(({ state }) => state !== 'Z');
  const found = all.filter((entry) => entry.group === group || entry.pid === group);
  const others = all.filter((entry) => entry.group !== group);
  const children = Map.groupBy(others, ({ parent }) => parent);
  // The loop also visits what it adds.
  for (const { pid } of found) found.push(...(children.get(pid) ?? []));
  return found;
}

export function isAlive(pid: number): boolean {
  return orNothing(() => [readStat(`${pid}`)]).some(({ state }) => state !== 'Z');
}

/** Whether the process has a TCP or Unix socket that accepts connections. */
export function isListening({ pid }: ProcessInfo): boolean {
  const held = orNothing(() => readdirSync(`/proc/${pid}/fd`))
    .flatMap((fd) => orNothing(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]))
    .flatMap((target) => /^socket:\[(\d+)\]$/.exec(target)?.[1] ?? []);
  if (held.length === 0) return false;
  const rows = (table: string): string[][] =>
    orNothing(() => readFileSync(`/proc/${pid}/net/${table}`, 'utf8').split('\n')).map((row) => row.trim().split(/ +/));
  const listening = [
    ...[...rows('tcp'), ...rows('tcp6')].filter((row) => row[3] === TCP_LISTEN).map((row) => row[9]),
    ...rows('unix').flatMap((row) => (row[3] === UNIX_LISTEN ? row[6] : [])),
  ];
  return held.some((inode) => listening.includes(inode));
}

function readStat(pid: string): ProcessInfo & { state?: string; parent: number; group: number } {
  const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? [];
  const fields = rest.split(' ');
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  return { pid: Number(pid), name, state: fields[0], parent: Number(fields[1]), group: Number(fields[2]), ticks };
}

/** A process may end at any moment, and its files go with it. */
function orNothing<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}
