import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import type { Call, ScriptCall, Wrapped } from '../../ecosystems/selection-rules.ts';
import { type ChainedCommand, isComputed, splitChain, type Word } from '../../lib/text/shell.ts';

const UNWRAPPERS = [unwrapEnv, ...collect(({ selection }) => selection?.unwrap)];
const SCRIPTS = collect(({ selection }) => selection?.scripts);

/** Scripts may call each other in a circle. */
const DEEPEST_SCRIPT = 6;

/** A command of a script, with the package scripts that it calls. */
export interface ScriptCommand extends ChainedCommand {
  /** `lead` is the words up to the program's arguments, as a partial run has them. */
  call: Call & { lead: Word[] };
  /** The working folder once the command has run. `undefined` if that is not known, or is outside the project. */
  folder: string | undefined;
  called?: ScriptCall & { bodies: (ScriptCommand[] | undefined)[] };
}

/** A script's commands, with those of the package scripts that they call. `undefined` if it is no plain chain. */
export async function expandScript(
  script: string,
  read: Project['read'],
  start = '.',
  depth = 0,
): Promise<ScriptCommand[] | undefined> {
  const chain = depth <= DEEPEST_SCRIPT ? splitChain(script) : undefined;
  if (!chain) return undefined;
  const commands: ScriptCommand[] = [];
  let folder: string | undefined = start;
  for (const command of chain) {
    const call = callOf(command.words);
    folder &&= folderAfter(call, folder);
    const called: ScriptCommand['called'] = folder ? await expandCall(call, read, folder, depth) : undefined;
    commands.push({ ...command, call, folder, called });
  }
  return commands;
}

async function expandCall(
  call: Call,
  read: Project['read'],
  folder: string,
  depth: number,
): Promise<ScriptCommand['called']> {
  const found = await Promise.all(SCRIPTS.map((scripts) => scripts(call, (path) => read(posix.join(folder, path)))));
  const called = found.find(Boolean);
  if (!called) return undefined;
  const bodies = await Promise.all(called.scripts.map(({ text }) => expandScript(text, read, folder, depth + 1)));
  return { ...called, bodies };
}

function callOf(words: readonly Word[]): ScriptCommand['call'] {
  const wrapped = UNWRAPPERS.map((unwrap) => unwrap(words)).find((found) => found?.rest.length);
  if (!wrapped) return { name: posix.basename(words[0]?.value ?? ''), args: words.slice(1), lead: words.slice(0, 1) };
  const call = callOf(wrapped.rest);
  return { ...call, lead: [...wrapped.partial, ...call.lead] };
}

function unwrapEnv(words: readonly Word[]): Wrapped | undefined {
  if (!/^(?:env|cross-env)$/.test(words[0]?.value ?? '')) return undefined;
  const start = words.findIndex(({ value }, index) => index > 0 && !/^\w+=/.test(value));
  return start < 0 ? undefined : { partial: words.slice(0, start), rest: words.slice(start) };
}

function folderAfter({ name, args }: Call, folder: string): string | undefined {
  if (/^(?:pushd|popd)$/.test(name)) return undefined;
  if (name !== 'cd') return folder;
  const [target] = args;
  if (!target || isComputed(target) || /^[/-]|[*?]/.test(target.value)) return undefined;
  const next = posix.join(folder, target.value, '.').replace(/\/$/, '');
  return next.startsWith('..') ? undefined : next;
}
