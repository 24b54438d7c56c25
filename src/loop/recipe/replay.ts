import { countTests, describeResult, isPassing } from '../../goal/state/checks.ts';
import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { BaselineAttempt } from '../../proof/checks/baseline.ts';
import { type CheckRunner, rewrittenIn } from '../../proof/checks/check-runner.ts';
import { objectionToRepair } from '../../proof/checks/repairs.ts';
import { runSetup, setupText } from '../../proof/checks/setup.ts';
import { END_TO_END } from '../../recipe/ci/index.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type Observation, observe, testFilesAmong } from './observe.ts';
import { UNREAD_FROM } from './try-ci.ts';

/** Options by which runners choose among the tests of a file. Watching which files are read cannot show those. */
const SELECTS =
  / (?:-[kt]|-m(?= ["']|.*\bnot )|-(?:run|skip|short|Dtest)|--(?:deselect|grep|filter|skip|(?:exclude-)?tag|test-?name-?pattern))\b/i;

/**
 * Runs a model's recipe in a fresh checkout. Returns it with the kinds that its checks showed, if it does better than
 * `first` and weakens nothing. `usual` are the commands of CI and of the conventions.
 */
export async function replay(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  first: BaselineAttempt,
  { usual, onStep }: { usual: Recipe['setup']; onStep: (text: string) => void },
): Promise<{ works: Recipe } | { objection: string }> {
  const { repository, recipe, limits } = checkRunner;
  const { commit } = first.baseline;
  const { failure } = await runSetup(checkout, checkRunner);
  if (failure) return { objection: `$ ${failure.command}\n${failure.output}` };
  const files = await repository.files(commit);
  const seen: Observation[] = [];
  for (const { command } of recipe.checks) {
    const observation = await observe(checkout, files, command, limits);
    onStep(`Result of ${listSome([command])}: ${describeResult(observation.result)}`);
    seen.push(observation);
  }

  const ranTests = seen.map(({ result }) => countTests(result) > 0);
  const checks = recipe.checks.map((check, index): Recipe['checks'][number] => {
    const kind = ranTests[index] ? 'test' : ranTests.includes(true, index) ? 'build' : 'lint';
    return check.from === FROM_REPAIR ? { ...check, kind } : check;
  });
  const results = seen.map(({ result }, index) => ({ ...result, kind: checks[index]?.kind }));
  const red = results.find(
    (result, index) => checks[index]?.from === FROM_REPAIR && !isPassing(result) && !result.tests?.passed,
  );
  if (red) return { objection: `$ ${red.command}: ${describeResult(red)}\n${red.excerpt}` };
  const generated = await checkout.workTree.ignoreGenerated();
  const rewritten = [...generated, ...(await rewrittenIn(checkout, checkRunner, commit))];
  const objection = await objectionToRepair(checkRunner, checkout, first, {
    plan: { ...first.plan, recipe: { ...recipe, checks } },
    baseline: { commit, setup: setupText(recipe), notes: [], checks: results, rewritten },
  });
  if (objection !== undefined) return { objection };

  const judging = seen.filter((_, index) => checks[index]?.kind !== 'lint');
  const unread = testFilesAmong(files).filter((path) => !judging.some(({ read }) => read.has(path)));
  const left = [...(recipe.testsLeftToCi ?? []), ...testsPassedOver(checks, unread, usual)];
  const isOutdated = ({ step, from }: Recipe['leftToCi'][number]): boolean =>
    [...recipe.setup, ...checks].some(({ command }) => command.endsWith(step)) ||
    (from === UNREAD_FROM && unread.length === 0);
  const replaced = first.plan.recipe.checks
    .filter(({ command }) => !checks.some((one) => one.command === command))
    .map(({ command: step, from }) => ({ step, why: 'It does not run here.', from }));
  const leftToCi = [...recipe.leftToCi.filter((entry) => !isOutdated(entry)), ...replaced];
  return { works: { ...recipe, checks, leftToCi, testsLeftToCi: left.length > 0 ? [...new Set(left)] : undefined } };
}

/** What the suites that the model chose leave out, by the files that they do not read or by their options. */
function testsPassedOver(checks: Recipe['checks'], unread: readonly string[], usual: Recipe['setup']): string[] {
  const chosen = checks
    .filter(({ kind, from }) => kind === 'test' && from === FROM_REPAIR)
    .map(({ command }) => command);
  const own = chosen.filter((command) => !usual.some((one) => one.command === command));
  const narrowed = own
    .filter((command) => SELECTS.test(command))
    .map((command) => `The tests that \`${command}\` does not select`);
  // One of CI's own commands may be a single shard. The end-to-end tests are then another job's, as they were before.
  const files = own.length > 0 ? unread : unread.filter((path) => !END_TO_END.test(path));
  return chosen.length > 0 ? [...narrowed, ...files] : [];
}
