import { parse } from 'unbash';
import { quote } from '../../lib/text/shell.ts';
import { WORKSPACE } from './workflows.ts';

export interface Statement {
  text: string;
  isBackground: boolean;
}

/** The top-level commands of a script, with `a && b` as two. A script that cannot be split safely is one statement. */
export function statementsOf(script: string): Statement[] {
  const tree = parse(script);
  // The body of a here-document lies outside its command's span.
  if (tree.errors?.length || /(?<!<)<<(?!<)/.test(script)) return [{ text: script.trim(), isBackground: false }];
  return tree.commands.flatMap(({ command, background, pos, end }): Statement[] => {
    const text = (node: { pos: number; end: number }): string =>
      script
        .slice(node.pos, node.end)
        .replace(/ (?:\s*\\\n)+\s*/g, ' ')
        .trim();
    if (background) return [{ text: text(command), isBackground: true }];
    // `test -f x && y` is a condition: failing it does not fail the script.
    const isChain =
      command.type === 'AndOr' &&
      command.operators.every((operator) => operator === '&&') &&
      !/^(?:\[|test )/.test(text(command));
    return (isChain ? command.commands : [{ pos, end }]).map((node) => ({ text: text(node), isBackground: false }));
  });
}

/** Statements as one command, on one line where that means the same. */
export function joinStatements(texts: readonly string[]): string {
  const isSimple = (text: string): boolean => !/\n|\|\||&&|;|#/.test(text);
  return texts.join(texts.every(isSimple) ? ' && ' : '\n');
}

/** Text as one shell word. Only the path of the checkout is still expanded. */
export function quoteValue(value: string): string {
  const parts = value.split(WORKSPACE).map((part) => part && quote(part));
  return parts.join(`"${WORKSPACE}"`) || "''";
}
