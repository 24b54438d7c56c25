import { posix } from 'node:path';
import { type CiRules, installs } from '../ci-rules.ts';
import type { Project, Script } from '../project.ts';
import { commands } from './makefile.ts';

export const ci: CiRules = {
  actions: { 'extractions/setup-just': installs('just', 'just-version'), 'arduino/setup-task': installs('task') },
  roles: [[/^make(?: -j ?\S*| all)*$/, 'build']],
  programs: { just: 'just' },
  scripts,
};

async function scripts([program, ...args]: readonly string[], folder: string, project: Project): Promise<Script[]> {
  if (program !== 'make') return [];
  const where = posix.join(folder, args.includes('-C') ? (args[args.indexOf('-C') + 1] ?? '.') : '.');
  const targets = args.filter((arg, index) => !/^-|=/.test(arg) && args[index - 1] !== '-C');
  const found = (await commands.scriptRunner?.scripts(targets, project, (path) => posix.join(where, path))) ?? [];
  // Make's own marks: `$$` is the shell's `$`, and a leading `-` ignores a failure.
  return found.map((script) => ({
    ...script,
    text: script.text.replaceAll('$$', '$').replace(/^\t-/gm, ''),
    folder: where,
  }));
}
