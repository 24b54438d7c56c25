import type { Edit } from './language.ts';
import { BINARY, calledName, changesByItself, isSequence, NUMBER, operand, operatorOf, STRING } from './syntax.ts';
import { is, type Node } from './tree.ts';

export type ValueKind = 'boolean' | 'integer' | 'float' | 'text';

const TYPES: readonly [RegExp, ValueKind][] = [
  [/^(bool|[bB]oolean)$/, 'boolean'],
  [/^(u?int\d*|[iu](\d+|size)|long|Long|Integer|number|rune|time\.Duration)$/, 'integer'],
  [/^(float\d*|f32|f64|[dD]ouble)$/, 'float'],
  [/^(str|[sS]tring)$/, 'text'],
];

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
