import { posix } from 'node:path';
import { namesItsTests } from '../../ecosystems/read-tests.ts';
import type { FileChange } from '../../git/repository.ts';
import { type CheckResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import type { Candidate } from '../candidate.ts';
import { isCode, isPlainlyTestFile, isRunnerConfiguration, isTestFile } from '../file-kinds.ts';
import { inlineTestRestorer } from '../manifests.ts';
import { selectIn } from '../trials/partial-runs.ts';
import type { ScriptGraph } from './command-closure.ts';
import { loadersOf } from './loaders.ts';

/** What a changed file is. One that is `unsure` has to hold up both as a test and as source. */
export type FileRole = 'test' | 'source' | 'unsure';

/** Each trial costs a run of the checks. */
const MOST_TRIED = 5;
/** No language takes this for code. */
export const NOT_CODE = '\n<?php )( not code\n';

interface TestingChecks {
  /** The checks that run tests, as they ran in the clean room. */
  testing: readonly CheckResult[];
  /** One of the checks also starts a program that is no test runner, and may report only by its exit code. */
  runsScripts: boolean;
  /** The scripts that the checks run. Being loaded by one does not make a file the product's. */
  scripts: ReadonlySet<string>;
  graph: ScriptGraph;
}

/** A name is only a hint. What the product's code loads is source, and what a runner runs as a test is a test. */
export async function findRoles(candidate: Candidate, around: TestingChecks): Promise<Map<string, FileRole>> {
  const { repository, baseline, commit } = candidate;
  const changes = (await candidate.changes()).filter(
    ({ path }) => !isRunnerConfiguration(path) && !around.scripts.has(path),
  );
  const hinted = changes.filter(({ path }) => isTestFile(path) && !isPlainlyTestFile(posix.basename(path)));
  const others = changes.filter(({ path }) => !isTestFile(path) && isCode(path) && !inlineTestRestorer(path));
  const doubtful = [...hinted.filter(({ path }) => !isPlainlyTestFile(path)), ...others];
  const selected = await selectedAsTests(candidate, around, [...hinted, ...others]);
  const suspects = await suspectedOfTests(candidate, around, doubtful);

  // The baseline's imports count, so that the work cannot turn a test into source by importing it.
  const asked = [...new Set([...hinted, ...suspects, ...selected])];
  const pathsOf = (isNew: boolean): string[] => asked.filter(({ before }) => !before === isNew).map(({ path }) => path);
  const loaders = new Map([
    ...(await loadersOf(repository, baseline.commit, pathsOf(false))),
    ...(await loadersOf(repository, commit, pathsOf(true))),
  ]);
  const isProduct = (file: string): boolean =>
    !isTestFile(file) && !isRunnerConfiguration(file) && !around.scripts.has(file);

  const roles = new Map<string, FileRole>();
  let tried = 0;
  for (const change of asked) {
    const { path } = change;
    const loadedBy = loaders.get(path) ?? [];
    const mayBeRun = loadedBy.length === 0;
    const isPlain = isPlainlyTestFile(path);
    // A test file may be named in a comment or written by a script, so a mention alone does not make it source.
    if (loadedBy.some(isProduct) && !(isPlain && selected.has(change))) roles.set(path, isPlain ? 'unsure' : 'source');
    else if (isPlain || selected.has(change)) roles.set(path, 'test');
    else if (mayBeRun && suspects.has(change) && tried++ >= MOST_TRIED) roles.set(path, 'unsure');
    else if (mayBeRun && suspects.has(change) && (await isRunAsTest(candidate, around, change)))
      roles.set(path, 'test');
    else roles.set(path, isTestFile(path) ? 'unsure' : 'source');
  }
  return roles;
}

/** The files that declare tests for a check's runner. */
async function selectedAsTests(
  candidate: Candidate,
  { testing }: TestingChecks,
  changes: readonly FileChange[],
): Promise<Set<FileChange>> {
  const selected = new Set<FileChange>();
  for (const tree of [candidate.baseline.commit, candidate.commit]) {
    const some = changes.filter(({ before }) => !before === (tree === candidate.commit));
    const paths = some.map(({ path }) => path);
    for (const check of paths.length > 0 ? testing : []) {
      const files = new Set((await selectIn(candidate, tree, check, paths))?.files);
      for (const change of some.filter(({ path }) => files.has(path))) selected.add(change);
    }
  }
  return selected;
}

/** The files that hold the name of a test that ran. Where a check names no test, any file outside the product may be one. */
async function suspectedOfTests(
  { repository, commit }: Candidate,
  { testing, runsScripts, graph }: TestingChecks,
  changes: readonly FileChange[],
): Promise<Set<FileChange>> {
  const code = changes.filter(({ path }) => isCode(path));
  const isNameless = runsScripts || testing.some(({ tests }) => !tests || !namesItsTests(tests));
  const names = new Set(
    testing.flatMap(({ tests }) => tests?.cases ?? []).map(({ name }) => name.split(/ [>›] |::/).at(-1)),
  );
  const paths = code.map(({ path }) => path);
  const texts = await repository.readAll(commit, paths);
  const suspects = new Set<FileChange>();
  for (const change of code) {
    const words = [...(texts.get(change.path) ?? '').matchAll(/(["'`])(.{1,300}?)\1|\b(test\w+)/gi)];
    const holdsName = words.some(([, , quoted, word]) => names.has(quoted ?? word));
    if (holdsName || (isNameless && !(await graph.isProduct(change.path)))) suspects.add(change);
  }
  return suspects;
}

/** Source cannot be emptied without a test failing. A file of tests can, and then fewer tests run. */
async function isRunAsTest(
  candidate: Candidate,
  { testing, runsScripts }: TestingChecks,
  { path, rawPath, before, after }: FileChange,
): Promise<boolean> {
  const runWith = async (text: string): Promise<CheckResult[]> => {
    const entry = { mode: (after ?? before)?.mode ?? '100644', id: await candidate.repository.writeBlob(text) };
    const tree = await candidate.repository.edit(candidate.commit, [{ rawPath, entry }]);
    const { checks } = await candidate.trials.run({ tree, checks: testing, builds: candidate.buildsBefore(testing) });
    return candidate.withoutKnown(checks);
  };
  // Some runners refuse a file with no test in it.
  const isUnharmed = ({ tests, outcome }: CheckResult): boolean =>
    outcome === 'passed' ||
    (tests?.failed === 0 && tests.unloaded.length === 1 && path.endsWith(tests.unloaded[0] ?? ''));
  const emptied = await runWith('');
  if (emptied.length === 0 || !emptied.every(isUnharmed)) return false;
  if (emptied.some((result) => (result.tests?.passed ?? 0) < (resultFor(testing, result)?.tests?.passed ?? 0)))
    return true;
  // A check that counts no test shows that it runs the file only by failing on a broken one.
  return (runsScripts || testing.some(({ tests }) => !tests?.passed)) && !(await runWith(NOT_CODE)).every(isPassing);
}
