import * as core from '@actions/core';
import type { Goal } from '../goal/goal.ts';
import type { Reason } from '../goal/reasons.ts';

/** `fault` is for a job that failed before it could record anything in a goal. */
export function writeOutputs(goal: Goal | undefined, fault?: Reason): void {
  setAll({
    status: goal?.status ?? (fault ? 'blocked' : 'none'),
    reason: fault ?? goal?.stop?.reason,
    goal: goal?.id,
    branch: goal?.pushed ? goal.branch : undefined,
    commit: goal?.head,
    'pull-request': goal?.display.pullRequest?.number,
    'pull-request-url': goal?.display.pullRequest?.url,
    turns: goal?.spent.turns,
    tokens: goal?.spent.tokens,
    cost: goal?.conditions?.priced === false && goal.spent.cost === 0 ? undefined : goal?.spent.cost.toFixed(4),
  });
}

export function writeHolding({ id, commit }: { id: string; commit: string }): void {
  setAll({ status: 'complete', reason: 'holds', goal: id, commit, turns: 0, tokens: 0, cost: '0.0000' });
}

function setAll(outputs: Record<string, string | number | undefined>): void {
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value ?? '');
}

export async function writeSummary(markdown: string): Promise<void> {
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(markdown, true).write();
}
