import type { ThrowingRules } from './language.ts';
import { type Outline, outlineOf, type Scope, STATEMENT_LIST, type Statement } from './outline.ts';
import { parseFile } from './parse-file.ts';
import { is, type Node, overlapTest, parts, type Span } from './tree.ts';

/** What changed code prints and throws when it runs. */
export const THROWN = 'goalkeeper: changed code ran';

export interface Throwing {
  source: string;
  /** The source with the changed code made to return, or unchanged where the language has no rule for that. */
  returning: string;
  /** Some change is of a kind that cannot be made to throw. */
  isPartial: boolean;
}

const NOTHING: Outline = { module: { name: '', statements: [] }, functions: [] };

const textOf = ({ tokens }: Statement): string => tokens.join(' ');
const codeOf = (statements: readonly Statement[]): string =>
  statements.map((statement) => `${statement.place} ${textOf(statement)}`).join('\n');
const scopeKey = ({ name, statements }: Scope): string => `${name}\n${codeOf(statements)}`;

/** The items whose key is more frequent among them than among `others`. */
function surplus<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const known = Map.groupBy(others, keyOf);
  return [...Map.groupBy(items, keyOf)].flatMap(([key, group]) =>
    group.length > (known.get(key)?.length ?? 0) ? group : [],
  );
}

/** The changed statements in functions. A function that only lost or moved statements is given by its signature. */
function changedStatements(old: Outline, now: Outline, isOnLines: (span: Span) => boolean): Statement[] {
  const oldByName = Map.groupBy(old.functions, ({ name }) => name);
  const newByName = Map.groupBy(now.functions, ({ name }) => name);
  const statementsOf = (scopes: Scope[]): Statement[] => scopes.flatMap(({ statements }) => statements);
  return [...newByName].flatMap(([name, scopes]) => {
    const oldScopes = oldByName.get(name) ?? [];
    const oldKeys = new Set(oldScopes.map(scopeKey));
    const added = new Set(surplus(statementsOf(scopes), statementsOf(oldScopes), textOf));
    return surplus(scopes, oldScopes, scopeKey).flatMap((scope) => {
      const changed = scope.statements.filter((statement) => added.has(statement) && statement.spans.some(isOnLines));
      const isReworked = oldKeys.size > 0 && !oldKeys.has(scopeKey(scope));
      const signature = scope.statements.slice(0, 1);
      if (changed.length === 0) return isReworked ? signature : [];
      // Nothing runs after a throw at the function's start.
      return changed[0] === signature[0] ? signature : changed;
    });
  });
}

/** Whether anything outside functions has changed, other than by more declarations, imports and exports. */
function changesModule(old: Outline, now: Outline, { declarations }: ThrowingRules): boolean {
  const isDeclaration = (statement: Statement): boolean => declarations.some((form) => form.test(textOf(statement)));
  const [oldCode, newCode] = [old, now].map(({ module }) => codeOf(module.statements.filter((s) => !isDeclaration(s))));
  const added = surplus(now.module.statements, old.module.statements, textOf).map(({ tokens }) => new Set(tokens));
  const isExtended = ({ tokens }: Statement): boolean => added.some((more) => tokens.every((token) => more.has(token)));
  const removed = surplus(old.module.statements, now.module.statements, textOf);
  // The statement that held a function with no name has changed with it.
  const lostFunctions = surplus(old.functions, now.functions, ({ name }) => name).filter(
    ({ name }) => !name.endsWith('/'),
  );
  return oldCode !== newCode || !removed.every(isExtended) || lostFunctions.length > 0;
}

/**
 * `after`, with insertions that make its changed code throw when it runs, but not when its module loads. `lines` are
 * the 1-based added or changed lines. `undefined` for a language with no parser, or if `after` does not parse.
 */
export async function madeToThrow(
  path: string,
  before: string | undefined,
  after: string,
  lines: ReadonlySet<number>,
): Promise<Throwing | undefined> {
  const file = await parseFile(path, after);
  if (!file) return undefined;
  const oldFile = await parseFile(path, before ?? '');
  const old = oldFile ? outlineOf(oldFile) : NOTHING;
  const now = outlineOf(file);
  const [oldCode, newCode] = [old, now].map(({ module, functions }) => [module, ...functions].map(scopeKey).join('\n'));
  if (oldFile && oldCode === newCode) return { source: after, returning: after, isPartial: false };

  const rules = file.language.throwing;
  // With an escape in it, the message does not show where a test or a stack trace prints the source.
  const message = THROWN.replace(' ', rules.escapedSpace ?? '\\x20');
  const changed = changedStatements(old, now, overlapTest(after, lines));
  const insertions = changed.map(({ node }) => insertionsFor(node, rules, message, after));
  const { returning } = rules;
  const returns = returning
    ? changed.flatMap(({ node }) =>
        insertionsFor(node, { ...rules, statement: () => returning, around: undefined }, message, after),
      )
    : [];
  const isWhole = oldFile !== undefined && insertions.length > 0 && insertions.every(({ length }) => length > 0);
  return {
    source: insert(after, insertions.flat()),
    isPartial: !isWhole || changesModule(old, now, rules),
    returning: insert(after, returns),
  };
}

export interface Insertion {
  offset: number;
  text: string;
}

/** What makes a statement throw before it runs, or a function as soon as it is called. */
export function insertionsFor(node: Node, rules: ThrowingRules, message: string, source: string): Insertion[] {
  const statement = rules.statement(message);
  const before = (next: Node): Insertion[] => [
    { offset: next.start, text: statement + (rules.separator?.(next, source) ?? ' ') },
  ];
  const after = (last: Node): Insertion[] => [
    { offset: last.end, text: `${last.text.endsWith(';') ? '' : ';'} ${statement}` },
  ];
  const wrap = ({ start, end }: Node, [open, close]: [string, string]): Insertion[] => [
    { offset: start, text: open },
    { offset: end, text: close },
  ];

  if (!rules.isFunction(node)) {
    if (rules.staysFirst?.(node)) return after(node);
    return is(node.parent, STATEMENT_LIST) ? before(node) : wrap(node, [`{ ${statement} `, ' }']);
  }
  const body = node.children.at(-1);
  if (!body) return [];
  if (!is(body, STATEMENT_LIST)) {
    const hasExpression = is(node, /^(Arrow|Lambda|Closure)/);
    return hasExpression && rules.around ? wrap(body, rules.around(message)) : [];
  }
  const statements = parts(body).filter((part) => !is(part, /^InnerAttribute$/));
  const first = statements.find((part) => !rules.staysFirst?.(part));
  if (first) return before(first);
  const last = statements.at(-1);
  return last ? after(last) : [{ offset: body.end - 1, text: statement }];
}

export function insert(source: string, insertions: readonly Insertion[]): string {
  const sorted = insertions.toSorted((a, b) => a.offset - b.offset);
  const pieces = sorted.map(({ offset, text }, index) => source.slice(sorted[index - 1]?.offset ?? 0, offset) + text);
  return pieces.join('') + source.slice(sorted.at(-1)?.offset ?? 0);
}
