import type { Edit } from './language.ts';
import { isInIndex } from './operators.ts';
import { ARGUMENTS, BOOLEAN, calledName, isCondition, NUMBER, operatorOf, STRING } from './syntax.ts';
import { is, type Node, sibling } from './tree.ts';

const OPPOSITES: Readonly<Record<string, string>> = { true: 'false', false: 'true', True: 'False', False: 'True' };
// Other functions often take a text as a name, such as a path or an encoding, and crash on another.
const TAKES_TEXT =
  /^(join|split|replace(all)?|(starts|ends)_?with|has(prefix|suffix)|includes|contains|equals|append|push(_str)?|write(string)?|sprintf|format!?|from|some|ok|unwrap_or)$/i;

export function otherConstants(node: Node): Edit[] {
  if (is(node, BOOLEAN)) return isCondition(node) ? [] : [{ node, text: OPPOSITES[node.text] ?? node.text }];
  if (is(node, NUMBER)) return otherNumber(node);
  return is(node, STRING) && isPlainText(node) ? [otherText(node)] : [];
}

function otherNumber(node: Node): Edit[] {
  // A moved boundary already asks the same question. The number in `pair.0` is a name.
  if (/^[<>]=?$/.test(operatorOf(node.parent)) || sibling(node, -1)?.text === '.' || is(node.parent, /^FieldExp/))
    return [];
  const [, digits, suffix = ''] = /^(0x[\da-f_]+|0[bo][\d_]+|[1-9][\d_]*|0(?![\d_]))(.*)$/i.exec(node.text) ?? [];
  if (!digits) return [];
  const value = BigInt(digits.replaceAll('_', ''));
  // The largest value of a type has no successor.
  const isLargest = value >= 127n && (value & (value + 1n)) === 0n;
  const other = isLargest ? value - 1n : value + 1n;
  const prefix = /^0[xbo]/i.exec(digits)?.[0].toLowerCase() ?? '';
  const radix = { '0x': 16, '0b': 2, '0o': 8 }[prefix] ?? 10;
  const text = `${prefix}${other.toString(radix)}${digits.endsWith('_') ? '_' : ''}${suffix}`;
  return [{ node, text, lastResort: isInIndex(node) }];
}

function isPlainText(node: Node): boolean {
  const { parent } = node;
  const isKey = sibling(node, 1)?.text === ':' && is(parent, /^(Property|Dictionary)/);
  if (isKey || is(parent, /^(Key|TaggedTemplate)/) || isInIndex(node)) return false;
  if (operatorOf(parent) && parent?.text.startsWith('typeof')) return false;
  return !is(parent, ARGUMENTS) || TAKES_TEXT.test(calledName(parent?.parent));
}

function otherText(node: Node): Edit {
  const closing = /^\w*("""|''')/.test(node.text) ? 3 : (/["'`]#*$/.exec(node.text)?.[0].length ?? 1);
  const text = `${node.text.slice(0, -closing)}X${node.text.slice(-closing)}`;
  // A flipped comparison says the same.
  return { node, text, lastResort: /^[=!]=/.test(operatorOf(node.parent)) };
}
