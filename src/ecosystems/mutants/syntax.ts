import type { Edit } from './language.ts';
import { ancestor, child, is, type Node, parts, sibling } from './tree.ts';

// The grammars name most things alike, so one set of questions serves them all.

export const NUMBER = /^(Number|Integer|Float|IntegerLiteral|FloatingPointLiteral)$/;
export const STRING = /^(String|RawString|StringLiteral|TextBlock|TemplateString|FormatString)$/;
export const BOOLEAN = /^(Bool|Boolean|BooleanLiteral)$/;
export const BINARY = /^BinaryExp/;
export const BLOCK = /^(Block|Body)$/;
export const ARGUMENTS = /^(ArgList|Arguments|ArgumentList|(Parenthesized|Bracketed|Braced)Tokens)$/;
export const TERNARY = /^(Conditional|Ternary)Expression$/;
export const IF = /^If(Statement|Expression)$/;
export const PARENTHESES = /^ParenthesizedExp/;
const COMPARISON = /^([<>]=?|[=!]==?|is|is not|in|not in)$/;
export const LOGICAL = /^(&&|\|\||and|or)$/;

const TYPES: readonly [RegExp, ValueKind][] = [
  [/^(bool|[bB]oolean)$/, 'boolean'],
  [/^(u?int\d*|[iu](\d+|size)|long|Long|Integer|number|rune|time\.Duration)$/, 'integer'],
  [/^(float\d*|f32|f64|[dD]ouble)$/, 'float'],
  [/^(str|[sS]tring)$/, 'text'],
];

/** The operator of a binary expression, which may be two words, or `''` for any other node. */
export function operatorOf(node: Node | undefined): string {
  if (!node || !is(node, BINARY)) return '';
  const words = node.children.slice(1, -1);
  return words.map(({ text }) => text).join(' ');
}

/** What a call calls, such as `Math.max`, or `''` for any other node. */
export function calleeOf(node: Node | undefined): string {
  const list = child(node, ARGUMENTS);
  return node && list ? node.text.slice(0, list.start - node.start).trim() : '';
}

/** The last name of what a call calls, such as `max`. */
export function calledName(node: Node | undefined): string {
  return /\w*!?$/.exec(calleeOf(node).slice(-80))?.[0] ?? '';
}

/** The variable, field or keyword argument that is given this value, or `''`. */
export function assignedName(node: Node): string {
  if (!/^(:?=|:)$/.test(sibling(node, -1)?.text ?? '') || is(node.parent, TERNARY)) return '';
  const name = sibling(node, -2);
  if (name && sibling(name, -1)?.text === ':') return sibling(name, -2)?.text ?? '';
  return (name && is(name, /Type/) ? sibling(name, -1) : name)?.text ?? '';
}

export function isNegation(node: Node): boolean {
  return is(node, /^UnaryExp/) && /^(!|not)$/.test(node.children[0]?.text ?? '');
}

/** Whether the node decides a branch or a loop, alone or as a part of a longer condition. */
export function isCondition(node: Node): boolean {
  const { parent } = node;
  if (!parent || !/^[A-Z]/.test(node.name) || is(node, /Op$|Decl|^Assign|Statement$|^Let/)) return false;
  if (is(parent, PARENTHESES) || LOGICAL.test(operatorOf(parent))) return isCondition(parent);
  if (is(parent, TERNARY) && sibling(node, 1)?.text === '?') return true;
  if (is(parent, /^(If|For)Statement$/) && is(parent.children[0], /^(if|for)$/) && is(sibling(node, 1), /^Block$/)) {
    return !is(node, /Spec$|Clause$/);
  }
  return is(sibling(node, -1), /^(if|elif|while)$/);
}

/** Whether the statement is in an `if` with no `else`, so that the code after it can take over. */
export function isGuarded(statement: Node): boolean {
  const branch = is(statement.parent, BLOCK) ? statement.parent?.parent : statement.parent;
  return is(branch, IF) && !child(branch, /^else$/);
}

export function isInLoopHeader(node: Node): boolean {
  return is(ancestor(node, /^(ForSpec|ForClause|Block)$/), /^For/);
}

/** The expression, fit to be the operand of any operator. */
export function operand(node: Node): string {
  const isTight = /^(Variable|Identifier|Call|Method|Member|Selector|Field|Index|ArrayAccess|Parenthesized|Macro)/;
  // Go's grammar reads `a < f(b)` as a call of `a < f`.
  let first: Node | undefined = node;
  while (first && !is(first, BINARY)) first = first.children[0];
  return is(node, isTight) && !first ? node.text : `(${node.text})`;
}

/** Whether the expression's own token already gives a mutant that is sure to change its value. */
export function changesByItself(node: Node): boolean {
  if (is(node, /^UnaryExp/) && is(node.children[1], NUMBER)) return true;
  const isLiteral = [NUMBER, STRING, BOOLEAN].some((names) => is(node, names));
  return isLiteral || isNegation(node) || COMPARISON.test(operatorOf(node));
}

/** Whether the expression is plainly a text or a list, going by its literals and by nearby declarations. */
export function isSequence(node: Node): boolean {
  if (is(node, STRING) || is(node, /^(Array|Tuple)(Comprehension)?Expression$/)) return true;
  if (operatorOf(node) === '+' || is(node, PARENTHESES)) return parts(node).some(isSequence);
  if (/^(str|list|join|format!?|Sprintf|(to_?)?string|substring|l?r?strip|trim)$/i.test(calledName(node))) return true;
  if (!/^\w+$/.test(node.text) || is(node, NUMBER)) return false;
  const scope = ancestor(node, /^(Function|Method)(Decl|Def|Item)/)?.text.slice(0, 4000) ?? '';
  const name = node.text;
  const declared = `\\b${name}(: &?(str|string|String|list)\\b|(, \\w+)* string\\b| :?= ["'\`[])|\\bString ${name}\\b`;
  return new RegExp(declared).test(scope);
}

export type ValueKind = 'boolean' | 'integer' | 'float' | 'text';

export function kindOfType(type: string): ValueKind | undefined {
  return TYPES.find(([pattern]) => pattern.test(type))?.[1];
}

/** For a function that declares no type. */
export function kindOfValue(node: Node): ValueKind | undefined {
  const name = calledName(node);
  if (/^((is|has)[A-Z_]\w*|isinstance|includes|some|every|any|all|(starts|ends)[wW]ith)$/.test(name)) return 'boolean';
  if (/^(len|round|floor|ceil|abs|int|parseInt)$/.test(name)) return 'integer';
  if (!is(node, BINARY)) return undefined;
  if (operatorOf(node) === '+' && node.children.some((side) => is(side, STRING))) return 'text';
  const isArithmetic = /^[-+*/%]/.test(operatorOf(node)) && !node.children.some(isSequence);
  return isArithmetic && node.children.some((side) => is(side, NUMBER)) ? 'integer' : undefined;
}

/** Another value of the same kind. It keeps the expression, so that no variable or import becomes unused. */
export function nearbyValue(node: Node, kind: ValueKind, not = '!'): Edit[] {
  if (changesByItself(node)) return [];
  if (kind === 'boolean') return [{ node, text: `${not}${operand(node)}` }];
  return [{ node, text: `${operand(node)} + ${kind === 'text' ? '"X"' : '1'}` }];
}
