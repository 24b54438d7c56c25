import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { context } from '@actions/github';
import type { Bot } from '../bot/context.ts';
import type { Machine } from '../loop/run.ts';
import { GoalStore } from '../store/goal-store.ts';
import { Remote } from '../workspace/remote.ts';
import { Repository } from '../workspace/repository.ts';
import { removeFolder, Workspace } from '../workspace/workspace.ts';

export interface Credentials {
  token: string;
  apiKey: string | undefined;
}

/** Sets up this job's private folder, and takes it and any change to the host away afterwards. */
export async function withMachine<T>(
  { settings, secrets, site }: Bot,
  { token, apiKey }: Credentials,
  cancelled: AbortSignal,
  work: (machine: Machine) => Promise<T>,
): Promise<T> {
  const host = process.env;
  const folder = await realpath(await mkdtemp(join(host.RUNNER_TEMP ?? tmpdir(), 'goalkeeper-')));
  let opening: Promise<Workspace> | undefined;
  try {
    const repository = await Repository.create(join(folder, 'repository'), host.PATH);
    const remote = new Remote(repository, `${site.url}.git`, token, host);
    const rules = {
      folder,
      repository,
      host,
      secrets,
      origin: remote.url,
      isolate: settings.sandbox,
      network: settings.network,
      passed: settings.env,
    };
    return await work({
      runner: { run: `${context.runId}`, attempt: context.runAttempt || 1, holder: randomUUID() },
      settings,
      apiKey,
      secrets,
      repository,
      remote,
      store: new GoalStore(repository, remote, settings['state-refs'], secrets),
      workspace: () => (opening ??= Workspace.open(rules)),
      cancelled,
    });
  } finally {
    await opening?.then(
      (workspace) => workspace.close(),
      () => {},
    );
    // A cancelled job has seconds left, and the runner empties its temp folder anyway.
    if (!cancelled.aborted) await removeFolder(folder);
  }
}
