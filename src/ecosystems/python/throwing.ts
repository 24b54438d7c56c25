import type { ThrowingRules } from '../mutants/language.ts';
import { is, type Node } from '../mutants/tree.ts';

const COMPOUND = /^(If|While|For|Try|With|Match|Decorated)Statement$|Definition$/;

/** An expression, so that it fits in a lambda. What it raises gets past `except Exception`. */
function raise(message: string): string {
  const print = `import sys; sys.stderr.write('${message}' + chr(10))`;
  return `exec("${print}; raise BaseException('${message}')", {})`;
}

function isDocstring(node: Node): boolean {
  return is(node, /^ExpressionStatement$/) && node.children.every((part) => is(part, /^(Continued)?String$/));
}

export const throwing: ThrowingRules = {
  statement: raise,
  around: (message) => [`(${raise(message)}, `, ')[1]'],
  separator(next, source) {
    const indent = source.slice(source.lastIndexOf('\n', next.start) + 1, next.start);
    return is(next, COMPOUND) ? `\n${indent}` : '; ';
  },
  isFunction: (node) => is(node, /^(FunctionDefinition|LambdaExpression)$/),
  staysFirst: isDocstring,
  skips: isDocstring,
  declarations: [/^(import|from|class|__all__) /, /^(pass|\.\.\.|\w+ = ƒ)$/, /^@ (staticmethod|classmethod|property)$/],
};
