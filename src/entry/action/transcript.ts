import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Bot } from '../../host/github/context.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { Transcript } from '../../report/transcript/transcript.ts';
import type { Job } from './job.ts';

export function openTranscript(job: Job, secrets: Secrets, warn: (text: string) => void): Transcript {
  const folder = join(job.env.RUNNER_TEMP ?? tmpdir(), 'transcripts');
  return new Transcript({ folder, secrets, warn, onOpen: (path) => job.saveState('transcript', path) });
}

/** Sets the output, and uploads the page. Whatever goes wrong here fails nothing. */
export async function deliverTranscript(job: Job, { site, emit }: Bot, path: string | undefined): Promise<void> {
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
