import { styleText } from 'node:util';
import type { GateResult } from '../../goal/state/proof/evidence.ts';
import { inertInLogs } from '../../lib/markdown/escape.ts';
import { printable } from '../../lib/markdown/inert.ts';
import { clip } from '../../lib/text/clip.ts';

/** The workflow's words for things, and the command line's. */
const LOCAL_WORDS: [string | RegExp, string][] = [
  ['`/goal <objective>`', '`goalkeeper run "<objective>"`'],
  ['`/goal', '`goalkeeper'],
  ['resume $3', 'resume 3usd'],
  [/(?:the secret behind )?`api-key`/g, '`OPENAI_API_KEY` (for Anthropic, `ANTHROPIC_API_KEY`)'],
  ['`sandbox: off`', '`--sandbox off`'],
  ["this job's token and key", 'all that you can'],
  ['Fix the runner', 'Fix that'],
  [/ in `setup` or an earlier step| in an earlier step|; the card shows the new limits/g, ''],
  ['the job was cancelled', 'interrupted'],
  ['GitHub refused the push', 'git refused to move the branch'],
  ["Lift the rule that GitHub's message names", "If the goal's branch is checked out, switch to another"],
  ['Reply with `goalkeeper', 'Run `goalkeeper'],
];

/** Rewords one of Goalkeeper's own sentences for the command line. Not for anyone else's text. */
export function forTerminal(text: string): string {
  return LOCAL_WORDS.reduce((local, [theirs, ours]) => local.replaceAll(theirs, () => ours), safe(text));
}

/** Makes text safe in a terminal, and in a CI log that the output may be piped into. */
export function safe(text: string): string {
  return inertInLogs(printable(text));
}

export function oneLine(text: string, limit: number): string {
  return clip(safe(text).replace(/\s+/g, ' ').trim(), limit);
}

export function mark(outcome: GateResult['outcome']): string {
  const [colour, sign] = (
    { passed: ['green', '✓'], failed: ['red', '✗'], held: ['yellow', '!'], skipped: ['dim', '-'] } as const
  )[outcome];
  return styleText(colour, sign);
}

export function indented(text: string): string {
  return safe(text).trimEnd().replace(/^/gm, '    ');
}

export function paragraphs(...blocks: (string | readonly string[] | false | undefined)[]): string {
  return blocks
    .map((block) => [block || []].flat().join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

/** A line for each row, with the cells lined up. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join('  ')
      .trimEnd(),
  );
}
