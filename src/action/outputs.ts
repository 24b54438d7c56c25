import * as core from '@actions/core';
import type { Reason } from '../errors/reasons.ts';
import type { Goal } from '../goal/goal.ts';
import { type Summary, summaryOf } from '../report/summary.ts';

/** `fault` is for a job that failed before it could record anything in a goal. */
export function writeOutputs(goal: Goal | undefined, fault?: Reason): void {
  setAll({ status: fault ? 'blocked' : 'none', reason: fault, ...(goal && summaryOf(goal)) });
}

export function writeHolding({ id, commit }: { id: string; commit: string }): void {
  setAll({ status: 'complete', reason: 'holds', goal: id, commit, turns: 0, tokens: 0, cost: 0 });
}

function setAll(outputs: Summary): void {
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value ?? '');
}

export async function writeSummary(markdown: string): Promise<void> {
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(markdown, true).write();
}
