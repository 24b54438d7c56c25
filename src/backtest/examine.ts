import { checkLabel } from '../goal/contract/check.ts';
import type { CheckRun } from '../goal/state/checks.ts';
import { Halt } from '../lib/errors/errors.ts';
import { type CheckRuntime, measureCommit } from '../loop/check-runner.ts';
import { witnessesIn } from '../proof/gates/witness/compare.ts';
import type { Case, Examination } from './case.ts';
import { configurationOf, expectedOf, runHiddenTests } from './hidden-tests.ts';

interface Listener {
  onStep?: (text: string) => void;
  /** Is told when the recipe runs the tests, even if the change turns out to be no case. */
  onWorking?: (found: Pick<Case, 'plan' | 'after'>) => void;
}

/** Runs a change's tests with its source and without. Throws a `Halt` if they cannot be run on this machine. */
export async function examineChange(
  runtime: CheckRuntime,
  real: { commit: string; parent: string },
  branch: string,
  { onStep = () => {}, onWorking }: Listener = {},
): Promise<Examination> {
  const { commit, parent } = real;
  const {
    checkRunner,
    plan,
    baseline: after,
  } = await measureCommit(runtime, { commit, base: { name: branch, tip: commit } }, { onStep });
  runtime.cancelled.throwIfAborted();
  if (after.setupFailure)
    throw new Halt('setup_failed', `\`${after.setupFailure.command}\` fails.`, after.setupFailure.output);
  const expected = expectedOf(after.checks);
  if (expected.length === 0) {
    const [red] = after.checks.filter(({ kind = 'test' }) => kind === 'test');
    throw new Halt('setup_failed', red ? `\`${red.command}\` fails.` : 'No test command was found.', red?.excerpt);
  }
  onWorking?.({ plan, after });

  const failingIn = ({ checks }: CheckRun): string[] =>
    checks.flatMap((old, index) => {
      const now = expected[index];
      return now ? witnessesIn({ baseline: old, old, now }).map(({ name }) => name) : [];
    });
  const fails = (run: CheckRun): boolean => failingIn(run).length > 0;
  const runWithTestsOf = (one: string): Promise<CheckRun> =>
    runHiddenTests(checkRunner, { commit: one, parent, results: after.checks }, parent, fails);
  const before = await runWithTestsOf(commit);
  if (before.setupFailure) throw new Halt('setup_failed', '`setup` fails without the change.', before.setupFailure);
  const failing = failingIn(before);
  if (failing.length === 0) return { passedOver: 'no test fails before the change and passes after it' };

  // A command that names no test may have stopped at a linter which the change added to it.
  const namesNoTest = failing.every((name) => expected.some((check) => checkLabel(check) === name));
  const configured = namesNoTest && (await configurationOf(runtime.repository, real));
  return configured && fails(await runWithTestsOf(configured))
    ? { passedOver: 'the new configuration fails on the old code even without the new tests' }
    : { plan, after, failing };
}
