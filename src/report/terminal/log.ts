import { checkLabel } from '../../contract/check.ts';
import { describeResult } from '../../goal/evidence.ts';
import type { GoalChange, RunEvent } from '../../goal/run-events.ts';
import { clip } from '../../text/clip.ts';

/** One event as plain text. */
export function runEventText(event: Exclude<RunEvent, GoalChange>): string {
  if (event.type === 'tool')
    return `  ${event.by}: ${clip(event.name, 40)} ${clip(gist(event.arguments).replace(/\s+/g, ' '), 200)}`;
  if (event.type !== 'turn') return event.text;
  const { checks, gates, notes } = event.turn;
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
