import { parser } from '@lezer/javascript';
import { isLog } from '../mutants/exclusions.ts';
import type { Edit, Language } from '../mutants/language.ts';
import { bothWays } from '../mutants/operators.ts';
import {
  calleeOf,
  changesByItself,
  isGuarded,
  kindOfType,
  kindOfValue,
  nearbyValue,
  operatorOf,
} from '../mutants/syntax.ts';
import { ancestor, blank, child, is, type Node, parse, parts, type StandIn, sibling } from '../mutants/tree.ts';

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

/** The code is in a string, since the project may have no types for `console`. */
const raise = (message: string): string =>
  `Object.constructor('console.error("${message}"); throw new Error("${message}")')()`;
const printOnce = (message: string): string =>
  `Object.constructor('Object["${message}"] = Object["${message}"] || [console.error("${message}")]')()`;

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
  throwing: {
    statement: (message) => `${raise(message)};`,
    // A type checker must accept it in any function, and take what follows for reachable.
    returning: `if (Object.name) return Object.constructor('')();`,
    around: (message) => [`(${raise(message)}, `, ')'],
    printing: {
      statement: (message) => `${printOnce(message)};`,
      around: (message) => [`(${printOnce(message)}, `, ')'],
    },
    isFunction: (node) => is(node, FUNCTION) && child(node, /^ParamList$/) !== undefined,
    staysFirst: (statement) => is(statement, /^ExpressionStatement$/) && is(statement.children[0], /^String$/),
    declarations: [
      /^(import |export (type )?[{*]|['"]use strict['"]$)/,
      /^export( default( \S+)?)?$/,
      /^(export )?(default )?(abstract )?class [^{]*\{ \}$/,
      /^(export )?(const|let|var) [^=]+ = (ƒ|require \( \S+ \)( \. \S+)*)$/,
      /^(\S+ \. )+\S+ = ƒ$/,
      /^(module \. )?exports( \. \S+)? =( (?!true\b|false\b|null\b)([\p{L}_$][\p{L}\d_$]*|[{},:]))+$/u,
    ],
  },
};
