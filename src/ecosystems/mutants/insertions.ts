import type { ThrowingRules } from './language.ts';
import { STATEMENT_LIST } from './outline.ts';
import { is, type Node, parts } from './tree.ts';

export interface Insertion {
  offset: number;
  text: string;
}

/** What makes a statement throw before it runs, or a function as soon as it is called. */
export function insertionsFor(node: Node, rules: ThrowingRules, message: string, source: string): Insertion[] {
  const statement = rules.statement(message);
  const before = (next: Node): Insertion[] => [
    { offset: next.start, text: statement + (rules.separator?.(next, source) ?? ' ') },
  ];
  const after = (last: Node): Insertion[] => [
    { offset: last.end, text: `${last.text.endsWith(';') ? '' : ';'} ${statement}` },
  ];
  const wrap = ({ start, end }: Node, [open, close]: [string, string]): Insertion[] => [
    { offset: start, text: open },
    { offset: end, text: close },
  ];

  if (!rules.isFunction(node)) {
    if (rules.staysFirst?.(node)) return after(node);
    return is(node.parent, STATEMENT_LIST) ? before(node) : wrap(node, [`{ ${statement} `, ' }']);
  }
  const body = node.children.at(-1);
  if (!body) return [];
  if (!is(body, STATEMENT_LIST)) {
    const hasExpression = is(node, /^(Arrow|Lambda|Closure)/);
    return hasExpression && rules.around ? wrap(body, rules.around(message)) : [];
  }
  const statements = parts(body).filter((part) => !is(part, /^InnerAttribute$/));
  const first = statements.find((part) => !rules.staysFirst?.(part));
  if (first) return before(first);
  const last = statements.at(-1);
  return last ? after(last) : [{ offset: body.end - 1, text: statement }];
}

export function insert(source: string, insertions: readonly Insertion[]): string {
  const sorted = insertions.toSorted((a, b) => a.offset - b.offset);
  const pieces = sorted.map(({ offset, text }, index) => source.slice(sorted[index - 1]?.offset ?? 0, offset) + text);
  return pieces.join('') + source.slice(sorted.at(-1)?.offset ?? 0);
}
