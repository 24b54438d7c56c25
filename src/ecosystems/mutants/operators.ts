import { agreesAtBoundary, drivesLoop } from './exclusions.ts';
import type { Edit, Language } from './language.ts';
import {
  BINARY,
  BOOLEAN,
  calledName,
  isCondition,
  isInLoopHeader,
  isNegation,
  isSequence,
  LOGICAL,
  operand,
  operatorOf,
  PARENTHESES,
} from './syntax.ts';
import { ancestor, is, type Node, sibling } from './tree.ts';

const table = (pairs: Record<string, string>): ReadonlyMap<string, string> => new Map(Object.entries(pairs));

const OPPOSITES = table({
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
});
const WORD_OPPOSITES = table({ is: 'is not', 'is not': 'is', in: 'not in', 'not in': 'in' });
const BOUNDARIES = table({ '<': '<=', '<=': '<', '>': '>=', '>=': '>' });
// `*` does not become `/`, which would crash on a zero.
const OTHERS = table({
  '+': '-',
  '-': '+',
  '*': '+',
  '/': '*',
  '//': '*',
  '%': '*',
  '**': '*',
  '<<': '>>',
  '>>': '<<',
  '>>>': '<<',
  '&': '|',
  '|': '&',
  '^': '|',
  '&&': '||',
  '||': '&&',
  and: 'or',
  or: 'and',
  '??': '&&',
  '+=': '-=',
  '-=': '+=',
  '*=': '+=',
  '/=': '*=',
  '|=': '&=',
  '&=': '|=',
  '++': '--',
  '--': '++',
});

/** The operator of a binary expression, as one node even if it is two words. */
function operatorToken(node: Node): Node | undefined {
  const first = node.children[1];
  const last = node.children.at(-2);
  if (!first || !last || !is(node, BINARY)) return undefined;
  return { ...first, end: last.end, text: node.text.slice(first.start - node.start, last.end - node.start) };
}

export function flippedConditions(node: Node, { not }: Language): Edit[] {
  const operator = operatorOf(node);
  const token = operatorToken(node);
  const opposite = OPPOSITES.get(operator) ?? (not ? WORD_OPPOSITES.get(operator) : undefined);
  if (token && opposite) return [{ node: token, text: opposite }];
  if (isNegation(node)) {
    if (node.parent && isNegation(node.parent)) return [];
    return [{ node, text: node.text.replace(/^(not\s*|!)/, /^!\S/.test(node.text) && touchesWord(node) ? ' ' : '') }];
  }
  if (is(node, PARENTHESES) || is(node, BOOLEAN) || LOGICAL.test(operator) || !isCondition(node)) return [];
  return [{ node, text: `${not ?? '!'}${operand(node)}` }];
}

/** As in `return!a`. */
function touchesWord(node: Node): boolean {
  const before = sibling(node, -1);
  return before?.end === node.start && /\w$/.test(before.text);
}

export function movedBoundaries(node: Node): Edit[] {
  const token = operatorToken(node);
  const text = BOUNDARIES.get(operatorOf(node));
  if (!token || !text || agreesAtBoundary(node)) return [];
  // One step past the end of a list only crashes.
  const isIndexCheck = token.text === '<' && /\b(len|length|size)\b/.test(node.children[2]?.text ?? '');
  return isIndexCheck ? [] : [{ node: token, text }];
}

export function otherOperators(node: Node): Edit[] {
  const { parent } = node;
  if (is(node, /^UnaryExp/) && /^-[a-z(]/i.test(node.text))
    return [{ node, text: (touchesWord(node) ? ' ' : '') + node.text.slice(1) }];
  const text = is(node, /Op$|^(and|or)$/) ? OTHERS.get(node.text) : undefined;
  if (!parent || !text || (is(parent, /^UnaryExp/) && node.text.length === 1)) return [];
  const left = sibling(node, -1);
  const right = sibling(node, 1);
  if (LOGICAL.test(node.text) || node.text === '??') {
    // The left side guards the right, or the right is a default, so the other operator tends to crash.
    const subject = /^(?:!|not |typeof |len\()?([\w.]+)/.exec(left?.text ?? '')?.[1];
    const isGuard = ['.', '[', '('].some((next) => right?.text.includes(`${subject}${next}`));
    const isDefault = !isCondition(parent) && /^[[{]/.test(right?.text ?? '');
    return isGuard || isDefault ? [] : [{ node, text }];
  }
  if (!is(parent, BINARY) && (isInLoopHeader(node) || drivesLoop(parent))) return [];
  if ([left, right].some((side) => side && isSequence(side)) || isInIndex(node)) return [];
  if (/^[-+]/.test(node.text) ? right?.text === '0' : /^[*/]/.test(node.text) && /^1(\.0)?$/.test(right?.text ?? ''))
    return [];
  // `a*+b` must not become `a++b`.
  return [{ node, text: right?.start === node.end && /^[-+]/.test(right.text) ? `${text} ` : text }];
}

export function isInIndex(node: Node): boolean {
  const holder = ancestor(node, /^(?!Binary|Unary)/);
  if (is(holder, /^(Subscript|Dimension)$/)) return true;
  return is(holder, /^(MemberExpression|IndexExpr|ArrayAccess)/) && node.start > (holder?.children[0]?.end ?? 0);
}

export function otherFunctions(node: Node, { counterparts }: Language): Edit[] {
  if (!is(node, /^(Variable|Property|Field|Method)Name$|^(Field)?Identifier$/)) return [];
  if (!Object.hasOwn(counterparts, node.text)) return [];
  const isMethod = is(node.parent, /^(Member|Selector|Field|Scoped)/) && !sibling(node, 1);
  const call = isMethod ? node.parent?.parent : node.parent;
  const isCalled = calledName(call) === node.text;
  return isCalled ? [{ node, text: counterparts[node.text] ?? '' }] : [];
}

/** Each name stands in for its partner. */
export function bothWays(pairs: Record<string, string>): Record<string, string> {
  return { ...pairs, ...Object.fromEntries(Object.entries(pairs).map(([one, other]) => [other, one])) };
}
