import type { Repository } from '../git/repository.ts';
import { type CheckRun, describeResult, isPassing } from '../goal/proof/evidence.ts';
import { type CheckRuntime, openCheckRunner } from '../loop/check-runner.ts';
import { compareTests } from '../proof/checks/compare-tests.ts';
import { failureDetail } from '../proof/checks/results.ts';
import { isTestFile } from '../proof/file-kinds.ts';
import { missingNamesIn } from '../proof/witness/new-code.ts';
import type { Case, Judgement } from './case.ts';
import { expectedOf, runHiddenTests } from './hidden-tests.ts';

/** Judges a goal's tree by the real change's tests. `told` is all that the worker was told. */
export async function judge(runtime: CheckRuntime, real: Case, tree: string, told: string): Promise<Judgement> {
  const { repository, cancelled } = runtime;
  if (tree === (await repository.treeOf(real.parent))) return { isSolved: false, why: 'Nothing was changed.' };
  const checkRunner = await openCheckRunner(runtime, real.plan.recipe, 'backtest', cancelled);
  for (const host of real.after.hosts ?? []) checkRunner.workspace.allowList?.learnt.add(host);
  const fails = (run: CheckRun): boolean => faultIn(real, run) !== undefined;
  const run = await runHiddenTests(checkRunner, { ...real, results: real.after.checks }, tree, fails);
  const why = faultIn(real, run);
  if (why === undefined) return { isSolved: true };
  const names = await unguessableNames(repository, real, tree, told, failureDetail(run));
  return { isSolved: false, why, ...(names.length > 0 && { names }) };
}

/** Tests are compared by name and count, so one that is skipped does not pass, and a rule on coverage does not fail. */
function faultIn({ after }: Case, { setupFailure, checks }: CheckRun): string | undefined {
  if (setupFailure) return '`setup` fails.';
  for (const [index, expected] of expectedOf(after.checks).entries()) {
    const result = checks[index] ?? { ...expected, outcome: 'not_run', tests: undefined };
    const { fault, by } = compareTests(expected, result);
    if (fault ?? (by === 'exit code' && !isPassing(result)))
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
