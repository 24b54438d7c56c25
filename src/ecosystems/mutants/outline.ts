import { blankOut } from './comments.ts';
import type { ThrowingRules } from './language.ts';
import type { ParsedFile } from './parse-file.ts';
import { ARGUMENTS, assignedName, calledName, calleeOf, IF, PARENTHESES } from './syntax.ts';
import { ancestor, child, is, type Node, outermost, parts, type Span } from './tree.ts';

// A file as functions and statements, with no comments or white space, so that two versions can be compared.

/** A statement, or the signature of a function, without the statements and functions that it holds. */
export interface Statement {
  node: Node;
  tokens: string[];
  spans: Span[];
  /** The statement's position in the statements around it. */
  place: string;
}

/** A function, whose first statement is its signature, or the code that runs when the module loads. */
export interface Scope {
  /** The function's name, after those of the classes and functions around it. */
  name: string;
  statements: Statement[];
}

export interface Outline {
  module: Scope;
  functions: Scope[];
}

interface Position {
  scope: Scope;
  statement: Statement;
  /** The names of the classes and functions around. */
  owner: string;
}

export const STATEMENT_LIST =
  /^(Script|SourceFile|Program|Block|Body|StatementGroup|ConstructorBody|Switch(Body|Block)|SelectBlock)$/;
const NO_STATEMENT = /^\W|^(Case|(Case|Default|Switch)Label|SwitchRule|StatementGroup|InnerAttribute|EmptyStatement)$/;
/** White space counts in a text, and the compiler runs a constant's code, so each is one token. */
const ONE_TOKEN = /String|^(TextBlock|RegExp|Char\w*|Rune|ConstItem|ConstBlock|ArrayType)$/;
const DECLARED_FUNCTION = /(Decl|Declaration|Definition|Item|Property)$/;

const NAME = /^(Variable|Property|PrivateProperty)?Definition$|^(VariableName|DefName|FieldName|BoundIdentifier)$/;
const CALL = /^(Call|New|ObjectCreation|MethodInvocation|Decorator)/;
const CALLS_BACK_AT_ONCE =
  /^(forEach|(flatM|m)ap|filter|find\w*|some|every|reduce|sort(ed)?|toSorted|from|replace(All)?|sub|min|max|define)$/;

function isStatement(node: Node, previous: Node | undefined): boolean {
  if (is(node.parent, STATEMENT_LIST)) return !is(node, NO_STATEMENT);
  if (is(node.parent, /^MatchArm$/)) return previous?.text === '=>' && !is(node, /^Block$/);
  // A branch or a loop's body with no braces.
  return is(node, /Statement$/) && is(previous, /^(else|do|ForSpec|For(In|Of)Spec|ParenthesizedExpression)$/);
}

export function outlineOf({ root, language, text }: ParsedFile): Outline {
  const rules = language.throwing;
  const code = blankOut(text, root.comments ?? []);
  const runsAtLoad = loadTimeTest(root, rules);
  const module: Scope = { name: '', statements: [] };
  const functions: Scope[] = [];

  function addToken({ statement }: Position, start: number, end: number): void {
    const raw = code.slice(start, end);
    const token = raw.trim().replace(/\s+\n/g, '\n');
    if (/^[;\\]?$/.test(token)) return;
    statement.tokens.push(token);
    statement.spans.push({ start: end - raw.trimStart().length, end: start + raw.trimEnd().length });
  }

  function open(node: Node, scope: Scope, owner: string, place: string): Position {
    const statement: Statement = { node, tokens: [], spans: [], place };
    scope.statements.push(statement);
    return { scope, statement, owner };
  }

  function enter(node: Node, previous: Node | undefined, outer: Position): Position {
    const { scope, statement, owner } = outer;
    if (rules.isFunction(node) && !(scope === module && runsAtLoad(node))) {
      if (!is(node, DECLARED_FUNCTION)) statement.tokens.push('ƒ');
      const inner: Scope = { name: `${owner}/${declaredName(node)}`, statements: [] };
      functions.push(inner);
      return open(node, inner, inner.name, '');
    }
    const name = is(node, /^Class(Decl|Def)/) ? `${owner}/${declaredName(node)}` : owner;
    if (!isStatement(node, previous)) return { ...outer, owner: name };
    return open(node, scope, name, `${statement.place}.${statement.tokens.length}`);
  }

  function visit(node: Node, position: Position, outer: Position): void {
    let offset = node.start;
    const children = is(node, ONE_TOKEN) ? [] : node.children;
    for (const [index, inner] of children.entries()) {
      addToken(position, offset, inner.start);
      offset = inner.end;
      if (rules.skips?.(inner)) continue;
      // A function's decorator runs where the function is declared.
      if (is(inner, /^(Decorator|(Marker)?Annotation)$/) && !is(node, /^DecoratedStatement$/))
        visit(inner, outer, outer);
      else visit(inner, enter(inner, children[index - 1], position), is(inner, /^Modifiers$/) ? outer : position);
    }
    addToken(position, offset, node.end);
  }

  const top = open(root, module, '', '');
  visit(root, top, top);
  for (const scope of [module, ...functions]) scope.statements = scope.statements.filter(({ tokens }) => tokens.length);
  return { module, functions };
}

/** The name that a function or a class is declared with or assigned to, or `''`. */
function declaredName(node: Node): string {
  const isNameless = is(node, /^(Arrow|Lambda|Closure)/);
  return (isNameless ? undefined : child(node, NAME)?.text) ?? assignedName(node);
}

/** Tells whether a function outside all others runs as the module loads, as far as the module's own top level shows. */
function loadTimeTest(root: Node, { isFunction }: ThrowingRules): (node: Node) => boolean {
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
