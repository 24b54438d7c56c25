import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function sizeOf(path) {
  if (!statSync(path).isDirectory()) return statSync(path).size;
  const files = readdirSync(path, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
}

function residentKib(pid, alone) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
    if (alone) return own;
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean),
    );
    // Between fork and exec a child shows its parent's memory as its own.
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    const started = children.filter((child) => readFileSync(`/proc/${child}/cmdline`, 'utf8') !== command);
    return started.reduce((sum, child) => sum + residentKib(child), own);
  } catch {
    return 0;
  }
}

/** Samples the resident memory of a process and its descendants. The returned function stops, and gives the peak in MiB. */
export function watchMemory(pid, { alone } = {}) {
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, residentKib(pid, alone));
  }, 10);
  return () => {
    clearInterval(timer);
    return peak / 1024;
  };
}

/** Samples the processor time of a process and of the children that it has waited for. The returned function stops, and gives seconds. */
export function watchProcessor(pid) {
  let ticks = 0;
  const timer = setInterval(() => {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
      ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
    } catch {
      clearInterval(timer);
    }
  }, 10);
  return () => {
    clearInterval(timer);
    return ticks / 100;
  };
}

export function printTable(header, rows) {
  const cell = (value) =>
    typeof value === 'number'
      ? value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 2 : 0 })
      : (value ?? '');
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.map(cell).join(' | ')} |`);
  console.log();
}

/** Measures the action of the bundle in the folder `before`, if one is given, and then the present one. */
export async function withEachBundle(before, measure) {
  const results = [];
  if (before) {
    process.env.BUNDLE = resolve(before);
    results.push({ bundle: 'Before', ...(await measure()) });
    delete process.env.BUNDLE;
  }
  return [...results, { bundle: 'Now', ...(await measure()) }];
}
