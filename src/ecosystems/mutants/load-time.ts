import type { ThrowingRules } from './language.ts';
import { ARGUMENTS, assignedName, calledName, calleeOf, IF, PARENTHESES } from './syntax.ts';
import { ancestor, child, is, type Node, outermost, parts } from './tree.ts';

const NAME = /^(Variable|Property|PrivateProperty)?Definition$|^(VariableName|DefName|FieldName|BoundIdentifier)$/;
const CALL = /^(Call|New|ObjectCreation|MethodInvocation|Decorator)/;
const CALLS_BACK_AT_ONCE =
  /^(forEach|(flatM|m)ap|filter|find\w*|some|every|reduce|sort(ed)?|toSorted|from|replace(All)?|sub|min|max|define)$/;

/** The name that a function or a class is declared with or assigned to, or `''`. */
export function declaredName(node: Node): string {
  const isNameless = is(node, /^(Arrow|Lambda|Closure)/);
  return (isNameless ? undefined : child(node, NAME)?.text) ?? assignedName(node);
}

/** Tells whether a function outside all others runs as the module loads, as far as the module's own top level shows. */
export function loadTimeTest(root: Node, { isFunction }: ThrowingRules): (node: Node) => boolean {
  // A call under a condition, such as `if __name__ == '__main__'`, is not a part of every load.
  const callsIn = (node: Node): Node[] =>
    outermost(node, (inner) => is(inner, CALL) || is(inner, IF) || isFunction(inner))
      .filter((inner) => is(inner, CALL))
      .flatMap((call) => [call, ...callsIn(call)]);
  const called = new Set(callsIn(root).map((call) => (calleeOf(call) || call.text.trim()).replace(/^(new |@)/, '')));

  const isInvoked = (node: Node): boolean => {
    const { parent } = node;
    if (!parent) return false;
    if (is(parent, PARENTHESES) || is(parent, /^MemberExpression$/)) return isInvoked(parent);
    if (!is(parent, ARGUMENTS)) return is(parent, /^Call/);
    // A module's wrapper is given the function that holds the module's code.
    const callee = parent.parent?.children[0];
    const isWrapper = [callee, ...parts(callee)].some((part) => part && isFunction(part));
    return isWrapper || CALLS_BACK_AT_ONCE.test(calledName(parent.parent));
  };
  return (node) => {
    const name = declaredName(node);
    const owner = /^(constructor|__init__)$/.test(name) ? ancestor(node, /^Class(Decl|Def)/) : undefined;
    return isInvoked(node) || called.has(owner ? declaredName(owner) : name);
  };
}
