import type { ThrowingRules } from '../mutants/language.ts';
import { child, is } from '../mutants/tree.ts';

export const throwing: ThrowingRules = {
  statement: (message) => `func() { println("${message}"); panic("${message}") }();`,
  isFunction: (node) =>
    is(node, /^(FunctionDecl|MethodDecl|FunctionLiteral)$/) && child(node, /^DefName$/)?.text !== 'init',
  declarations: [/^(package|import) /],
};
