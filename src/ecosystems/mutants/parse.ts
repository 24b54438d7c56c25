import type { Parser } from '@lezer/common';
import { type Node, nodesOf } from './tree.ts';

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
