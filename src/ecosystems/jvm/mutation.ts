import { parser } from '@lezer/java';
import type { Edit, Language, Replacement } from '../mutants/language.ts';
import { bothWays } from '../mutants/operators.ts';
import { changesByItself, isGuarded, kindOfType, nearbyValue } from '../mutants/syntax.ts';
import { ancestor, blank, child, is, type Node, parse, parts, type StandIn, sibling } from '../mutants/tree.ts';

const FUNCTION = /^(MethodDeclaration|ConstructorDeclaration|LambdaExpression|StaticInitializer)$/;

/** The declared type of the method that holds this node, or `''`. */
function resultType(node: Node): string {
  const method = ancestor(node, FUNCTION);
  const name = is(method, /^Method/) ? child(method, /^Definition$/) : undefined;
  return (name && sibling(name, -1)?.text) ?? '';
}

function zeroOf(type: string): string {
  if (type === 'boolean') return 'false';
  return /^(byte|short|int|long|float|double|char)$/.test(type) ? '0' : 'null';
}

function returns(node: Node): Edit[] {
  const value = is(node, /^ReturnStatement$/) ? parts(node)[1] : undefined;
  const type = value && resultType(node);
  if (!value || !type || changesByItself(value)) return [];
  const kind = kindOfType(type);
  if (value.text === 'null') return kind === 'text' ? [{ node: value, text: '"X"' }] : [];
  if (kind) return nearbyValue(value, kind);
  // An empty value is quiet where `null` would crash.
  const [, container = ''] = /^(List|Set|Map|Optional)</.exec(type) ?? [];
  const space = sibling(value, -1)?.end === value.start ? ' ' : '';
  if (!container) return [{ node: value, text: space + zeroOf(type), lastResort: true }];
  const text = container === 'Optional' ? 'Optional.empty()' : `java.util.Collections.empty${container}()`;
  return /(empty\w*|\.of|<>)\(\)$/.test(value.text) ? [] : [{ node: value, text }];
}

function drop(node: Node): Replacement | undefined {
  if (is(node, /^(Return|Break|Continue|Throw)Statement$/)) {
    const isThrow = is(node, /^Throw/);
    const type = resultType(node);
    if (isGuarded(node) || type === 'void') {
      const isBare = isGuarded(node) && /^\w+( null)?;$/.test(node.text);
      return isThrow || isBare ? { text: '{}' } : undefined;
    }
    // A method that would run off its end does not compile.
    const text = `return ${zeroOf(type)};`;
    return isThrow && type ? { text, shown: text } : undefined;
  }
  if (!is(node, /^ExpressionStatement$/)) return undefined;
  if (!/^[\w.]+ = /.test(node.text)) return { text: '{}' };
  // Final fields and variables with no first value must be assigned.
  const scope = ancestor(node, FUNCTION);
  const name = /^\w+/.exec(node.text)?.[0];
  const isFirst =
    !is(scope, /^(Method|Lambda)/) ||
    new RegExp(`[\\w>\\]] ${name};`).test(scope?.text.replace(/return \w+;/g, '') ?? '');
  return isFirst ? undefined : { text: '{}' };
}

const STAND_INS: readonly StandIn[] = [
  [/(?<=[\w?\]])>> /g, () => '> >'],
  [/\b(to|with|open|module|exports|requires|uses|provides)\b/g, (text) => '$'.repeat(text.length)],
  [/\brecord \w+(<[^>]*>)?\([^)]*\)/g, (text) => text.replace('record', 'class ').replace(/\([^)]*\)/, blank)],
  [/(?<=instanceof [\w.]+(<[^>]*>)?) \w+/g, blank],
  [/\b(non-)?sealed(?= )| permits [\w., ]+/g, blank],
];

export const language: Language = {
  parse: (source) => parse(parser, source, STAND_INS),
  ignores: (node) =>
    is(node, /^(AnnotationTypeDeclaration|ModuleDeclaration|Dimension)$/) ||
    (is(node, /^ExplicitConstructorInvocation$/) && node.text.includes('"')) ||
    (is(node, /^(Field|Method)Declaration$/) &&
      /^(serialVersionUID|hashCode)\b/.test(child(node, /Definition|Declarator/)?.text ?? '')),
  counterparts: {
    ...bothWays({
      min: 'max',
      floor: 'ceil',
      anyMatch: 'allMatch',
      startsWith: 'endsWith',
      toLowerCase: 'toUpperCase',
    }),
    subtract: 'add',
    multiply: 'add',
  },
  returns,
  drop,
  isComment: (node) => is(node, /Annotation$/) && /^@[\w.]*Suppress\w*Warnings\b/.test(node.text),
  throwing: {
    // An `Error` gets past `catch (Exception e)`.
    statement: (message) => `if (true) { System.err.println("${message}"); throw new AssertionError("${message}"); }`,
    escapedSpace: '\\040',
    // Only the types tell whether a lambda's expression has a value, so it counts as a part of its statement.
    isFunction: (node) =>
      is(node, /^(MethodDeclaration|ConstructorDeclaration|LambdaExpression)$/) &&
      is(node.children.at(-1), /Block|Body/),
    staysFirst: (statement) => is(statement, /^ExplicitConstructorInvocation$/),
    declarations: [/^(package|import) /, /^(\w+ )*class [^{]*\{ (@ Override )*\}$/],
  },
};
