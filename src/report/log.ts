import { checkLabel, describeResult } from '../goal/evidence.ts';
import { clip } from '../goal/excerpt.ts';
import type { Change, Progress } from '../goal/progress.ts';

/** One event as plain text. */
export function progressText(progress: Exclude<Progress, Change>): string {
  if (progress.type === 'tool')
    return `  ${progress.by}: ${clip(progress.name, 40)} ${clip(gist(progress.arguments).replace(/\s+/g, ' '), 200)}`;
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

/** The command, the path or the status is what a reader wants of a call. */
function gist(json: string): string {
  try {
    const { command, path, pattern, status, decision } = JSON.parse(json) as Record<string, unknown>;
    return [command, path, pattern, status, decision].find((value) => typeof value === 'string') ?? '';
  } catch {
    return json;
  }
}
