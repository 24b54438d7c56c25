import type { Parser, Tree } from '@lezer/common';

export interface Span {
  start: number;
  end: number;
}

/** A node of a syntax tree, with the name that its grammar gives it. Tokens are nodes too, and comments are not. */
export interface Node extends Span {
  name: string;
  text: string;
  parent: Node | undefined;
  children: Node[];
  /** The whole file's comments. Only the root has them. */
  comments?: Span[];
}

// Deeper code is generated, and would overflow the stack.
const MAX_DEPTH = 400;

/** `undefined` if the tree has an error. `tree` may come from another text, as long as its offsets fit `source`. */
export function nodesOf(tree: Tree, source: string): Node | undefined {
  const open: Node[] = [];
  const comments: Span[] = [];
  let root: Node | undefined;
  let isSound = true;
  tree.iterate({
    enter({ name, type, from, to }) {
      if (type.isError || open.length > MAX_DEPTH) isSound = false;
      const isComment = name.endsWith('Comment');
      if (isComment) comments.push({ start: from, end: to });
      if (!isSound || isComment) return false;
      const parent = open.at(-1);
      const node: Node = { name, start: from, end: to, text: source.slice(from, to), parent, children: [] };
      parent?.children.push(node);
      root ??= node;
      open.push(node);
      return true;
    },
    leave: () => void open.pop(),
  });
  if (root) root.comments = comments;
  return isSound ? root : undefined;
}

export function sibling(node: Node, offset: number): Node | undefined {
  const all = node.parent?.children ?? [];
  return all[all.indexOf(node) + offset];
}

export function ancestor(node: Node, names: RegExp): Node | undefined {
  let found = node.parent;
  while (found && !names.test(found.name)) found = found.parent;
  return found;
}

export function child(node: Node | undefined, names: RegExp): Node | undefined {
  return node?.children.find(({ name }) => names.test(name));
}

/** The children that are not punctuation. */
export function parts(node: Node | undefined): Node[] {
  return node?.children.filter(({ name }) => /^\w/.test(name)) ?? [];
}

export function is(node: Node | undefined, names: RegExp): boolean {
  return node !== undefined && names.test(node.name);
}

/** The outermost nodes under `node` that `matches` accepts. */
export function outermost(node: Node, matches: (node: Node) => boolean): Node[] {
  return node.children.flatMap((inner) => (matches(inner) ? [inner] : outermost(inner, matches)));
}

/** Valid code that a grammar rejects, and a text of the same length that it accepts. */
export type StandIn = readonly [pattern: RegExp, replace: (text: string) => string];

export const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** Stand-ins are only patterns and may match too much, so they are tried only on a file that is otherwise rejected. */
export function parse(parser: Parser, source: string, standIns: readonly StandIn[]): Node | undefined {
  const root = nodesOf(parser.parse(source), source);
  if (root) return root;
  const plainer = standIns.reduce((text, [pattern, replace]) => text.replace(pattern, replace), source);
  return plainer === source ? undefined : nodesOf(parser.parse(plainer), source);
}

/** How many of the ascending numbers are at most `limit`. */
function countUpTo(numbers: readonly number[], limit: number): number {
  let low = 0;
  let high = numbers.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function lineFinder(source: string): (offset: number) => number {
  const starts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  return (offset) => countUpTo(starts, offset);
}

/** Tells whether a span of `source` touches one of the 1-based `lines`. */
export function overlapTest(source: string, lines: ReadonlySet<number>): (span: Span) => boolean {
  const lineAt = lineFinder(source);
  const sorted = [...lines].sort((a, b) => a - b);
  return ({ start, end }) => (sorted[countUpTo(sorted, lineAt(start) - 1)] ?? Infinity) <= lineAt(end);
}
