import type { Edit, Repository } from '../git/repository.ts';
import { type CheckResult, type CheckRun, failedNames, isPassing } from '../goal/state/checks.ts';
import type { CheckRunner } from '../proof/checks/check-runner.ts';
import { withoutFailuresOf } from '../proof/checks/known-failures.ts';
import { isLockFile, isRunnerConfiguration, isTestFile } from '../proof/file-kinds.ts';
import { inlineTestRestorer, isManifest, restoreManifest } from '../proof/manifests.ts';
import { Trials } from '../proof/trials/trials.ts';

interface RealChange {
  commit: string;
  parent: string;
}

const isDependency = (path: string): boolean => isManifest(path) || isLockFile(path);

/**
 * `tree` with the real change's tests and their configuration in place of its own. The tests may need the real
 * change's dependencies too.
 */
export async function withTestsOf(repository: Repository, real: RealChange, work: string): Promise<string> {
  const tree = await withDependenciesOf(repository, real, work);
  const edits: Edit[] = [];
  for (const { path, rawPath, before: own, after: theirs } of await repository.changes(tree, real.commit)) {
    const isTaken = !isDependency(path) && (isTestFile(path) || isRunnerConfiguration(path));
    const restore = isManifest(path) ? restoreManifest.bind(undefined, path) : inlineTestRestorer(path);
    if (isTaken) edits.push({ rawPath, entry: theirs });
    else if (restore && own && theirs) {
      const [hidden = '', text = ''] = await Promise.all([real.commit, tree].map((at) => repository.read(at, path)));
      const restored = restore(hidden, text);
      if (restored !== text) edits.push({ rawPath, entry: { ...own, id: await repository.writeBlob(restored) } });
    }
  }
  return repository.edit(tree, edits);
}

/** The real change without its source and its tests, if anything is then left of it that bears on the suites. */
export async function configurationOf(repository: Repository, real: RealChange): Promise<string | undefined> {
  const changes = await repository.changes(real.parent, real.commit);
  const others = changes.filter(({ path }) => !isDependency(path) && !isRunnerConfiguration(path));
  return others.length < changes.length ? repository.undo(real.commit, others) : undefined;
}

/**
 * `work` with the real change's dependencies. In a conflict it keeps all of its own, since a manifest and its lock file
 * have to agree.
 */
async function withDependenciesOf(
  repository: Repository,
  { commit, parent }: RealChange,
  work: string,
): Promise<string> {
  const changes = (await repository.changes(parent, commit)).filter(({ path }) => isDependency(path));
  if (changes.length === 0) return work;
  const theirs = await repository.edit(
    parent,
    changes.map(({ rawPath, after: entry }) => ({ rawPath, entry })),
  );
  const onParent = async (tree: string): Promise<string> =>
    repository.commit(await repository.treeOf(tree), [parent], 'Dependencies\n');
  const { tree, conflicts } = await repository.merge(await onParent(work), await onParent(theirs));
  return conflicts.length === 0 ? tree : work;
}

/** The suites that can judge: those that pass on the real change, apart from tests that they name as failing there. */
function suitesIn(results: readonly CheckResult[]): CheckResult[] {
  return results.filter(
    (result) => (result.kind ?? 'test') === 'test' && !result.metric && (isPassing(result) || passesInPart(result)),
  );
}

function passesInPart(result: CheckResult): boolean {
  return failedNames(result).length > 0 && Boolean(result.tests?.passed);
}

/**
 * Runs the real change's suites on `tree`, without the tests that fail on the real change too. A run that `fails` is
 * repeated, and counts only if it fails again.
 */
export async function runHiddenTests(
  checkRunner: CheckRunner,
  real: RealChange & { results: readonly CheckResult[] },
  tree: string,
  fails: (run: CheckRun) => boolean,
): Promise<CheckRun> {
  const { repository } = checkRunner;
  const tested = await withTestsOf(repository, real, tree);
  const checks = suitesIn(real.results);
  const builds = real.results.filter((result) => result.kind === 'build' && isPassing(result));
  await using trials = new Trials(checkRunner, real.parent, await repository.commit(tested, [real.parent], 'Tests\n'));
  const run = async (attempt: number): Promise<CheckRun> => {
    const ran = await trials.run({ tree: tested, checks, builds, attempt });
    checkRunner.limits.signal?.throwIfAborted();
    return { ...ran, checks: ran.checks.map((result, index) => withoutFailuresOf(checks[index], result)) };
  };
  const first = await run(1);
  return fails(first) ? await run(2) : first;
}

/** A suite's result on the real change, as `runHiddenTests` would give it. */
export function expectedOf(results: readonly CheckResult[]): CheckResult[] {
  return suitesIn(results).map((result) => withoutFailuresOf(result, result));
}
