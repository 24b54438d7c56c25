import { checkLabel, isRelative } from '../../goal/contract/check.ts';
import { describeResult, isPassing } from '../../goal/state/checks.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { type FailedSetup, outOfReach, refuseForkDependency } from '../setup/failure.ts';
import type { BaselineAttempt } from './baseline.ts';
import { type CheckRunner, inFreshCheckout } from './check-runner.ts';
import { passedIn, recipeFault } from './repairs.ts';
import { missingProgram } from './run.ts';
import { runSetup } from './setup.ts';

/** npm's line for a script of the project's own manifest, which may be wrong to ask for a program. */
const OWN_HOOK = /^> (?:\S+ )?(?:prepare|(?:pre|post)?install)\b/m;

/** Throws if the baseline fails for a reason that no change to the repository would remove. */
export async function refuseMachineFault(checkRunner: CheckRunner, attempt: BaselineAttempt): Promise<void> {
  const { plan, baseline } = attempt;
  const lackedTools = plan.recipe.leftToCi
    .filter(({ kind }) => kind === 'tool')
    .map(({ why }) => ` ${why}`)
    .join('');
  // A runtime in another version than CI's is often the real cause.
  const notes = baseline.notes.map((note) => ` ${note}`).join('');
  const failure = baseline.setupFailure;
  refuseForkDependency(failure);
  if (failure) {
    const program = OWN_HOOK.test(failure.output)
      ? undefined
      : missingProgram({ outcome: 'not_run', excerpt: failure.output });
    const cause = program
      ? `It needs \`${program}\`, which is not installed. Name it under \`tools\`, or install it in \`setup\` or an earlier step.${lackedTools}`
      : (outOfReach(failure) ?? (await failsWithoutFiles({ ...checkRunner, recipe: plan.recipe }, failure)));
    const failed = `\`${failure.command.replaceAll('\n', '; ')}\` failed before any change was made.`;
    if (cause) throw new Halt('setup_failed', `${failed} ${cause}${notes}`, failure.output);
  }
  for (const result of baseline.checks) {
    const program = missingProgram(result);
    if (!program) continue;
    const text = `The check \`${result.command}\` needs \`${program}\`, which is not installed.${lackedTools}${notes}`;
    throw new Halt('check_not_installed', text, result.excerpt);
  }
  const fault = attempt.lacksSubmodule && passedIn(attempt) === 0 && recipeFault(attempt);
  if (fault) throw new Halt('setup_failed', `No test passes before any change.${notes}`, fault);
  const unread = baseline.checks.filter(isRelative).find((result) => !isPassing(result));
  if (!unread) return;
  const text = `\`${checkLabel(unread)}\` gives no number before any change, so there is nothing to compare with: it ${describeResult(unread)}.`;
  throw new Halt('metric_unreadable', text, failure?.output ?? unread.excerpt);
}

/** A failure that reads the same in an empty repository is not about this one's files, unless it misses one. */
async function failsWithoutFiles(checkRunner: CheckRunner, failure: FailedSetup): Promise<string | undefined> {
  if (failure.isSilent || /no such file|not found|cannot (?:find|open)|ENOENT/i.test(failure.output)) return undefined;
  const { repository } = checkRunner;
  const empty = await repository.commit(await repository.git(['mktree']), [], 'Empty\n');
  // No files are no one's code, so `setup` gets all that it got at the baseline.
  const runner = { ...checkRunner, trusted: { commit: empty } };
  const there = await inFreshCheckout(runner, empty, (checkout) => runSetup(checkout, runner));
  return there.failure?.output === failure.output
    ? "It fails in the same way without the repository's files, so no change to them would help."
    : undefined;
}
