import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { joinChain, lineOf, type ChainedCommand, splitChain, type Word } from '../../lib/text/shell.ts';
import { callOf, DEEPEST_SCRIPT, folderAfter, scriptsCalled } from './calls.ts';

const REWRITES = collect(({ commands }) => commands?.withTestNames);
const NAMING = collect(({ selection }) => selection?.namingArguments);

interface Named {
  text: string;
  /** The words that were added at the end, if nothing else changed. */
  added?: Word[];
}

interface Place {
  read: Project['read'];
  folder: string;
  depth: number;
}

/** A check, changed so that its runners name each test. What is not understood stays as it is. */
export async function withTestNames(command: string, read: Project['read']): Promise<string> {
  const named = await nameScript(command, { read, folder: '.', depth: 0 });
  return REWRITES.reduce((text, rewrite) => rewrite(text), named?.text ?? command);
}

/** `undefined` if nothing changes. */
async function nameScript(script: string, place: Place): Promise<Named | undefined> {
  const steps = (place.depth <= DEEPEST_SCRIPT && splitChain(script)) || [];
  const changes: (Named | undefined)[] = [];
  let folder: string | undefined = place.folder;
  for (const step of steps) {
    if (folder === undefined) break;
    changes.push(await nameStep(step, { ...place, folder }));
    folder = folderAfter(callOf(step), folder);
  }
  const first = changes.findIndex(Boolean);
  if (first < 0) return undefined;
  const endsInIt = first === steps.length - 1 && script.trimEnd().endsWith(steps[first]?.text ?? '');
  return {
    text: joinChain(steps.map((step, index) => ({ ...step, text: changes[index]?.text ?? step.text }))),
    added: endsInIt ? changes[first]?.added : undefined,
  };
}

async function nameStep(step: ChainedCommand, place: Place): Promise<Named | undefined> {
  const call = callOf(step);
  const adding = (added: Word[]): Named => ({ text: `${step.text} ${lineOf(added)}`, added });
  const own = NAMING.map((naming) => naming(call)).find(Boolean);
  if (own) return adding(own);

  const called = await scriptsCalled(call, place.read, place.folder);
  if (!called) return undefined;
  const inner = { ...place, depth: place.depth + 1 };
  const changes = await Promise.all(called.scripts.map(({ text }) => nameScript(text, inner)));
  const [only, ...others] = changes.filter((change) => change !== undefined);
  if (!only) return undefined;
  const passed = only.added && others.length === 0 ? called.passOn(changes.indexOf(only), only.added) : undefined;
  if (passed) return adding(passed);
  // Arguments reach only the end of a script, so each script is spelled out.
  const prefix = [...step.assignments, ...step.words.slice(0, -call.args.length - 1).map(({ text }) => text)];
  const commands = called.scripts.map(({ text, run }, index) =>
    [...prefix, run(changes[index]?.text ?? text)].join(' '),
  );
  // Without the parentheses, `set -e` would pass over a failure of any but the last.
  return { text: `(${commands.join(' && ')})` };
}
