import { collect } from '../../ecosystems/rules.ts';
import type { Candidate } from '../candidate.ts';
import type { Witnessed } from './find.ts';

const MISSING_NAME = collect(({ output }) => output?.missingName);

/** Whether the witnesses may fail on the old code for no other reason than that it lacks what they load or call. */
export async function onlyMissNewCode(candidate: Candidate, { witnesses, output }: Witnessed): Promise<boolean> {
  if (witnesses.every(({ kind }) => kind === 'load')) return true;
  if (witnesses.some(({ kind }) => kind === 'metric') || /AssertionError|^E +assert |Expected:/m.test(output))
    return false;
  // A dynamic language loads such a test, and fails it at the call.
  const names = MISSING_NAME.flatMap((pattern) => pattern.exec(output)?.slice(1).find(Boolean) ?? []);
  const { repository, baseline, commit } = candidate;
  const paths = (await candidate.originals()).restore.source.map(({ path }) => path);
  const wordsAt = async (tree: string): Promise<Set<string>> =>
    new Set([...(await repository.readAll(tree, paths)).values()].flatMap((text) => text.match(/\w+/g) ?? []));
  if (names.length === 0) return false;
  const [before, after] = [await wordsAt(baseline.commit), await wordsAt(commit)];
  return names.some((name) => after.has(name) && !before.has(name));
}
