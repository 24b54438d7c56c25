import { otherConstants } from './constants.ts';
import { drivesLoop, isExcluded } from './exclusions.ts';
import type { Edit, Language } from './language.ts';
import { flippedConditions, movedBoundaries, otherFunctions, otherOperators } from './operators.ts';
import { parseFile } from './parse-file.ts';
import { BINARY, isInLoopHeader, nearbyValue } from './syntax.ts';
import { is, lineFinder, type Node, overlapTest } from './tree.ts';

export interface Mutant {
  path: string;
  line: number;
  /** The original text and its replacement, each on one short line, for a report. An empty `to` is a dropped statement. */
  from: string;
  to: string;
  /** The mutant adds one to a value. */
  isOffByOne: boolean;
  /** The whole mutated file. */
  source(): string;
}

const MAX_PER_LINE = 4;
const MAX_SHOWN = 72;

/** The most telling kind comes first. */
const KINDS: readonly ((node: Node, language: Language, path: string) => Edit[])[] = [
  flippedConditions,
  (node, language, path) => language.returns(node, path),
  movedBoundaries,
  otherOperators,
  droppedStatements,
  otherFunctions,
  otherConstants,
];

/**
 * `lines` are 1-based numbers of the added or changed lines. Mutants come grouped by line, and within a line the most
 * telling first. There are none for other languages, or for a file that does not parse. `offByOne` also adds one to
 * results whose type is not known.
 */
export async function mutantsOf(
  path: string,
  source: string,
  lines: ReadonlySet<number>,
  { offByOne = false } = {},
): Promise<Mutant[]> {
  const file = lines.size > 0 ? await parseFile(path, source) : undefined;
  if (!file) return [];
  const { language, root } = file;

  const lineAt = lineFinder(source);
  const sorted = [...lines].sort((a, b) => a - b);
  const isChanged = overlapTest(source, lines);
  const nodes = nodesIn(root, (node) => isChanged(node) && !isExcluded(node) && !language.ignores(node));
  const kinds = offByOne ? [resultsPlusOne, ...KINDS] : KINDS;
  const edits = kinds.flatMap((kind) => nodes.flatMap((node) => kind(node, language, path)));
  const byLine = Map.groupBy(edits, ({ node }) => lineAt(node.start));
  return sorted.flatMap((line) =>
    mostTelling(byLine.get(line) ?? []).map((edit) => ({
      path,
      line,
      ...describeEdit(edit),
      isOffByOne: edit.text.endsWith(' + 1'),
      source: () => applyEdit(edit, source),
    })),
  );
}

function resultsPlusOne(node: Node, language: Language, path: string): Edit[] {
  return language.returns(node, path).flatMap((edit) => nearbyValue(edit.node, 'integer'));
}

function droppedStatements(node: Node, language: Language): Edit[] {
  const replacement = language.drop(node);
  return replacement && !isInLoopHeader(node) && !drivesLoop(node) ? [{ node, shown: '', ...replacement }] : [];
}

function nodesIn(node: Node, accepts: (node: Node) => boolean): Node[] {
  return accepts(node) ? [node, ...node.children.flatMap((inner) => nodesIn(inner, accepts))] : [];
}

function mostTelling(edits: readonly Edit[]): Edit[] {
  const changes = edits.filter(({ node, text }) => text !== node.text);
  const distinct = [...new Map(changes.map((edit) => [`${edit.node.start} ${edit.text}`, edit])).values()];
  const telling = distinct.filter(({ lastResort }) => !lastResort);
  return telling.length > 0 ? telling.slice(0, MAX_PER_LINE) : distinct.slice(0, 1);
}

function applyEdit({ node, text }: Edit, source: string): string {
  const original = source.slice(node.start, node.end);
  const restored = original.includes('\r\n') ? text.replaceAll('\\\n ', '\\ \n').replaceAll(' \n', '\r\n') : text;
  return source.slice(0, node.start) + restored + source.slice(node.end);
}

/** An operator is shown with its operands. A long text is cut around the place where the two differ. */
function describeEdit({ node, text, shown = text }: Edit): Pick<Mutant, 'from' | 'to'> {
  const oneLine = (side: string): string => side.replace(/\s+/g, ' ').trim();
  const isOperator = is(node.parent, BINARY) ? node.start === node.parent?.children[1]?.start : is(node, /Op$/);
  const whole = (isOperator && node.parent) || node;
  const changed = whole.text.slice(0, node.start - whole.start) + shown + whole.text.slice(node.end - whole.start);
  const from = oneLine(whole.text);
  const to = oneLine(changed);
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  const start = same > MAX_SHOWN - 12 ? same - MAX_SHOWN / 2 : 0;
  const cut = (side: string): string =>
    `${start > 0 ? '…' : ''}${side.slice(start, start + MAX_SHOWN)}${side.length > start + MAX_SHOWN ? '…' : ''}`.toWellFormed();
  return { from: cut(from), to: cut(to) };
}
