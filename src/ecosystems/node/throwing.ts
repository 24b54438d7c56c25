import type { ThrowingRules } from '../mutants/language.ts';
import { child, is } from '../mutants/tree.ts';

/** The code is in a string, since the project may have no types for `console`. */
const raise = (message: string): string =>
  `Object.constructor('console.error("${message}"); throw new Error("${message}")')()`;

export const throwing: ThrowingRules = {
  statement: (message) => `${raise(message)};`,
  // A type checker must accept it in any function, and take what follows for reachable.
  returning: `if (Object.name) return Object.constructor('')();`,
  around: (message) => [`(${raise(message)}, `, ')'],
  isFunction: (node) =>
    is(node, /^(Function(Declaration|Expression)|ArrowFunction|MethodDeclaration|Property)$/) &&
    child(node, /^ParamList$/) !== undefined,
  staysFirst: (statement) => is(statement, /^ExpressionStatement$/) && is(statement.children[0], /^String$/),
  declarations: [
    /^(import |export (type )?[{*]|['"]use strict['"]$)/,
    /^export( default( \S+)?)?$/,
    /^(export )?(default )?(abstract )?class [^{]*\{ \}$/,
    /^(export )?(const|let|var) [^=]+ = (ƒ|require \( \S+ \)( \. \S+)*)$/,
    /^(\S+ \. )+\S+ = ƒ$/,
    /^(module \. )?exports( \. \S+)? =( (?!true\b|false\b|null\b)([\p{L}_$][\p{L}\d_$]*|[{},:]))+$/u,
  ],
};
