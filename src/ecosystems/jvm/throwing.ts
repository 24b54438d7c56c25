import type { ThrowingRules } from '../mutants/language.ts';
import { is } from '../mutants/tree.ts';

export const throwing: ThrowingRules = {
  // An `Error` gets past `catch (Exception e)`.
  statement: (message) => `if (true) { System.err.println("${message}"); throw new AssertionError("${message}"); }`,
  escapedSpace: '\\040',
  // Only the types tell whether a lambda's expression has a value, so it counts as a part of its statement.
  isFunction: (node) =>
    is(node, /^(MethodDeclaration|ConstructorDeclaration|LambdaExpression)$/) && is(node.children.at(-1), /Block|Body/),
  staysFirst: (statement) => is(statement, /^ExplicitConstructorInvocation$/),
  declarations: [/^(package|import) /, /^(\w+ )*class [^{]*\{ (@ Override )*\}$/],
};
