import { checkLabel } from '../../goal/contract/check.ts';
import { describeResult } from '../../goal/state/checks.ts';
import type { AgentEvent, AgentName, GoalChange, RunEvent } from '../../goal/state/run-events.ts';
import { clip } from '../../lib/text/clip.ts';
import { gistOf } from '../tool-call.ts';

const OUTCOMES = { passed: 'passed', failed: 'failed', held: 'needs approval', skipped: 'none' };

/** One event as plain text, which is empty for what a log does not show. */
export function runEventText(event: Exclude<RunEvent, GoalChange>): string {
  if (event.type === 'agent') return agentText(event.by, event.event);
  if (event.type === 'diff') return '';
  if (event.type !== 'turn') return event.text;
  const { checks, gates, notes } = event.turn;
  return [
    ...checks.map((result) => `${checkLabel(result)}: ${describeResult(result)}`),
    ...gates.map(
      ({ title, outcome, note, approvedBy }) =>
        `${title} (${approvedBy ? 'approved' : OUTCOMES[outcome]}): ${clip(note, 300)}`,
    ),
    ...notes,
  ]
    .map((line) => `  ${line}`)
    .join('\n');
}

function agentText(by: AgentName, event: AgentEvent): string {
  const line = (name: string, text: string): string =>
    `  ${by}: ${clip(name, 40)} ${clip(text.replace(/\s+/g, ' '), 200)}`;
  if (event.type === 'call') return line(event.name, gistOf(event.arguments));
  return event.type === 'result' && event.isError ? line(event.name, event.text) : '';
}
