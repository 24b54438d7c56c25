import { statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { execa } from 'execa';
import { memoryOf, type ProcessInfo } from './proc-files.ts';

const MB = 1024 * 1024;
const POLL_MS = 250;
const MOST_PROCESSES = 2000;
/** What Goalkeeper keeps free for saving the work. */
const RESERVE = { memory: Math.min(500 * MB, totalmem() / 10), disk: 1024 * MB };
/** A command that has taken less than this is not why the machine is full. */
const BLAMELESS = 100 * MB;
/** A command that uses less than 3% of a processor is waiting, even if it polls. A tick is a hundredth of a second. */
const BUSY_TICKS_A_SECOND = 3;

export type Limit = 'time' | 'memory' | 'disk' | 'processes';

/** What one command may use. Without a figure, it may have all of the machine but a reserve. */
export interface ResourceLimits {
  memory?: number;
  disk?: number;
  processes?: number;
}

export interface Quota extends ResourceLimits {
  /** The folder that holds all that the command can write to. */
  folder: string;
  /** How long the command may wait without working. */
  idleSeconds?: number;
}

/**
 * Between two measurements, the kernel is asked to end a command before it ends Goalkeeper, and to refuse it tasks without end.
 * Both settings pass to all that the shell starts.
 */
export const KERNEL_LIMITS =
  '{ echo 1000 > /proc/self/oom_score_adj; [ "$(ulimit -Hu)" -le 16384 ] || ulimit -u 16384; } 2>&-';

export function stoppedNote(reason: string): string {
  return `[Stopped by Goalkeeper: ${reason}]`;
}

/** Calls `stop` once if a group of processes passes a limit. */
export function watchResources(
  group: { listMembers(): ProcessInfo[] },
  quota: Quota,
  stop: (limit: Limit, reason: string) => void,
): Disposable {
  const { folder, memory, disk, idleSeconds, processes = MOST_PROCESSES } = quota;
  const atStart = { time: Date.now(), memory: process.availableMemory(), disk: freeSpace(folder) };
  const isFilling = (resource: 'memory' | 'disk', free: number): boolean =>
    free < RESERVE[resource] && atStart[resource] - free > BLAMELESS;
  let lastWork = { time: atStart.time, ticks: 0 };
  let isMeasuring = false;
  let isOver = false;
  const end = (limit: Limit, reason: string): void => {
    if (!isOver) stop(limit, reason);
    isOver = true;
  };
  const timer = setInterval(() => {
    const members = group.listMembers();
    if (members.length > processes) return end('processes', `it had over ${processes} processes`);
    if (memory && members.reduce((sum, member) => sum + memoryOf(member), 0) > memory)
      return end('memory', `it used over ${Math.round(memory / MB)} MB of memory`);
    if (isFilling('memory', process.availableMemory())) return end('memory', "it was filling the machine's memory");
    if (isFilling('disk', freeSpace(folder))) return end('disk', 'it was filling the disk. Delete what it wrote');
    const ticks = members.reduce((sum, member) => sum + member.ticks, 0);
    // Outside Linux no member is listed. A member that leaves the group takes its ticks with it.
    if (!idleSeconds || members.length === 0 || Math.abs(ticks - lastWork.ticks) > idleSeconds * BUSY_TICKS_A_SECOND)
      lastWork = { time: Date.now(), ticks };
    else if (Date.now() - lastWork.time > idleSeconds * 1000)
      return end('time', `it only waited for ${idleSeconds} seconds`);
    // Other programs write to the disk too, so the command's own files are counted.
    if (!disk || isMeasuring) return;
    isMeasuring = true;
    void writtenSince(folder, atStart.time).then((bytes) => {
      isMeasuring = false;
      if (bytes > disk) end('disk', `it wrote over ${Math.round(disk / MB)} MB. Delete what it wrote`);
    });
  }, POLL_MS).unref();
  return {
    [Symbol.dispose]: () => {
      isOver = true;
      clearInterval(timer);
    },
  };
}

/** One system call can take all that is free between two measurements, and the work could then not be saved. */
export function isDiskFull(folder: string): boolean {
  return freeSpace(folder) < RESERVE.disk / 4;
}

function freeSpace(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  } catch {
    return Infinity;
  }
}

async function writtenSince(folder: string, time: number): Promise<number> {
  const { stdout } = await execa('find', [folder, '-type', 'f', '-newerct', `@${time / 1000}`, '-printf', '%k\n'], {
    reject: false,
  });
  return stdout.split('\n').reduce((sum, kilobytes) => sum + Number(kilobytes) * 1024, 0);
}
