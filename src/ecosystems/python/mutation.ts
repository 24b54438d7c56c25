import { parser } from '@lezer/python';
import { isLog } from '../mutants/exclusions.ts';
import type { Edit, Language } from '../mutants/language.ts';
import { bothWays } from '../mutants/operators.ts';
import { calledName, changesByItself, isGuarded, kindOfType, kindOfValue, nearbyValue } from '../mutants/syntax.ts';
import { ancestor, blank, child, is, type Node, parse, parts, type StandIn, sibling } from '../mutants/tree.ts';

const FUNCTION = /^FunctionDefinition$/;

function returns(node: Node): Edit[] {
  const values = is(node, /^(Return|Yield)Statement$/) && !child(node, /^from$/) ? parts(node).slice(1) : [];
  const type = values.length === 1 ? child(ancestor(node, FUNCTION), /^TypeDef$/)?.children.at(-1)?.text : '';
  return values.flatMap((value) => {
    if (changesByItself(value) || isLog(value) || is(sibling(value, -1), /^\*$/)) return [];
    const kind = kindOfType(type ?? '') ?? kindOfValue(value);
    const edits = kind
      ? nearbyValue(value, kind, 'not ')
      : [{ node: value, text: value.text === 'None' ? 'True' : 'None' }];
    // As in `return(a)`.
    return edits.map((edit) => (sibling(value, -1)?.end === value.start ? { ...edit, text: ` ${edit.text}` } : edit));
  });
}

function canDrop(node: Node): boolean {
  if (is(node, /^RaiseStatement$/)) return !node.text.includes('NotImplementedError');
  if (is(node, /^(Return|Break|Continue)Statement$/)) return parts(node).length === 1 && isGuarded(node);
  if (is(node, /^ExpressionStatement$/))
    return is(node.children[0], /^(Call|Await)/) && calledName(node.children[0]) !== '__init__';
  if (!is(node, /^AssignStatement$/)) return is(node, /^(Update|Delete)Statement$/);
  // The first assignment to a name or a field declares it.
  const scope = ancestor(node, FUNCTION);
  const [target] = node.children;
  if (!scope || !target) return false;
  if (is(target, /^MemberExpression$/)) return !/init|^setup$/i.test(child(scope, /^VariableName$/)?.text ?? '');
  const earlier = scope.children.flatMap(({ children }) => children).filter(({ end }) => end <= node.start);
  const declares = (other: Node): boolean =>
    (is(other, /^AssignStatement$/) ? other.children[0] : other)?.text === target.text;
  return node.children[1]?.text === '=' && earlier.some(declares);
}

function ignores(node: Node): boolean {
  if (is(node, /^ExpressionStatement$/)) return is(node.children[0], /String$/);
  if (is(node, /^AssignStatement$/))
    return (
      /^(__\w+__\b|\w+: [\w.]*TypeAlias)/.test(node.text) ||
      /^[A-Z]\w* = [\w.]*(Literal|Union|Optional|Callable)\[/.test(node.text)
    );
  if (is(node, /^IfStatement$/)) return /^if (__name__ ==|(\w+\.)?TYPE_CHECKING)/.test(node.text);
  return is(node, /^(TypeDefinition|FormatSpec)$/) || /^(TypeVar|NewType|ParamSpec)$/.test(calledName(node));
}

const STAND_INS: readonly StandIn[] = [
  [/(?<=^ +)yield(?= *(#.*)?$)/gm, () => 'pass '],
  [/(?<= as )\([\w, ]+\)/g, (text) => '_'.repeat(text.length)],
  [/(?<=^ +case .*\w)\(\)/gm, blank],
];

const COMPOUND = /^(If|While|For|Try|With|Match|Decorated)Statement$|Definition$/;

/** An expression, so that it fits in a lambda. What it raises gets past `except Exception`. */
function raise(message: string): string {
  const print = `import sys; sys.stderr.write('${message}' + chr(10))`;
  return `exec("${print}; raise BaseException('${message}')", {})`;
}

function isDocstring(node: Node): boolean {
  return is(node, /^ExpressionStatement$/) && node.children.every((part) => is(part, /^(Continued)?String$/));
}

export const language: Language = {
  parse: (source) => parse(parser, source, STAND_INS),
  ignores,
  not: 'not ',
  counterparts: {
    ...bothWays({
      min: 'max',
      floor: 'ceil',
      any: 'all',
      startswith: 'endswith',
      lower: 'upper',
      lstrip: 'rstrip',
      ljust: 'rjust',
    }),
    strip: 'lstrip',
  },
  returns,
  drop: (node) => (canDrop(node) ? { text: 'pass' } : undefined),
  throwing: {
    statement: raise,
    around: (message) => [`(${raise(message)}, `, ')[1]'],
    separator(next, source) {
      const indent = source.slice(source.lastIndexOf('\n', next.start) + 1, next.start);
      return is(next, COMPOUND) ? `\n${indent}` : '; ';
    },
    isFunction: (node) => is(node, /^(FunctionDefinition|LambdaExpression)$/),
    staysFirst: isDocstring,
    skips: isDocstring,
    declarations: [
      /^(import|from|class|__all__) /,
      /^(pass|\.\.\.|\w+ = ƒ)$/,
      /^@ (staticmethod|classmethod|property)$/,
    ],
  },
};
