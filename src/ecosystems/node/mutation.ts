import { parser } from '@lezer/javascript';
import { isLog } from '../mutants/exclusions.ts';
import type { Edit, Language } from '../mutants/language.ts';
import { bothWays } from '../mutants/operators.ts';
import { blank, parse, type StandIn } from '../mutants/parse.ts';
import { calleeOf, changesByItself, isGuarded, operatorOf } from '../mutants/syntax.ts';
import { ancestor, child, is, type Node, parts, sibling } from '../mutants/tree.ts';
import { kindOfType, kindOfValue, nearbyValue } from '../mutants/values.ts';
import { throwing } from './throwing.ts';

const FUNCTION = /^(Function(Declaration|Expression)|ArrowFunction|MethodDeclaration|Property)$/;
const isTypeScript = (path: string): boolean => /\.[cm]?tsx?$/.test(path);

function returns(node: Node, path: string): Edit[] {
  const isArrowBody = is(node.parent, /^ArrowFunction$/) && is(sibling(node, -1), /^Arrow$/) && !is(node, /^Block$/);
  if (!isArrowBody && !is(node, /^ReturnStatement$/)) return [];
  const value = isArrowBody ? node : parts(node)[1];
  if (!value || changesByItself(value) || isLog(value)) return [];
  const type = child(ancestor(node, FUNCTION), /^TypeAnnotation$/)?.text.replace(/^:\s*/, '') ?? '';
  const kind = kindOfType(type) ?? kindOfValue(value);
  if (kind) return nearbyValue(value, kind);
  if (/^(Promise<)?void/.test(type)) return [];
  const shown = /^(null|undefined)$/.test(value.text) ? 'true' : 'undefined';
  // A runner that checks types must still accept it. A callback's caller tends to crash on `undefined`.
  const text = isTypeScript(path) ? `${shown} as never` : shown;
  const isCallback = is(ancestor(node, FUNCTION)?.parent, /^ArgList$/);
  return [
    { node: value, text: sibling(value, -1)?.end === value.start ? ` ${text}` : text, shown, lastResort: isCallback },
  ];
}

function canDrop(node: Node): boolean {
  if (is(node, /^ThrowStatement$/)) return true;
  if (is(node, /^(Return|Break|Continue)Statement$/)) return parts(node).length === 1 && isGuarded(node);
  if (!is(node, /^ExpressionStatement$/) || /^(super\(|(module\.)?exports\b|[\w.]+\.prototype\.)/.test(node.text))
    return false;
  const [expression] = node.children;
  if (!is(expression, /^AssignmentExpression$/)) return is(expression, /^(Call|Await|Postfix|Unary|Yield)/);
  // A constructor's assignments declare the fields.
  return !(
    node.text.startsWith('this.') && child(ancestor(node, FUNCTION), /^PropertyDefinition$/)?.text === 'constructor'
  );
}

const STAND_INS: readonly StandIn[] = [
  [/\{\/\*(?:(?!\*\/)[^])*\*\/\}/g, (text) => `{0${blank(text.slice(2, -1))}}`],
  [/(?<=[{,]\s{0,20})type (?=\w+( as \w+)?\s*[,}])/g, blank],
  [/(?<=catch \(\w+): \w+/g, blank],
  [/(?<=infer \w+) extends \w+/g, blank],
  [/(?<=class)<\w+>/g, blank],
];

export const language: Language = {
  parse(source, path) {
    const dialect = isTypeScript(path) ? (path.endsWith('x') ? 'ts jsx' : 'ts') : 'jsx';
    return parse(parser.configure({ dialect }), source, STAND_INS);
  },
  ignores: (node) =>
    is(node, /^(Interface|Ambient|Enum)Declaration$|^DynamicImport$/) ||
    /^(require|Symbol)$/.test(calleeOf(node)) ||
    (is(node, /^String$/) && is(node.parent, /^(ExpressionStatement|Export\w+)$/)) ||
    (is(node, /^ExpressionStatement$/) && calleeOf(node.children[0]) === 'require') ||
    (operatorOf(node) !== '' && node.text.startsWith('require.main')),
  counterparts: {
    ...bothWays({
      min: 'max',
      floor: 'ceil',
      some: 'every',
      startsWith: 'endsWith',
      toLowerCase: 'toUpperCase',
      padStart: 'padEnd',
      trimStart: 'trimEnd',
    }),
    round: 'floor',
    trim: 'trimStart',
    abs: 'sign',
    replaceAll: 'replace',
  },
  returns,
  drop: (node) => (canDrop(node) ? { text: '{}' } : undefined),
  isComment: (node) => is(node, /^JSXEscape$/) && /^\{\/\*(?:(?!\*\/)[^])*\*\/\}$/.test(node.text),
  throwing,
};
