import { parse } from 'unbash';
import { quote, simpleCommands } from '../../lib/text/shell.ts';
import type { Variables } from './steps.ts';
import { WORKSPACE } from './workflows.ts';

/** A part of a step's script that can run by itself. */
export interface Statement {
  /** The earlier lines that set the folder and variables, and then the statement. */
  lines: string[];
  isBackground: boolean;
}

const SETS_STATE = /^(?:cd|pushd|popd|export|unset|source|\.|set|shopt|ulimit)(?: |$)/;
/** Statements that use these depend on each other in ways that only one shell keeps. */
const ENTANGLES = /(?<!<)<<(?!<)|\$[?!]|\b(?:trap|exit 0|eval|set \+e)\b/;
const APT = /^(?:sudo (?:-\S+ )*)?(?:\w+=\S* )*apt(?:-get)? /;

/** Splits a script, so that an install, a suite and an upload in one step are each judged by what they do. */
export function statementsOf(script: string): Statement[] {
  const whole = [{ lines: [script.trim()], isBackground: false }];
  const tree = parse(script);
  if (tree.errors?.length || ENTANGLES.test(script)) return whole;
  const context: string[] = [];
  const statements: Statement[] = [];
  for (const { command, background = false } of tree.commands) {
    // `test -f x && y` is a condition: failing it does not fail the script.
    const isChain =
      command.type === 'AndOr' &&
      !background &&
      command.operators.every((operator) => operator === '&&') &&
      !/^(?:\[|test )/.test(script.slice(command.pos));
    for (const node of isChain ? command.commands : [command]) {
      const text = script
        .slice(node.pos, node.end)
        .replace(/ (?:\s*\\\n)+\s*/g, ' ')
        .trim();
      const setsState = node.type === 'Command' && (!node.name || SETS_STATE.test(text));
      if (!['Command', 'Pipeline', 'AndOr'].includes(node.type) || (setsState && /\$\(|`/.test(text))) return whole;
      if (/^(?:set -[euxvo]|true$)/.test(text)) continue;
      if (setsState) context.push(text);
      else statements.push({ lines: [...context, text], isBackground: background });
    }
  }
  return statements;
}

/** Takes the calls of apt out of a script, since its packages are provided without root. */
export function withoutApt(script: string): { script: string; packages: string[] } {
  const calls = simpleCommands(script)?.filter(({ words }) => APT.test(`${words.join(' ')} `)) ?? [];
  const named = calls.flatMap(({ words }) =>
    words.includes('install') ? words.slice(words.indexOf('install') + 1) : [],
  );
  return {
    script: calls.reduce((rest, { text }) => rest.replace(text, 'true'), script),
    packages: named.flatMap((word) => /^[a-z][a-z\d+.-]+(?==|$)/.exec(word)?.[0] ?? []),
  };
}

/**
 * A statement as a person would type it at the repository's root, given the variables that every command has. An empty
 * value stands for a secret. The settings may supply that, unless it `staysEmpty`.
 */
export function renderCommand(
  { lines, env }: { lines: string[]; env: Variables },
  shared: Variables,
  staysEmpty = false,
): string {
  const assignments = Object.entries(env).flatMap(([name, value]) => {
    if (value === '' && staysEmpty) return `${name}=`;
    if (shared[name] === value) return [];
    return `${name}=${value === '' ? `"\${${name}-}"` : quoteValue(value)}`;
  });
  if (assignments.length === 0) return joinLines(lines);
  const [first = ''] = lines;
  // An assignment before a command is not seen by that command's own arguments.
  const fitsBefore = lines.length === 1 && /^[\w./][^$;&|\n]*$/.test(first);
  return fitsBefore ? `${assignments.join(' ')} ${first}` : joinLines([`export ${assignments.join(' ')}`, ...lines]);
}

/** Lines as one command, on one line where that means the same. */
export function joinLines(lines: readonly string[]): string {
  const isSimple = (text: string): boolean => !/\n|\|\||&&|;|#/.test(text);
  return lines.join(lines.every(isSimple) ? ' && ' : '\n');
}

/** Text as one shell word. Only the path of the checkout is still expanded. */
export function quoteValue(value: string): string {
  const parts = value.split(WORKSPACE).map((part) => part && quote(part));
  return parts.join(`"${WORKSPACE}"`) || "''";
}
