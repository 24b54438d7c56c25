import { alternatives } from '../../ecosystems/rules.ts';
import { type CheckResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import type { Candidate } from '../candidate.ts';
import { type CommandClosure, onlyAnalyses, reportsAllItsTests, ScriptGraph } from './command-closure.ts';
import { findRoles } from './roles.ts';
import { approvedFiles, type SortedChanges, sortChanges } from './sort-changes.ts';

export const CHANGES_EXPECTATIONS = 'Changes what the tests expect';
export const KEEP_OR_EXPLAIN =
  'Make the code pass them as they were. If the goal requires this change, keep it and give the reason in changed_tests; a person must then approve.';

const MISSING_SCRIPT = alternatives(({ output }) => output?.missingScript);
const MISSING_FILE = alternatives(({ output }) => output?.missingFile);
const NOTHING_TO_RUN = new RegExp(`(?<script>${MISSING_SCRIPT})|${MISSING_FILE}`);

/** What it takes to judge the worker's code by the baseline's tests and configuration. */
interface Originals {
  restore: SortedChanges;
  /** The checks that had something to run at the baseline. */
  checks: CheckResult[];
  /** The checks among `checks` that run tests. */
  testing: { check: CheckResult; closure: CommandClosure }[];
  /** The checks whose scripts the worker had to write. */
  added: CheckResult[];
  /** The tree of any commit of the work, with the baseline's tests and configuration. */
  withOriginals: (commit: string) => Promise<string>;
}

/** The tests and configuration of the baseline that the commit changes, and the checks that they can judge. */
export function originalsOf(candidate: Candidate): Promise<Originals> {
  return candidate.once('originals', async () => findOriginals(candidate, (await candidate.cleanRoom()).checks));
}

async function findOriginals(candidate: Candidate, results: readonly CheckResult[]): Promise<Originals> {
  const { checkRunner, repository, plan, baseline, commit } = candidate;
  const files = await repository.files(baseline.commit);
  const graph = new ScriptGraph(repository, baseline.commit, files);
  const added = results.filter((check) => isWorkersOwn(resultFor(baseline.checks, check), files));
  const checks = results.filter((check) => !added.includes(check));
  const closures = await Promise.all(
    checks.map(async (check) => ({ check, closure: await graph.closure(check.command) })),
  );
  const preparing = [...checkRunner.recipe.setup, ...checkRunner.recipe.services];
  const scripts = new Set(
    [
      ...(await Promise.all(preparing.map(({ command }) => graph.closure(command)))),
      ...closures.map(({ closure }) => closure),
    ].flatMap((closure) => [...closure.files]),
  );
  const testing = closures.filter(({ closure }) => !onlyAnalyses(closure));
  const suites = testing.map(({ check }) => check).filter(({ metric }) => !metric);
  const runsScripts = testing.some(({ check, closure }) => !check.metric && !reportsAllItsTests(closure));
  const rules = {
    roles: await findRoles(candidate, { testing: suites, runsScripts, scripts, graph }),
    baseline: baseline.commit,
    scripts,
    commands: plan.checks.map(({ command }) => command),
    mayChange: plan.mayChange,
    approved: await approvedFiles(candidate),
  };
  const withOriginals = async (other: string): Promise<string> => {
    const { configuration, tests } = await sortChanges(repository, { ...rules, commit: other });
    return repository.edit(other, [...configuration, ...tests]);
  };
  const restore = await sortChanges(repository, { ...rules, commit });
  return { restore, checks, added, withOriginals, testing };
}

/** The check had nothing to run at the baseline: its script is part of the goal. */
function isWorkersOwn(before: CheckResult | undefined, files: readonly string[]): boolean {
  if (!before || isPassing(before) || before.tests?.passed || before.tests?.failed || /[&;|\n]/.test(before.command))
    return false;
  const words = before.command
    .split(/\s+/)
    .slice(1)
    .map((word) => word.replace(/^\.\/|\/$/g, ''))
    .filter((word) => /[./]/.test(word));
  const namesOldFile = [before.command.split(' ')[0]?.replace(/^\.\//, ''), ...words].some((word) =>
    files.some((path) => `${path}/`.startsWith(`${word}/`)),
  );
  const missing = NOTHING_TO_RUN.exec(before.excerpt);
  if (namesOldFile || !missing) return false;
  // Behind `npm test`, a missing file is a failure like any other; only a missing script or target is not.
  return missing.groups?.script !== undefined || words.length > 0 || before.command.startsWith('./');
}
