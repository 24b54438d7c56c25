import { isContentRefusal, isRefusal } from '../../git/failures.ts';
import type { GoalEvent } from '../../goal/state/events.ts';
import type { Fork } from '../../goal/state/fork.ts';
import { BranchRefused } from '../../goal/store/goal-store.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { BranchRun } from './work.ts';

/** In characters. It is more than a post shows, so a patch that is cut here never looks whole there. */
const LONGEST_KEPT_TEXT = 20_000;
/** GitHub takes no larger file, and says so only after the upload. */
const LARGEST_PATCH = 100 * 2 ** 20;

/** Brings a fork's pinned commit, and the commits that earlier runs made on it, into the run's private repository. */
export async function fetchFork(
  { repository, remote }: Pick<BranchRun, 'repository' | 'remote'>,
  { pull, commit, work }: Fork,
  signal?: AbortSignal,
): Promise<string> {
  // The pull request's ref may have later commits, so it is fetched only from a server that gives none by its id.
  if (!(await remote.obtain(commit, signal))) await remote.fetch(`refs/pull/${pull}/head`, signal);
  if (!(await repository.has(commit))) {
    const gone = `#${pull} no longer has the commit ${commit.slice(0, 7)} that the command was for.`;
    throw new Halt('unsupported_repository', gone, undefined, 'Read what it has now, and give a new command.');
  }
  if (work)
    await repository.git(['unpack-objects'], { input: await repository.bytes(['cat-file', 'blob', work.pack]) });
  return commit;
}

/** Saves a commit on a fork's pull request in the state, in place of a push. The server may refuse its content in the same way. */
export async function keepForkWork(
  { lease, repository }: BranchRun,
  fork: Fork,
  event: Extract<GoalEvent, { type: 'work_pushed' }>,
): Promise<void> {
  const patch = await repository.writePatch(fork.commit, await repository.treeOf(event.head));
  if (Number(await repository.git(['cat-file', '-s', patch])) > LARGEST_PATCH)
    throw new BranchRefused('The patch is over the file size limit of 100 MB.');
  const input = `${event.head}\n^${fork.commit}\n`;
  const pack = await repository.writeBlob(await repository.bytes(['pack-objects', '--revs', '--stdout'], { input }));
  const text = (await repository.bytes(['cat-file', 'blob', patch])).toString('utf8', 0, 4 * LONGEST_KEPT_TEXT);
  const work = { pack, patch, text: clip(text, LONGEST_KEPT_TEXT) };
  await lease.saveWith([], { event: { ...event, fork: { ...fork, work } } }).catch((error: unknown) => {
    throw isRefusal(error) && isContentRefusal(error.output) ? new BranchRefused(error.output) : error;
  });
}
