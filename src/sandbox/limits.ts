import { readFileSync, statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { execa } from 'execa';
import { processesOf } from './services/processes.ts';

const MB = 1024 * 1024;
const POLL_MS = 250;
const MOST_PROCESSES = 2000;
/** What Goalkeeper keeps free for saving the work. */
const RESERVE = { memory: Math.min(500 * MB, totalmem() / 10), disk: 1024 * MB };
/** A command that has taken less than this is not why the machine is full. */
const BLAMELESS = 100 * MB;

/** What one command may use. Without a figure, it may have all of the machine but a reserve. */
export interface ResourceLimits {
  memory?: number;
  disk?: number;
  processes?: number;
}

export interface Watched {
  limits: ResourceLimits;
  /** It holds all that the command can write to. */
  folder: string;
}

/**
 * Between two looks, the kernel is asked to end a command before it ends Goalkeeper, and to refuse it tasks without end.
 * Both settings pass to all that the shell starts.
 */
export const KERNEL_LIMITS =
  '{ echo 1000 > /proc/self/oom_score_adj; [ "$(ulimit -Hu)" -le 16384 ] || ulimit -u 16384; } 2>&-';

/** Calls `stop` once, with what was used up, if a process group passes a limit. */
export function watchResources(group: number, { limits, folder }: Watched, stop: (what: string) => void): Disposable {
  const started = { at: Date.now(), memory: process.availableMemory(), disk: freeSpace(folder) };
  let isMeasuring = false;
  let isOver = false;
  const end = (what: string): void => {
    if (!isOver) stop(what);
    isOver = true;
  };
  const timer = setInterval(() => {
    const processes = processesOf(group);
    const most = limits.processes ?? MOST_PROCESSES;
    if (processes.length > most) return end(`it had over ${most} processes`);
    if (limits.memory && processes.reduce((sum, { pid }) => sum + memoryOf(pid), 0) > limits.memory)
      return end(`it used over ${Math.round(limits.memory / MB)} MB of memory`);
    const [memory, disk] = [process.availableMemory(), freeSpace(folder)];
    if (memory < RESERVE.memory && started.memory - memory > BLAMELESS)
      return end("it was filling the machine's memory");
    if (disk < RESERVE.disk && started.disk - disk > BLAMELESS)
      return end('it was filling the disk. Delete what it wrote');
    // Other programs write to the disk too, so the command's own files are counted.
    if (!limits.disk || isMeasuring) return;
    const { disk: largest } = limits;
    isMeasuring = true;
    void writtenSince(folder, started.at).then((bytes) => {
      isMeasuring = false;
      if (bytes > largest) end(`it wrote over ${Math.round(largest / MB)} MB. Delete what it wrote`);
    });
  }, POLL_MS).unref();
  return {
    [Symbol.dispose]: () => {
      isOver = true;
      clearInterval(timer);
    },
  };
}

/** One call can take all that is free between two looks, and the work could then not be saved. */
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

/** Without the files that it has mapped, which the system can take back. */
function memoryOf(pid: number): number {
  try {
    const sizes = readFileSync(`/proc/${pid}/status`, 'utf8').matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
    return [...sizes].reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * 1024, 0);
  } catch {
    return 0;
  }
}

async function writtenSince(folder: string, time: number): Promise<number> {
  const { stdout } = await execa('find', [folder, '-type', 'f', '-newerct', `@${time / 1000}`, '-printf', '%k\n'], {
    reject: false,
  });
  return stdout.split('\n').reduce((sum, kilobytes) => sum + Number(kilobytes) * 1024, 0);
}
