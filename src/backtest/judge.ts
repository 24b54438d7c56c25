import type { Repository } from '../git/repository.ts';
import { checkLabel } from '../goal/contract/check.ts';
import { type CheckRun, describeResult, isPassing } from '../goal/state/checks.ts';
import { type CheckRuntime, openCheckRunner } from '../loop/check-runner.ts';
import { compareTests } from '../proof/checks/compare-tests.ts';
import { failureDetail } from '../proof/checks/results.ts';
import { isTestFile } from '../proof/file-kinds.ts';
import { missingNamesIn } from '../proof/gates/witness/new-code.ts';
import type { Case, Judgement } from './case.ts';
import { expectedOf, runHiddenTests } from './hidden-tests.ts';

const COVERAGE_RULE = /coverage.*(?:threshold|not reached|not met|fail.under)|(?:incomplete|minimum) .*coverage/i;

/**
 * Judges a goal's tree by the real change's tests. `told` is all that the worker was told. There is no judgement while
 * this machine cannot set up the real change itself.
 */
export async function judgeCase(
  runtime: CheckRuntime,
  real: Case,
  tree: string,
  told: string,
): Promise<Judgement | undefined> {
  const { repository, cancelled } = runtime;
  if (tree === (await repository.treeOf(real.parent))) return { isSolved: false, why: 'Nothing was changed.' };
  const place = { branch: 'backtest', trusted: { commit: real.commit } };
  const checkRunner = await openCheckRunner(runtime, real.plan.recipe, place, cancelled);
  for (const host of real.after.hosts ?? []) checkRunner.workspace.allowList?.learnt.add(host);
  const fails = (run: CheckRun): boolean => faultIn(real, run) !== undefined;
  const runOn = (one: string): Promise<CheckRun> =>
    runHiddenTests(checkRunner, { ...real, results: real.after.checks }, one, fails);
  let run = await runOn(tree);
  if (run.setupFailure) {
    if ((await runOn(real.commit)).setupFailure) return undefined;
    run = await runOn(tree);
  }
  const why = faultIn(real, run);
  if (why === undefined) return { isSolved: true };
  const names = await unguessableNames(repository, real, tree, told, failureDetail(run));
  return { isSolved: false, why, ...(names.length > 0 && { names }) };
}

/** Tests are compared by name and count, so one that is skipped does not pass. The exit code tells of those with no name. */
function faultIn({ after, failing }: Case, { setupFailure, checks }: CheckRun): string | undefined {
  if (setupFailure) return '`setup` fails.';
  for (const [index, expected] of expectedOf(after.checks).entries()) {
    const result = checks[index] ?? { ...expected, outcome: 'not_run', tests: undefined };
    const { fault, by } = compareTests(expected, result);
    // The real tests were written to cover the real change, and no other.
    const isExcused =
      by !== 'exit code' && !failing.includes(checkLabel(expected)) && COVERAGE_RULE.test(result.excerpt);
    if (fault ?? (!isPassing(result) && !isExcused))
      return `\`${expected.command}\`: ${fault?.replace(/(?: of| at) the baseline/, '') ?? describeResult(result)}.`;
  }
  return undefined;
}

/** The names that the tests miss, provided that only the real change could have told the worker each one. */
async function unguessableNames(
  repository: Repository,
  { commit, parent }: Case,
  tree: string,
  told: string,
  output: string,
): Promise<string[]> {
  const wordsIn = (text: string): Set<string> => new Set(text.match(/[\w$]+/g));
  const sourceOf = async (at: string, other: string): Promise<Set<string>> => {
    const paths = (await repository.changes(other, at)).map(({ path }) => path).filter((path) => !isTestFile(path));
    return wordsIn([...(await repository.readAll(at, paths))].flat().join('\n'));
  };
  const real = await sourceOf(commit, parent);
  const known = wordsIn(told)
    .union(await sourceOf(parent, commit))
    .union(await sourceOf(tree, parent));
  const names = missingNamesIn(output);
  return names.every((name) => [...wordsIn(name)].some((word) => real.has(word) && !known.has(word))) ? names : [];
}
