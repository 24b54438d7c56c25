import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { joinChain, lineOf, type Word } from '../../lib/text/shell.ts';
import { expandScript, type ScriptCommand } from './calls.ts';

const REWRITES = collect(({ commands }) => commands?.withTestNames);
const NAMING = collect(({ selection }) => selection?.namingArguments);

interface Named {
  text: string;
  /** The words that were added at the end, if nothing else changed. */
  added?: Word[];
}

/** A check, changed so that its runners name each test. What is not understood stays as it is. */
export async function withTestNames(command: string, read: Project['read']): Promise<string> {
  const named = nameScript(command, await expandScript(command, read));
  return REWRITES.reduce((text, rewrite) => rewrite(text), named?.text ?? command);
}

/** `undefined` if nothing changes. */
function nameScript(script: string, commands: readonly ScriptCommand[] = []): Named | undefined {
  const changes = commands.map(nameCommand);
  const first = changes.findIndex(Boolean);
  if (first < 0) return undefined;
  const endsInIt = first === commands.length - 1 && script.trimEnd().endsWith(commands[first]?.text ?? '');
  return {
    text: joinChain(commands.map((command, index) => ({ ...command, text: changes[index]?.text ?? command.text }))),
    added: endsInIt ? changes[first]?.added : undefined,
  };
}

function nameCommand(command: ScriptCommand): Named | undefined {
  const { call, called, folder } = command;
  if (folder === undefined) return undefined;
  const adding = (added: Word[]): Named => ({ text: `${command.text} ${lineOf(added)}`, added });
  const own = NAMING.map((naming) => naming(call)).find(Boolean);
  if (own) return adding(own);

  if (!called) return undefined;

  const changes = called.scripts.map(({ text }, index) => nameScript(text, called.bodies[index]));
  const [only, ...others] = changes.filter((change) => change !== undefined);
  if (!only) return undefined;
  const passed = only.added && others.length === 0 ? called.passOn(changes.indexOf(only), only.added) : undefined;
  if (passed) return adding(passed);
  // Arguments reach only the end of a script, so each script is spelled out.
  const prefix = [...command.assignments, ...command.words.slice(0, -call.args.length - 1).map(({ text }) => text)];
  const commands = called.scripts.map(({ text, run }, index) =>
    [...prefix, run(changes[index]?.text ?? text)].join(' '),
  );
  // Without the parentheses, `set -e` would pass over a failure of any but the last.
  return { text: `(${commands.join(' && ')})` };
}
