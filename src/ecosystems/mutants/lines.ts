import type { Span } from './tree.ts';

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
