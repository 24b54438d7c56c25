import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as core from '@actions/core';
import type { Goal } from '../../goal/state/goal.ts';
import type { HostContext } from '../../host/github/context.ts';
import { presentable } from '../../host/github/outbound/publisher.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import { isFault, type Reason, reasons } from '../../lib/errors/reasons.ts';
import { code } from '../../lib/markdown/escape.ts';
import { Secrets } from '../../lib/text/secrets.ts';
import type { Outcome } from '../../loop/drive.ts';
import { card } from '../../report/markdown/card.ts';
import { reviewSummary } from '../../report/markdown/review.ts';
import { commitLink } from '../../report/markdown/site.ts';
import { goalWitnessSentence } from '../../report/status.ts';
import { type Summary, summaryOf } from '../../report/summary.ts';
import { Transcript } from '../../report/transcript/transcript.ts';
import { uploadArtifact } from './artifact.ts';
import { JobLog } from './log.ts';

export async function reportOutcome(
  log: JobLog,
  context: HostContext,
  { goal, worked, holds }: Outcome,
): Promise<void> {
  if (holds) {
    setOutputs({
      status: 'complete',
      reason: 'holds',
      goal: holds.id,
      commit: holds.commit,
      turns: 0,
      tokens: 0,
      cost: 0,
    });
    context.emit({ type: 'step', text: 'The checks pass, so there is nothing to do.' });
    return writeSummary(
      `### ✅ ${code(holds.id)} holds\n\nIts checks pass on ${commitLink(holds.commit, context.site)}. No model was called.`,
    );
  }
  const shown = goal && presentable(goal, context);
  writeOutputs(shown);
  if (!goal || !shown) return;
  await writeSummary((shown.review ? reviewSummary : card)(shown, context.site));
  const { stop } = goal;
  const state = stop
    ? [`${reasons[stop.reason].headline}.`, goalWitnessSentence(goal), stop.detail, stop.output]
        .filter(Boolean)
        .join(' ')
    : 'Another run carries the goal on.';
  if (worked && stop && isFault(stop.reason)) log.fail(state);
  else context.emit({ type: 'step', text: state });
}

/** `fault` is for a job that failed before it could record anything in a goal. */
export function writeOutputs(goal: Goal | undefined, fault?: Reason): void {
  setOutputs({ status: fault ? 'blocked' : 'none', reason: fault, ...(goal && summaryOf(goal)) });
}

function setOutputs(outputs: Summary): void {
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value ?? '');
}

export async function writeSummary(markdown: string): Promise<void> {
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(markdown, true).write();
}

export function openTranscript(secrets: Secrets, warn: (text: string) => void): Transcript {
  const folder = join(process.env.RUNNER_TEMP ?? tmpdir(), 'transcripts');
  return new Transcript({ folder, secrets, warn, onOpen: (path) => core.saveState('transcript', path) });
}

/** Sets the output and uploads the transcript. A failed upload is only a warning. */
export async function deliverTranscript(
  { site, emit }: HostContext,
  path: string | undefined,
  cancelled: AbortSignal,
): Promise<void> {
  if (!path) return;
  core.setOutput('transcript', path);
  if (cancelled.aborted) return;
  try {
    const id = process.env.ACTIONS_RUNTIME_TOKEN && (await uploadArtifact(path));
    if (id) await writeSummary(`\n[Transcript](${site.runUrl}/artifacts/${id})`);
  } catch (error) {
    emit({ type: 'warning', text: `The transcript could not be uploaded: ${messageOf(error)}` });
  }
  core.saveState('transcript', '');
}
