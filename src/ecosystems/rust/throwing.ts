import type { ThrowingRules } from '../mutants/language.ts';
import { child, is, type Node } from '../mutants/tree.ts';

const TEST_ATTRIBUTE = /^#!?\[\s*(cfg\((all\((.*,\s*)?)?test\b|(\w+::)*(test|bench|rstest)\b)/;

export function isTestItem(node: Node): boolean {
  return node.children.some(({ name, text }) => name.endsWith('Attribute') && TEST_ATTRIBUTE.test(text));
}

// A panic prints its own message, and needs no `std`.
const statement = (message: string): string => `if true { panic!("${message}") }`;

export const throwing: ThrowingRules = {
  statement,
  around: (message) => [`{ ${statement(message)} `, ' }'],
  // The compiler itself may call a `const fn`.
  isFunction: (node) => is(node, /^(FunctionItem|ClosureExpression)$/) && !child(node, /^const$/),
  skips: isTestItem,
  declarations: [/^(pub (\( [^)]* \) )?)?(use|mod|extern crate) [^#=]*$/, /^(unsafe )?impl [^{]*\{ \}$/],
};
