import { collect } from '../../../ecosystems/rules.ts';
import type { Candidate } from '../../candidate.ts';
import { originalsOf } from '../../originals/originals.ts';
import type { Witnessed } from './find.ts';

const MISSING_NAME = collect(({ output }) => output?.missingName);

/** The names that a failure says the code lacks. There are none if an assertion fails too. */
export function missingNamesIn(output: string): string[] {
  if (/AssertionError|^E +assert |Expected:/m.test(output)) return [];
  const matches = MISSING_NAME.flatMap((pattern) => [...output.matchAll(new RegExp(pattern, `${pattern.flags}g`))]);
  return [...new Set(matches.flatMap((match) => match.slice(1).find(Boolean) ?? []))];
}

/** Whether the witnesses may fail on the old code for no other reason than that it lacks what they load or call. */
export async function onlyMissNewCode(candidate: Candidate, { witnesses, output }: Witnessed): Promise<boolean> {
  if (witnesses.every(({ kind }) => kind === 'load')) return true;
  if (witnesses.some(({ kind }) => kind === 'metric')) return false;
  // A dynamic language loads such a test, and fails it at the call.
  const names = missingNamesIn(output);
  const { repository, baseline, commit } = candidate;
  const paths = (await originalsOf(candidate)).restore.source.map(({ path }) => path);
  const wordsAt = async (tree: string): Promise<Set<string>> =>
    new Set([...(await repository.readAll(tree, paths)).values()].flatMap((text) => text.match(/\w+/g) ?? []));
  if (names.length === 0) return false;
  const before = await wordsAt(baseline.commit);
  const after = await wordsAt(commit);
  return names.some((name) => after.has(name) && !before.has(name));
}
