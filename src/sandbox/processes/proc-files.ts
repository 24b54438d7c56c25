import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  name: string;
  parent: number;
  group: number;
  /** Processor time, with that of its children that have ended. */
  ticks: number;
}

const TCP_LISTEN = '0A';
const UNIX_LISTEN = '00010000';
/** Not every kernel is built to list a process's children. */
const LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);

/** A process and its descendants. In a PID namespace no orphan leaves that tree, so no other process has to be read. */
export function listDescendants(root: number): ProcessInfo[] {
  if (!LISTS_CHILDREN) return listGroup(root);
  const pids = [`${root}`];
  // The loop also visits what it adds.
  for (const pid of pids)
    for (const thread of orNothing(() => readdirSync(`/proc/${pid}/task`)))
      pids.push(...orNothing(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? []));
  return pids.flatMap(readIfAlive);
}

/** The members of a process group and their descendants, found by reading every process of the machine. */
export function listGroup(group: number): ProcessInfo[] {
  const all = orNothing(() => readdirSync('/proc'))
    .filter(Number)
    .flatMap(readIfAlive);
  const found = all.filter((entry) => entry.group === group);
  const others = all.filter((entry) => entry.group !== group);
  const children = Map.groupBy(others, ({ parent }) => parent);
  for (const { pid } of found) found.push(...(children.get(pid) ?? []));
  return found;
}

export function isAlive(pid: number): boolean {
  return readIfAlive(`${pid}`).length > 0;
}

/** Whether the process has a TCP socket, or with `orUnix` a Unix one, that accepts connections. */
export function isListening({ pid }: ProcessInfo, orUnix: boolean): boolean {
  const held = orNothing(() => readdirSync(`/proc/${pid}/fd`))
    .flatMap((fd) => orNothing(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]))
    .flatMap((target) => /^socket:\[(\d+)\]$/.exec(target)?.[1] ?? []);
  if (held.length === 0) return false;
  const rows = (table: string): string[][] =>
    orNothing(() => readFileSync(`/proc/${pid}/net/${table}`, 'utf8').split('\n')).map((row) => row.trim().split(/ +/));
  const listening = [
    ...[...rows('tcp'), ...rows('tcp6')].filter((row) => row[3] === TCP_LISTEN).map((row) => row[9]),
    ...rows('unix').flatMap((row) => (orUnix && row[3] === UNIX_LISTEN ? row[6] : [])),
  ];
  return held.some((inode) => listening.includes(inode));
}

/** In bytes, without the files that the process has mapped, which the system can take back. */
export function memoryOf({ pid }: ProcessInfo): number {
  const sizes = /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm;
  const matches = orNothing(() => [...readFileSync(`/proc/${pid}/status`, 'utf8').matchAll(sizes)]);
  return matches.reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * 1024, 0);
}

function readIfAlive(pid: string): ProcessInfo[] {
  return orNothing(() => {
    const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? [];
    const [state, parent, group, ...fields] = rest.split(' ');
    const ticks = fields.slice(8, 12).reduce((sum, field) => sum + Number(field), 0);
    return state === 'Z' ? [] : [{ pid: Number(pid), name, parent: Number(parent), group: Number(group), ticks }];
  });
}

/** A process may end at any moment, and its files go with it. */
function orNothing<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}
