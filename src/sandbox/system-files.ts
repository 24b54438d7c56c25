import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The user of GitHub's own runners. */
const RUNNER = { name: 'runner', id: 1001 };
/** It is kept with a checkout's shims, which no command can change. */
const HOSTS = '.hosts';

/**
 * Bubblewrap's arguments for running as a user who is not root and has a name, as databases and git require. Only the
 * number changes: the kernel still checks each file against Goalkeeper's own user, without any capability.
 */
export function ordinaryUser(ownFolder: string, home: string): string[] {
  const ownId = process.getuid?.() ?? 0;
  const isListed = entriesOf('/etc/passwd').some((entry) => idOf(entry) === ownId);
  if (ownId !== 0 && isListed) return [];
  const { name } = RUNNER;
  const id = ownId || RUNNER.id;
  const withEntry = (file: string, added: string): string[] => {
    const others = entriesOf(`/etc/${file}`).filter((entry) => idOf(entry) !== id && !entry.startsWith(`${name}:`));
    writeFileSync(join(ownFolder, file), [...others, added, ''].join('\n'));
    return mountOver(`/etc/${file}`, join(ownFolder, file));
  };
  return [
    ...['--uid', `${id}`, '--gid', `${id}`, '--setenv', 'USER', name],
    ...withEntry('passwd', `${name}:x:${id}:${id}::${home}:/bin/bash`),
    ...withEntry('group', `${name}:x:${id}:`),
  ];
}

/** Makes `names` lead to loopback in the sandboxes of one checkout, in place of those that were added before. */
export async function addHostNames(shims: string, names: readonly string[]): Promise<void> {
  const lines = [...entriesOf('/etc/hosts'), ...names.map((name) => `127.0.0.1 ${name}`), ''];
  await (names.length > 0 ? writeFile(join(shims, HOSTS), lines.join('\n')) : rm(join(shims, HOSTS), { force: true }));
}

/** Bubblewrap's arguments for the names that were added. */
export function hostsMount(shims: string): string[] {
  return existsSync(join(shims, HOSTS)) ? mountOver('/etc/hosts', join(shims, HOSTS)) : [];
}

function mountOver(path: string, copy: string): string[] {
  return existsSync(path) ? ['--ro-bind', copy, realpathSync(path)] : [];
}

function entriesOf(path: string): string[] {
  return existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
}

function idOf(entry: string): number {
  return Number(entry.split(':')[2]);
}
