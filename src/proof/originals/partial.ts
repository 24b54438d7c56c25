import { type CheckResult, type CheckRun, isPassing, resultFor } from '../../goal/state/checks.ts';
import type { Candidate } from '../candidate.ts';
import { compareTests } from '../checks/compare-tests.ts';
import { companionsOf, partOf, selectIn, withPart } from '../trials/partial-runs.ts';
import { originalsOf } from './originals.ts';

/**
 * The baseline's tests on the worker's code, from the clean room's run and a run of only the files that differ.
 * It can only confirm: where the changed files could affect other tests, or anything is amiss, it gives `undefined`.
 */
export function withOriginalFiles(candidate: Candidate): Promise<CheckRun | undefined> {
  return candidate.once('original files', () => runOriginalFiles(candidate));
}

async function runOriginalFiles(candidate: Candidate): Promise<CheckRun | undefined> {
  const { restore, testing } = await originalsOf(candidate);
  const clean = await candidate.cleanRoom();
  const others = [...restore.configuration, ...restore.granted, ...restore.approved];
  if (restore.tests.length === 0 || others.length > 0) return undefined;
  // Tests reach each other through a service too.
  if (candidate.checkRunner.recipe.services.length > 0) return undefined;
  const paths = restore.tests.map(({ path }) => path);
  const tree = await candidate.repository.edit(candidate.commit, restore.tests);

  // Nothing is run until every changed file is known to be a plain test file with a process of its own.
  const covered = new Set<string>();
  for (const { check } of testing) {
    for (const version of [candidate.commit, tree]) {
      const selection = await selectIn(candidate, version, check, paths);
      if (!selection || (selection.files.length > 0 && !selection.isIsolated)) return undefined;
      for (const path of selection.files) covered.add(path);
    }
  }
  if (!paths.every((path) => covered.has(path))) return undefined;

  const checks: CheckResult[] = [];
  const rewritten = [...clean.rewritten];
  for (const { check } of testing) {
    const part = await partOf(candidate, check, paths);
    const original =
      part && (await selectIn(candidate, tree, check, [...paths, ...(await companionsOf(candidate, check, part))]));
    const before = resultFor(candidate.baseline.checks, check);
    if (!part || part.hasLeftovers || !original || !before) return undefined;
    const trial = { tree, checks: [{ command: original.command, without: check.without }], builds: part.builds };
    const run = original.files.length > 0 ? await candidate.trials.run(trial) : undefined;
    const [ran] = candidate.withoutKnown(run?.checks.map((result) => ({ ...result, command: check.command })) ?? []);
    const result = part.own || ran ? withPart(check, part, ran) : check;
    if (run?.setupFailure || !isPassing(result) || compareTests(before, result).fault) return undefined;
    checks.push(result);
    rewritten.push(...(run?.rewritten ?? []));
  }
  return { checks, rewritten, seconds: 0 };
}
