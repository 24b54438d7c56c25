import type { Goal } from '../../goal/state/goal.ts';
import type { Reason } from '../../lib/errors/reasons.ts';
import { type Summary, summaryOf } from '../../report/summary.ts';
import type { Job } from './job.ts';

/** `fault` is for a job that failed before it could record anything in a goal. */
export function writeOutputs(job: Job, goal: Goal | undefined, fault?: Reason): void {
  setAll(job, { status: fault ? 'blocked' : 'none', reason: fault, ...(goal && summaryOf(goal)) });
}

export function writeHolds(job: Job, { id, commit }: { id: string; commit: string }): void {
  setAll(job, { status: 'complete', reason: 'holds', goal: id, commit, turns: 0, tokens: 0, cost: 0 });
}

function setAll(job: Job, outputs: Summary): void {
  for (const [name, value] of Object.entries(outputs)) job.setOutput(name, value ?? '');
}
