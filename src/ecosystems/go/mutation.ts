import { parser } from '@lezer/go';
import type { Edit, Language } from '../mutants/language.ts';
import { bothWays } from '../mutants/operators.ts';
import { calledName, isGuarded, kindOfType, nearbyValue } from '../mutants/syntax.ts';
import { ancestor, child, is, type Node, nodesOf, parts, sibling } from '../mutants/tree.ts';

function resultTypes(statement: Node): string[] {
  const results = ancestor(statement, /^(FunctionDecl|MethodDecl|FunctionLiteral)$/)?.children.at(-2);
  if (!results) return [];
  if (!is(results, /^Parameters$/)) return [results.text];
  // `(a, b int)` is two results.
  return parts(results).flatMap(({ children }) => {
    const names = children.filter(({ name }) => name === 'DefName');
    return Array.from({ length: Math.max(names.length, 1) }, () => children.at(-1)?.text ?? '');
  });
}

function wrongValue(node: Node, type: string): Edit[] {
  const kind = kindOfType(type);
  if (kind) return nearbyValue(node, kind);
  if (node.text === 'nil') {
    if (type === 'error') return [{ node, text: 'error(struct{ error }{})', shown: 'an error', lastResort: true }];
    return type.startsWith('[]') ? [{ node, text: `make(${type}, 1)`, lastResort: true }] : [];
  }
  if (node.text.endsWith('{}')) return [];
  const shown = /^(error$|any$|\*|\[\]|map\[|func\b)/.test(type) ? 'nil' : `the zero ${type}`;
  // The value stays in the code, since an unused variable or import does not compile. A nil pointer tends to crash.
  return [
    { node, text: `func(${type}) (_ ${type}) { return }(${node.text})`, shown, lastResort: type.startsWith('*') },
  ];
}

function returns(node: Node): Edit[] {
  if (!is(node, /^ReturnStatement$/)) return [];
  const values = parts(node).slice(1);
  const types = resultTypes(node);
  const [first] = values;
  if (values.length === 1 && first && types.length > 1) {
    const text = `func(${types.join(', ')}) (_ ${types.join(', _ ')}) { return }(${first.text})`;
    return [{ node: first, text, shown: 'zero values' }];
  }
  if (values.length !== types.length) return [];
  return values.flatMap((value, index) => wrongValue(value, types[index] ?? ''));
}

function canDrop(node: Node): boolean {
  if (!is(node.parent, /^(Block|SwitchBlock)$/)) return false;
  if (is(node, /^(Return|Goto)Statement$/)) return /^(return|break|continue)$/.test(node.text) && isGuarded(node);
  if (is(node, /^Assignment$/)) return !/^_ =|= make\(/.test(node.text);
  if (!is(node, /^ExprStatement$/)) return is(node, /^IncDecStatement$/);
  const name = calledName(node.children[0]);
  return name === 'panic' ? isGuarded(node) : !/^(R?Lock|R?Unlock|Done|[cC]lose|cancel)$/.test(name);
}

/** The grammar does not end a statement at a line that ends in `true` or `false`, so it is shown them as variables. */
function parse(source: string): Node | undefined {
  const plainer = source
    .replace(/\b(true|false)\b/g, (text) => text.toUpperCase())
    // The grammar also rejects a range with no variables.
    .replaceAll('for range ', 'for       ');
  const root = nodesOf(parser.parse(plainer), source);
  const restore = (node: Node): void => {
    if (node.name === 'VariableName' && /^(true|false)$/.test(node.text)) node.name = 'Bool';
    node.children.forEach(restore);
  };
  if (root) restore(root);
  return root;
}

/** What follows `for range`, which the grammar takes for a condition. */
function isBareRange(node: Node): boolean {
  return sibling(node, -1)?.name === 'for' && (node.parent?.text.startsWith('for range ') ?? false);
}

function returnsError(statement: Node | undefined): boolean {
  if (!statement || !is(statement, /^ReturnStatement$/) || !isGuarded(statement)) return false;
  return resultTypes(statement).at(-1) === 'error' && parts(statement).at(-1)?.text !== 'nil';
}

export const language: Language = {
  parse,
  // The zero values beside an error mean nothing.
  ignores: (node) =>
    isBareRange(node) ||
    (is(node.parent, /^ReturnStatement$/) && sibling(node, 1)?.text === ',' && returnsError(node.parent)),
  counterparts: {
    ...bothWays({
      min: 'max',
      Min: 'Max',
      Floor: 'Ceil',
      HasPrefix: 'HasSuffix',
      ToLower: 'ToUpper',
      TrimPrefix: 'TrimSuffix',
      TrimLeft: 'TrimRight',
    }),
    Round: 'Floor',
    Trim: 'TrimLeft',
  },
  returns: (node) => (returnsError(node) ? returns(node).slice(-1) : returns(node)),
  drop: (node) => (canDrop(node) ? { text: `if false { ${node.text} }` } : undefined),
  throwing: {
    statement: (message) => `func() { println("${message}"); panic("${message}") }();`,
    isFunction: (node) =>
      is(node, /^(FunctionDecl|MethodDecl|FunctionLiteral)$/) && child(node, /^DefName$/)?.text !== 'init',
    declarations: [/^(package|import) /],
  },
};
