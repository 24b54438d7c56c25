import { checkLabel, describeResult } from '../goal/evidence.ts';
import { clip } from '../goal/excerpt.ts';
import type { Progress } from '../goal/progress.ts';

/** One event as plain text. */
export function progressText(progress: Progress): string {
  if (progress.type === 'tool')
    return `  ${progress.by}: ${clip(progress.name, 40)} ${clip(progress.arguments.replace(/\s+/g, ' '), 200)}`;
  if (progress.type !== 'turn') return progress.text;
  const { checks, gates, notes } = progress.turn;
  return [
    ...checks.map((result) => `${checkLabel(result)}: ${describeResult(result)}`),
    ...gates.map(({ gate, outcome, note }) => `gate ${gate} ${outcome}: ${clip(note, 300)}`),
    ...notes,
  ]
    .map((line) => `  ${line}`)
    .join('\n');
}
