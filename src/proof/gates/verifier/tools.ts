import * as z from 'zod';
import { defineTool, type Tool, ToolError } from '../../../agents/tool.ts';
import { bashTool } from '../../../agents/tools/bash.ts';
import { readTool } from '../../../agents/tools/read.ts';
import { clip, clipMiddle, count } from '../../../lib/text/clip.ts';
import type { SandboxedCheckout } from '../../../sandbox/checkout.ts';
import type { Candidate } from '../../candidate.ts';
import { type Comparison, compare, type LinePair, splitInput } from './comparison.ts';
import { describeSaved } from './pictures.ts';

const MOST_COMPARISONS = 16;
const LONGEST_COMMAND = 12_000;
const LONGEST_RESULT = 16_000;
const LONGEST_LINE = 300;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** The checkout is made ready at the first call, since many verdicts need none, and again after each comparison. */
export function verifierTools(candidate: Candidate, comparisons: Comparison[]): Tool[] {
  const { trials, commit, checkRunner } = candidate;
  let ready: Promise<SandboxedCheckout> | undefined;
  const checkout = (): Promise<SandboxedCheckout> =>
    (ready ??= trials.checkouts.holding(commit, 'restored').then((prepared) => prepared.checkout));
  const compareTool = defineTool(
    'compare',
    'Run one command on the old code and on the new, and see the lines that differ. Each side is a clean checkout with none of your files, so the command must hold its whole script, as in a heredoc. It ends your background commands.',
    z.object({ command: z.string().max(LONGEST_COMMAND) }),
    async ({ command }, { limit }) => {
      if (command.includes('\0')) throw new ToolError('The command holds a NUL.');
      if (comparisons.length === MOST_COMPARISONS)
        throw new ToolError(`${MOST_COMPARISONS} comparisons are the most. Give your verdict.`);
      ready = undefined;
      const comparison = await compare(candidate, command);
      const text = describeComparison(comparison, comparisons.push(comparison), Math.min(limit, LONGEST_RESULT));
      const { lines, images } = describeSaved(comparison);
      return { text: [text, ...lines].join('\n'), images };
    },
  );
  return [
    bashTool(checkout, checkRunner.limits.seconds),
    readTool({ readFile: async (path) => (await checkout()).readFile(path) }),
    compareTool,
  ];
}

/** What the verifier is shown of a comparison. Its differences are numbered, so that a verdict can name them. */
export function describeComparison({ old, now, differences, same }: Comparison, number: number, limit: number): string {
  const [before, after] = [old, now].map(({ outcome }) => (outcome === 'passed' ? 'passes' : 'fails'));
  const heading = `Comparison ${number} ${before} on the old code and ${after} on the new.`;
  // A script that is broken, or that reaches nothing, also prints the same on both sides.
  if (differences.length === 0)
    return `${heading} Both print the same ${count(same, 'line')}:\n${clipMiddle(now.output, Math.min(limit, 1500))}`;
  const rows = differences.map((pair, index) => describePair(pair, index + 1));
  const size = rows.reduce((sum, row) => sum + row.length + 1, 0);
  // Nested loops repeat their inputs at a fixed step, so a sample at a fixed step would miss some kinds altogether.
  const shown = rows.filter((_, index) => (index * GOLDEN_RATIO) % 1 < limit / size);
  return [
    `${heading} Lines that are the same: ${same}. Lines that differ: ${differences.length}.`,
    shown.length < rows.length &&
      `Only ${shown.length} rows are shown. Leave out the inputs that are meant to differ, and compare again.`,
    ...shown,
  ]
    .filter(Boolean)
    .join('\n');
}

function describePair(pair: LinePair, row: number): string {
  const { input, before, after } = splitInput(pair);
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  // A long line keeps its start, and the place where it begins to differ.
  const fit = (line: string): string =>
    clip(shared < LONGEST_LINE / 2 ? line : `${line.slice(0, 80)}…${line.slice(shared - 40)}`, LONGEST_LINE);
  const parts = [
    input && clip(input, LONGEST_LINE),
    pair.before && `old: ${fit(before)}`,
    pair.after && `new: ${fit(after)}`,
  ];
  return `${row}. ${parts.filter(Boolean).join(' | ')}`;
}
