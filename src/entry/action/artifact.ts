import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** The artifact client would otherwise retry for minutes. */
const PATIENCE_MS = 60_000;

/** Uploads one file unzipped, so that a browser opens it. Returns the artifact's id. */
export async function uploadArtifact(path: string): Promise<number | undefined> {
  const { default: client } = await import('@actions/artifact');
  const upload = client.uploadArtifact(basename(path), [path], dirname(path), { skipArchive: true });
  const late = sleep(PATIENCE_MS, undefined, { ref: false }).then(() =>
    Promise.reject(new Error('GitHub did not answer in time.')),
  );
  return (await Promise.race([upload, late])).id;
}
