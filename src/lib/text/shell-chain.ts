import { parse, type SyntaxNode } from 'unbash';
import { quote } from './quote.ts';

export interface Word {
  /** As written. */
  text: string;
  /** Without quotes. */
  value: string;
}

/** One command of a chain. */
export interface Step {
  /** What joins it to the step before. */
  separator: ' && ' | '\n';
  /** As written. */
  text: string;
  assignments: string[];
  /** Empty for anything but a plain command, such as a pipeline, a loop or a redirection. */
  words: Word[];
}

/** The commands that a script runs one after another, or `undefined` if it does not parse or has `||` or `&`. */
export function stepsOf(script: string): Step[] | undefined {
  const { commands, errors } = parse(script);
  if (errors?.length || script.includes('<<')) return undefined;
  const steps: Step[] = [];
  for (const { command, background } of commands) {
    if (background || (command.type === 'AndOr' && command.operators.includes('||'))) return undefined;
    const nodes = command.type === 'AndOr' ? command.commands : [command];
    steps.push(...nodes.map((node, index) => stepOf(node, script, index === 0 ? '\n' : ' && ')));
  }
  return steps;
}

function stepOf(node: SyntaxNode, script: string, separator: Step['separator']): Step {
  const text = script.slice(node.pos, node.end);
  if (node.type !== 'Command' || node.redirects.length > 0) return { separator, text, assignments: [], words: [] };
  return {
    separator,
    text,
    assignments: node.prefix.flatMap((word) => (word.type === 'Assignment' ? [word.text] : [])),
    words: [...(node.name ? [node.name] : []), ...node.args].map((word) => ({
      text: word.text,
      value: word.type === 'Word' ? word.value : word.text,
    })),
  };
}

export function joinSteps(steps: readonly Pick<Step, 'separator' | 'text'>[]): string {
  return steps.map(({ separator, text }, index) => (index === 0 ? text : separator + text)).join('');
}

/** Words in which nothing is expanded. */
export function literal(...values: string[]): Word[] {
  return values.map((value) => ({ text: quote(value), value }));
}

export function lineOf(words: readonly Word[]): string {
  return words.map(({ text }) => text).join(' ');
}

/** Only the shell knows what the word stands for. */
export function isComputed({ text }: Word): boolean {
  return /[$`]|^~/.test(text.replace(/^([\w=-]*)'[^']*'$/, '$1'));
}
