import { Repository } from '../git/repository.ts';
import type { Goal } from '../goal/state/goal.ts';
import { isCode, isTestFile } from '../proof/file-kinds.ts';
import type { PastChange } from './case.ts';
import { withTestsOf } from './hidden-tests.ts';

export const MOST_COMMITS = 500;
/** A change of more files is a release or a mass edit, which no message describes. */
const MOST_SOURCE_FILES = 30;
const MOST_MERGED_MESSAGES = 10;
const MERGE_SUBJECT = /^Merge (?:pull request (?<pull>#\d+)|(?:remote-tracking )?branch)\b.*\n*/;
const TRAILER = /^[\w-]+-by: .*$/gim;

async function log(repository: Repository, ...args: string[]): Promise<(PastChange & { merged?: string })[]> {
  const text = await repository.git(['log', '-z', '--format=%H %aI %P%n%B', ...args]);
  return [...text.matchAll(/(\w+) (\S+) (\w+)?(?: (\w+))?.*\n([^\0]*)/g)].map(
    ([, commit = '', writtenAt = '', parent, merged, message = '']) => ({
      commit,
      writtenAt,
      parent,
      merged,
      message: message.replace(TRAILER, '').trim(),
    }),
  );
}

/** The main line's changes, the latest first. A merge says what its pull request's title and commits say. */
export async function* pastChanges(repository: Repository, tip: string): AsyncGenerator<PastChange> {
  for (const { merged, ...change } of await log(repository, '--first-parent', `-n${MOST_COMMITS}`, tip)) {
    const own = merged ? await log(repository, '--no-merges', '--reverse', `${change.parent}..${merged}`) : [];
    const messages = [
      change.message.replace(MERGE_SUBJECT, ''),
      ...own.slice(0, MOST_MERGED_MESSAGES).map(({ message }) => message),
    ];
    const pull = MERGE_SUBJECT.exec(change.message)?.groups?.pull;
    const message = [...new Set(messages.filter(Boolean))].join('\n\n').replace(/$/m, pull ? ` (${pull})` : '');
    yield { ...change, message, writtenAt: own[0]?.writtenAt ?? change.writtenAt };
  }
}

/** Why a change is no case, as far as that shows without running anything. */
export async function whyUnfit(repository: Repository, { commit, parent }: PastChange): Promise<string | undefined> {
  if (!parent) return 'no parent is in this clone';
  const changes = await repository.changes(parent, commit);
  const source = changes.filter(({ path }) => isCode(path) && !isTestFile(path));
  if (source.length === 0) return 'changed no source code';
  if (source.length > MOST_SOURCE_FILES) return `changed more than ${MOST_SOURCE_FILES} source files`;
  if (changes.some(({ path }) => isTestFile(path))) return undefined;
  // Some languages keep tests inside the source.
  const tested = await repository.changes(parent, await withTestsOf(repository, { commit, parent }, parent));
  return tested.some(({ path }) => source.some((change) => change.path === path)) ? undefined : 'changed no test';
}

/**
 * A repository that holds `commit` as `branch`, with its history and the tags in that, and no later object. A case's goal
 * is stored and worked on there, so the answer is not in its checkout and the user's repository gets no new ref.
 */
export async function createPastRepository(
  folder: string,
  from: { url: string; objectFormat?: string; path?: string },
  { commit, branch }: { commit: string; branch: string },
): Promise<void> {
  const past = await Repository.create(folder, from.path, undefined, from.objectFormat);
  await past.git(['fetch', '--quiet', '--update-shallow', from.url, `+${commit}:refs/heads/${branch}`]);
}

/** Brings a goal's work from its own repository, with what it had not committed. */
export async function fetchWork(repository: Repository, folder: string, goal: Goal, start: string): Promise<string> {
  await repository.git(['fetch', '--quiet', '--no-tags', '--update-shallow', folder, '+refs/*:refs/past/*']);
  const { head = start, patch } = goal.work;
  return patch ? repository.applyPatch(head, patch) : repository.treeOf(head);
}
