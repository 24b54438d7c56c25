import { alternatives } from '../../ecosystems/rules.ts';
import type { CheckRun } from '../../goal/state/checks.ts';
import { type CheckResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import { approvedFiles } from '../approved.ts';
import type { Candidate } from '../candidate.ts';
import { allPass } from '../checks/results.ts';
import { type CommandClosure, onlyAnalyses, reportsAllItsTests, ScriptGraph } from './command-closure.ts';
import { withOriginalFiles } from './partial.ts';
import { planRestore, type RestorePlan } from './restore-plan.ts';
import { findRoles } from './roles.ts';

export const KEEP_OR_EXPLAIN =
  'Make the code pass them as they were. If the goal requires this change, keep it and give the reason in changed_tests; a person must then approve.';

const MISSING_SCRIPT = alternatives(({ output }) => output?.missingScript);
const MISSING_FILE = alternatives(({ output }) => output?.missingFile);
const NOTHING_TO_RUN = new RegExp(`(?<script>${MISSING_SCRIPT})|${MISSING_FILE}`);

/** What it takes to judge the worker's code by the baseline's tests and configuration. */
export interface Originals {
  restore: RestorePlan;
  /** The checks that had something to run at the baseline. */
  checks: CheckResult[];
  /** Those of them that run tests. */
  testing: { check: CheckResult; closure: CommandClosure }[];
  /** The checks whose scripts the worker had to write. */
  added: CheckResult[];
  /** The tree of any commit of the work, with the baseline's tests and configuration. */
  withOriginals: (commit: string) => Promise<string>;
}

export async function findOriginals(candidate: Candidate, results: readonly CheckResult[]): Promise<Originals> {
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
    const { configuration, tests } = await planRestore(repository, { ...rules, commit: other });
    return repository.edit(other, [...configuration, ...tests]);
  };
  const restore = await planRestore(repository, { ...rules, commit });
  return { restore, checks, added, withOriginals, testing };
}

/** The worker's code and tests, with the baseline's configuration. */
export async function withOriginalConfiguration(candidate: Candidate): Promise<CheckRun> {
  const { restore, checks } = await candidate.originals();
  return candidate.runWith(restore.configuration, checks);
}

/** The worker's code, with the baseline's configuration and tests. */
export async function withOriginalTests(candidate: Candidate): Promise<CheckRun> {
  const { restore, checks, testing } = await candidate.originals();
  const partly = await withOriginalFiles(candidate);
  if (partly) return partly;
  const configured = await withOriginalConfiguration(candidate);
  const needed = allPass(configured) ? testing.map(({ check }) => check) : checks;
  if (restore.tests.length === 0 || needed.length === 0) return configured;
  return candidate.runWith([...restore.configuration, ...restore.tests], needed);
}

/** The same, with the worker's version of the files that may be source. Absent if there are none. */
export async function withUnsureAsSource(candidate: Candidate): Promise<CheckRun | undefined> {
  const { restore, testing } = await candidate.originals();
  if (restore.tests.every(({ path, isNew }) => isNew || !restore.unsure.includes(path))) return undefined;
  // The worker's version may need the new files beside it.
  const edits = [...restore.configuration, ...restore.tests.filter(({ path }) => !restore.unsure.includes(path))];
  return candidate.runWith(
    edits,
    testing.map(({ check }) => check),
  );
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
