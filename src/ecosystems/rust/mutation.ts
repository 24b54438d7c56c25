import { parser } from '@lezer/rust';
import type { Edit, Language, Replacement } from '../mutants/language.ts';
import { bothWays } from '../mutants/operators.ts';
import {
  calledName,
  calleeOf,
  changesByItself,
  isGuarded,
  kindOfType,
  nearbyValue,
  operand,
} from '../mutants/syntax.ts';
import { ancestor, child, is, type Node, nodesOf, parts, sibling } from '../mutants/tree.ts';

const FAILS = /^(panic|bail|unreachable|todo|unimplemented)!$/;

/** The expressions that may give this one its value. */
function outcomes(node: Node | undefined): Node[] {
  if (!node || node.text.endsWith(';') || is(node, /^(Return|Loop|While|For|Break|Continue)|Item$/)) return [];
  if (is(node, /^(Block|ExpressionStatement|MatchArm)$/)) return outcomes(parts(node).at(-1));
  if (is(node, /^IfExpression$/))
    return parts(node)
      .slice(2)
      .filter((part) => is(part, /^(Block|IfExpression)$/))
      .flatMap(outcomes);
  if (is(node, /^MatchExpression$/)) return parts(child(node, /^MatchBlock$/)).flatMap(outcomes);
  return FAILS.test(calledName(node)) ? [] : [node];
}

function wrongValue(node: Node, type: Node | undefined): Edit[] {
  if (!type || type.text === '()' || changesByItself(node)) return [];
  if (/^&('\w+ )?str$/.test(type.text)) return [{ node, text: '"X"' }];
  const kind = kindOfType(type.text);
  if (kind === 'float') return [{ node, text: `${operand(node)} + 1.0` }];
  if (kind === 'text') {
    const text = node.text.endsWith('.into()') ? 'String::from("X")' : `${operand(node)} + "X"`;
    return [{ node, text, lastResort: node.text.includes('"') }];
  }
  if (kind) return nearbyValue(node, kind);
  const inner = parts(child(type, /^TypeArgList$/))[0];
  const [content] = parts(child(node, /^ArgList$/));
  if (calleeOf(node) === 'Ok') return content ? wrongValue(content, inner) : [];
  if (/^(\w+::)*Result\b/.test(type.text)) return hasDefault(inner) ? [{ node, text: 'Ok(Default::default())' }] : [];
  if (node.text === 'None') return hasDefault(inner) ? [{ node, text: 'Some(Default::default())' }] : [];
  if (type.text.startsWith('Option<')) return [{ node, text: 'None' }];
  const isEmpty = /(::(new|default)\(\)|!\[\])$/.test(node.text);
  return hasDefault(type) && !isEmpty ? [{ node, text: 'Default::default()' }] : [];
}

/** Whether the type is known to implement `Default`. A `Result` with no arguments, such as `fmt::Result`, holds `()`. */
function hasDefault(type: Node | undefined): boolean {
  if (!type || kindOfType(type.text)) return true;
  return /^(\(\)|char$|&('\w+ )?(str$|\[)|(Vec|VecDeque|Option|(Hash|BTree)(Map|Set)|PathBuf|Duration)\b)/.test(
    type.text,
  );
}

function returns(node: Node): Edit[] {
  // A guard that fails is skipped, so that the function goes on to return a value.
  const failures = is(node, /^Block$/)
    ? parts(node).filter((part) => FAILS.test(calledName(part)) && isGuarded(part))
    : [];
  if (failures.length > 0)
    return failures.map((part) => ({ node: part, text: `if false { ${part.text} }`, shown: '' }));
  const isBody = is(node, /^Block$/) && is(node.parent, /^FunctionItem$/);
  if (!isBody && !is(node, /^ReturnExpression$/)) return [];
  const arrow = child(ancestor(node, /^(FunctionItem|ClosureExpression)$/), /^->$/);
  return outcomes(isBody ? node : parts(node)[1]).flatMap((value) => wrongValue(value, arrow && sibling(arrow, 1)));
}

function drop(node: Node): Replacement | undefined {
  // Unused variables are errors in many crates, so the statement stays in the code.
  if (!is(node, /^ExpressionStatement$/) || !node.text.endsWith(';')) return undefined;
  const [expression] = node.children;
  const leaves = is(expression, /^(Return|Break|Continue)/) || FAILS.test(calledName(expression));
  const hasWrongValue = expression !== undefined && returns(expression).length > 0;
  const canDrop = leaves ? isGuarded(node) && !hasWrongValue : is(expression, /^(Assignment|Call|Try|Await|Macro)/);
  return canDrop && !/^(drop\(|(debug_)?assert)/.test(node.text) ? { text: `if false { ${node.text} }` } : undefined;
}

function ignores(node: Node): boolean {
  if (is(node, /^((Inner)?Attribute|MacroItem|EnumItem|ExternCrateDeclaration)$/)) return true;
  // Only these macros are known to hold ordinary values.
  if (is(node, /^MacroInvocation$/)) return !/^(vec|format|write|writeln|matches|panic|bail)!$/.test(calledName(node));
  if (is(node.parent, /Tokens$/))
    return !is(node, /^(String|Integer|Float|Boolean)$/) || is(sibling(node, -1), /Op$|^\.$/);
  return isTestItem(node);
}

const TEST_ATTRIBUTE = /^#!?\[\s*(cfg\((all\((.*,\s*)?)?test\b|(\w+::)*(test|bench|rstest)\b)/;

export function isTestItem(node: Node): boolean {
  return node.children.some(({ name, text }) => name.endsWith('Attribute') && TEST_ATTRIBUTE.test(text));
}

// A panic prints its own message, and needs no `std`.
const statement = (message: string): string => `if true { panic!("${message}") }`;

export const language: Language = {
  parse: (source) => nodesOf(parser.parse(source), source),
  ignores,
  counterparts: {
    ...bothWays({
      min: 'max',
      floor: 'ceil',
      any: 'all',
      starts_with: 'ends_with',
      to_lowercase: 'to_uppercase',
      is_some: 'is_none',
      is_ok: 'is_err',
      first: 'last',
      saturating_add: 'saturating_sub',
      checked_add: 'checked_sub',
      trim_start: 'trim_end',
    }),
    round: 'floor',
    trim: 'trim_start',
    abs: 'signum',
    sum: 'product',
  },
  returns,
  drop,
  isComment: (node) =>
    is(node, /^(Inner)?Attribute$/) && /^#!?\[\s*(cfg_attr\(.*)?\b(allow|expect)\s*\(/s.test(node.text),
  throwing: {
    statement,
    around: (message) => [`{ ${statement(message)} `, ' }'],
    // The compiler itself may call a `const fn`.
    isFunction: (node) => is(node, /^(FunctionItem|ClosureExpression)$/) && !child(node, /^const$/),
    skips: isTestItem,
    declarations: [/^(pub (\( [^)]* \) )?)?(use|mod|extern crate) [^#=]*$/, /^(unsafe )?impl [^{]*\{ \}$/],
  },
};
