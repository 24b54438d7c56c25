import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Goal } from '../../goal/state/goal.ts';
import { stopWordings } from '../../goal/state/stop-wordings.ts';
import type { HostContext } from '../../host/github/context.ts';
import { presentable } from '../../host/github/outbound/publisher.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import { isFault, type Reason } from '../../lib/errors/reasons.ts';
import { code } from '../../lib/markdown/escape.ts';
import { Secrets } from '../../lib/text/secrets.ts';
import type { Outcome } from '../../loop/drive.ts';
import { card } from '../../report/markdown/card.ts';
import { commitLink } from '../../report/markdown/site.ts';
import { goalWitnessSentence } from '../../report/status.ts';
import { type Summary, summaryOf } from '../../report/summary.ts';
import { Transcript } from '../../report/transcript/transcript.ts';
import type { Job } from './job.ts';
import { JobLog } from './log.ts';

export async function reportOutcome(
  job: Job,
  log: JobLog,
  context: HostContext,
  { goal, worked, holds }: Outcome,
): Promise<void> {
  if (holds) {
    writeHolds(job, holds);
    context.emit({ type: 'step', text: 'The checks pass, so there is nothing to do.' });
    return job.writeSummary(
      `### ✅ ${code(holds.id)} holds\n\nIts checks pass on ${commitLink(holds.commit, context.site)}. No model was called.`,
    );
  }
  writeOutputs(job, goal);
  if (!goal) return;
  await job.writeSummary(card(presentable(goal, context), context.site));
  const { stop } = goal;
  const state = stop
    ? [`${stopWordings[stop.reason].headline}.`, goalWitnessSentence(goal), stop.detail, stop.output]
        .filter(Boolean)
        .join(' ')
    : 'Another run carries the goal on.';
  if (worked && stop && isFault(stop.reason)) log.fail(state, context.secrets);
  else context.emit({ type: 'step', text: state });
}

/** `fault` is for a job that failed before it could record anything in a goal. */
export function writeOutputs(job: Job, goal: Goal | undefined, fault?: Reason): void {
  setAll(job, { status: fault ? 'blocked' : 'none', reason: fault, ...(goal && summaryOf(goal)) });
}

function writeHolds(job: Job, { id, commit }: { id: string; commit: string }): void {
  setAll(job, { status: 'complete', reason: 'holds', goal: id, commit, turns: 0, tokens: 0, cost: 0 });
}

function setAll(job: Job, outputs: Summary): void {
  for (const [name, value] of Object.entries(outputs)) job.setOutput(name, value ?? '');
}

export function openTranscript(job: Job, secrets: Secrets, warn: (text: string) => void): Transcript {
  const folder = join(job.env.RUNNER_TEMP ?? tmpdir(), 'transcripts');
  return new Transcript({ folder, secrets, warn, onOpen: (path) => job.saveState('transcript', path) });
}

/** Sets the output and uploads the transcript. A failed upload is only a warning. */
export async function deliverTranscript(
  job: Job,
  { site, emit }: HostContext,
  path: string | undefined,
): Promise<void> {
  if (!path) return;
  job.setOutput('transcript', path);
  if (job.cancelled.aborted) return;
  try {
    const id = job.env.ACTIONS_RUNTIME_TOKEN && (await job.upload(path));
    if (id) await job.writeSummary(`\n[Transcript](${site.runUrl}/artifacts/${id})`);
  } catch (error) {
    emit({ type: 'warning', text: `The transcript could not be uploaded: ${messageOf(error)}` });
  }
  job.saveState('transcript', '');
}
