import { data, Evaluator, type Expr, Lexer, Parser } from '@actions/expressions';
import type { Binary, FunctionCall, IndexAccess, Logical, Unary } from '@actions/expressions/ast';
import { TokenType } from '@actions/expressions/lexer';
import { truthy } from '@actions/expressions/result';

/** The contexts of a workflow, such as `matrix` and `env`, as plain data. */
export type Contexts = Record<string, unknown>;
type Value = data.ExpressionData;

const NAMES = 'github env vars job jobs steps runner secrets strategy matrix needs inputs'.split(' ');
const EXPRESSION = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;
const LONGEST_VALUE = 100_000;

/** What a run in which all goes well, with a cold cache, would see. */
const ASSUMED: [RegExp, string][] = [
  [/^(?:steps\.[^.]+\.(?:outcome|conclusion)|needs\.[^.]+\.result|job\.status)$/, 'success'],
  [/^steps\.[^.]+\.outputs\.cache-hit$/, ''],
];
const ONLY_KNOWN_IN_CI =
  /^(?:secrets\.[^.]+|(?:steps|needs)\.[^.]+\.outputs\.[^.]+|job\..+|github\.(?:token|run_\w+))$/;

const FUNCTIONS = new Map(
  Object.entries({
    success: new data.BooleanData(true),
    always: new data.BooleanData(true),
    failure: new data.BooleanData(false),
    cancelled: new data.BooleanData(false),
    hashfiles: new data.StringData(unknown('hashFiles')),
  }).map(([name, value]) => [name, { name, minArgs: 0, maxArgs: 255, call: (): Value => value }]),
);

/** A value that only CI knows stays an expression, so any text that it ends up in shows it. */
export function unknown(name: string): string {
  return `\${{ ${name} }}`;
}

/** The first value in the text that only CI knows, such as `secrets.TOKEN`. */
export function unknownIn(text: string): string | undefined {
  return text.includes('${{') ? (/\$\{\{ *(.{0,80}?) *\}\}/.exec(text)?.[1] ?? 'an expression') : undefined;
}

/** The text with every secret empty, as it is for a pull request from a fork. */
export function withoutSecrets(text: string): string {
  return text.replace(/\$\{\{ (?:secrets\.\S+|github\.token) \}\}/g, '');
}

function isUnknown(value: Value): boolean {
  return value instanceof data.StringData && value.value.includes('${{');
}

/** GitHub's evaluator, in which anything that depends on an unknown value is unknown too. */
class PartialEvaluator extends Evaluator {
  /** `known` gets the operands as constants, since evaluating them again would double the work at each level. */
  #unless(operands: Expr[], known: (operands: Expr[]) => Value): Value {
    const values = operands.map((operand) => operand.accept(this));
    return values.find(isUnknown) ?? known(values.map((value) => ({ accept: () => value }) as Expr));
  }

  override visitUnary(node: Unary): Value {
    return this.#unless([node.expr], ([expr]) => super.visitUnary(withOperands(node, { expr })));
  }

  override visitBinary(node: Binary): Value {
    return this.#unless([node.left, node.right], ([left, right]) =>
      super.visitBinary(withOperands(node, { left, right })),
    );
  }

  override visitFunctionCall(node: FunctionCall): Value {
    return this.#unless(node.args, (args) => super.visitFunctionCall(withOperands(node, { args })));
  }

  override visitLogical({ operator, args }: Logical): Value {
    const values = args.map((arg) => arg.accept(this));
    const decides = (value: Value): boolean => !isUnknown(value) && truthy(value) === (operator.type === TokenType.OR);
    return values.find(decides) ?? values.find(isUnknown) ?? values.at(-1) ?? new data.Null();
  }

  override visitIndexAccess(node: IndexAccess): Value {
    const path = pathOf(node);
    const assumed = ASSUMED.find(([pattern]) => pattern.test(path));
    if (assumed) return new data.StringData(assumed[1]);
    if (!path.startsWith('job.services') && ONLY_KNOWN_IN_CI.test(path)) return new data.StringData(unknown(path));
    return this.#unless([node.expr], ([expr]) => super.visitIndexAccess(withOperands(node, { expr })));
  }
}

function withOperands<Node extends Expr>(node: Node, operands: Partial<Node>): Node {
  return Object.assign(Object.create(node) as Node, operands);
}

function pathOf(node: Expr): string {
  const { name, expr, index, literal } = node as Partial<IndexAccess> & { name?: { lexeme: string }; literal?: Value };
  if (expr && index) return `${pathOf(expr)}.${pathOf(index)}`;
  return name?.lexeme.toLowerCase() ?? literal?.coerceString() ?? '*';
}

function evaluate(source: string, contexts: Contexts): Value {
  try {
    const tree = new Parser(new Lexer(source).lex().tokens, NAMES, [...FUNCTIONS.values()]).parse();
    const used = NAMES.filter((name) => source.toLowerCase().includes(name));
    const json = JSON.stringify(Object.fromEntries(used.map((name) => [name, contexts[name] ?? {}])));
    return new PartialEvaluator(tree, JSON.parse(json, data.reviver), FUNCTIONS).evaluate();
  } catch {
    return new data.StringData(unknown(source.trim().replace(/\s+/g, ' ')));
  }
}

/** A scalar as text, with its expressions filled in. */
export function fill(value: unknown, contexts: Contexts): string {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return '';
  const text = value.replace(EXPRESSION, (_, source: string) => evaluate(source, contexts).coerceString());
  return text.length > LONGEST_VALUE ? unknown('a very long value') : text;
}

/** Any value with its expressions filled in. One that is a single expression may give a list or a table. */
export function resolve(value: unknown, contexts: Contexts): unknown {
  if (Array.isArray(value)) return value.map((item) => resolve(item, contexts));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item, contexts)]));
  if (typeof value !== 'string') return value;
  const [first] = value.matchAll(EXPRESSION);
  if (first?.[0] !== value.trim()) return fill(value, contexts);
  return JSON.parse(JSON.stringify(evaluate(first[1] ?? '', contexts), data.replacer));
}

/** Whether an `if` holds, or `undefined` when only CI can know. */
export function conditionHolds(condition: unknown, contexts: Contexts): boolean | undefined {
  if (condition === undefined || condition === null) return true;
  if (typeof condition !== 'string') return Boolean(condition);
  const source = condition.replace(EXPRESSION, '($1)').replace(/\bsecrets\.\w+/g, "''");
  const value = evaluate(source, { ...contexts, env: JSON.parse(withoutSecrets(JSON.stringify(contexts.env ?? {}))) });
  return isUnknown(value) ? undefined : truthy(value);
}
