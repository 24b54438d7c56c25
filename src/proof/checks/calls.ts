import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import type { Call, ScriptCall, Wrapped } from '../../ecosystems/selection-rules.ts';
import { isComputed, type ChainedCommand, type Word } from '../../lib/text/shell.ts';

const UNWRAPPERS = [unwrapEnv, ...collect(({ selection }) => selection?.unwrap)];
const SCRIPTS = collect(({ selection }) => selection?.scripts);

/** Scripts may call each other in a circle. */
export const DEEPEST_SCRIPT = 6;

/** The program that a step starts, and the words up to its arguments as a partial run has them. */
export function callOf({ words }: Pick<ChainedCommand, 'words'>): Call & { lead: Word[] } {
  const wrapped = UNWRAPPERS.map((unwrap) => unwrap(words)).find((found) => found?.rest.length);
  if (!wrapped) return { name: posix.basename(words[0]?.value ?? ''), args: words.slice(1), lead: words.slice(0, 1) };
  const call = callOf({ words: wrapped.rest });
  return { ...call, lead: [...wrapped.partial, ...call.lead] };
}

function unwrapEnv(words: readonly Word[]): Wrapped | undefined {
  if (!/^(?:env|cross-env)$/.test(words[0]?.value ?? '')) return undefined;
  const start = words.findIndex(({ value }, index) => index > 0 && !/^\w+=/.test(value));
  return start < 0 ? undefined : { partial: words.slice(0, start), rest: words.slice(start) };
}

export async function scriptsCalled(
  call: Call,
  read: Project['read'],
  folder: string,
): Promise<ScriptCall | undefined> {
  const found = await Promise.all(SCRIPTS.map((scripts) => scripts(call, (path) => read(posix.join(folder, path)))));
  return found.find(Boolean);
}

/** The folder that the next step runs in, or `undefined` if that is not known or is outside the project. */
export function folderAfter({ name, args }: Call, folder: string): string | undefined {
  if (/^(?:pushd|popd)$/.test(name)) return undefined;
  if (name !== 'cd') return folder;
  const [target] = args;
  if (!target || isComputed(target) || /^[/-]|[*?]/.test(target.value)) return undefined;
  const next = posix.join(folder, target.value, '.').replace(/\/$/, '');
  return next.startsWith('..') ? undefined : next;
}
