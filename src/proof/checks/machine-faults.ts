import { matcher } from '../../ecosystems/rules.ts';
import { checkLabel, isRelative } from '../../goal/contract/check.ts';
import { describeResult, isPassing, type SetupFailure } from '../../goal/state/checks.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { FailedSetup } from '../setup/commands.ts';
import { NO_LOGIN } from '../setup/setup-env.ts';
import type { Attempt } from './baseline.ts';
import { type CheckRunner, inFreshCheckout } from './check-runner.ts';
import { missingProgram } from './run.ts';
import { runSetup } from './setup.ts';

export const isStaleLock = matcher(({ output }) => output?.staleLock);
export const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|Could not (?:resolve|reach) host|Unknown host |php_network_getaddresses|failure in name resolution|Name or service not known|no such host|Network is unreachable|UnknownHostException|dns error|ECONNREFUSED(?! (?:127\.0\.0\.1|::1):(?!9\b))|Failed to connect to|Failed to establish a new connection/i;

/** What no command can put right, with the setting that can. */
const OUT_OF_REACH: [RegExp, string][] = [
  [/\[Stopped by Goalkeeper: /, 'It needs more than the machine, or `command-limits`, gives a command.'],
  [
    NO_LOGIN,
    'It has no credentials. Log in to the registry in an earlier step, and name the variable of its token under `setup-env`.',
  ],
  [
    NO_NETWORK,
    'It cannot reach the network. Give the job its proxy in `https_proxy`, or point `setup` at a mirror that it can reach.',
  ],
  [/\[Timed out\]$/, 'It takes longer than `check-minutes` allows.'],
];

/** The project's own manifest asked for the program, and may be wrong to. */
const OWN_HOOK = /^> (?:\S+ )?(?:prepare|(?:pre|post)?install)\b/m;

export function outOfReach({ output, allowingLine }: FailedSetup): string | undefined {
  if (allowingLine)
    return `It asked for a host that is not allowed. To allow it, put \`${allowingLine}\` in \`.github/goal.yml\`.`;
  return OUT_OF_REACH.find(([pattern]) => pattern.test(output))?.[1];
}

/** Throws if the baseline fails for a reason that no change to the repository would remove. */
export async function refuseMachineFault(checkRunner: CheckRunner, { plan, baseline }: Attempt): Promise<void> {
  const lackedTools = plan.recipe.leftToCi
    .filter(({ kind }) => kind === 'tool')
    .map(({ why }) => ` ${why}`)
    .join('');
  // A runtime in another version than CI's is often the real cause.
  const notes = baseline.notes.map((note) => ` ${note}`).join('');
  const failure = baseline.setupFailure;
  if (failure) {
    const program = OWN_HOOK.test(failure.output)
      ? undefined
      : missingProgram({ outcome: 'not_run', excerpt: failure.output });
    const cause = program
      ? `It needs \`${program}\`, which is not installed. Name it under \`tools\`, or install it in \`setup\` or an earlier step.${lackedTools}`
      : (outOfReach(failure) ?? (await withoutTheRepository({ ...checkRunner, recipe: plan.recipe }, failure)));
    const command = failure.command.replaceAll('\n', '; ');
    if (cause)
      throw new Halt(
        'setup_failed',
        `\`${command}\` failed before any change was made. ${cause}${notes}`,
        failure.output,
      );
  }
  for (const result of baseline.checks) {
    const program = missingProgram(result);
    if (program)
      throw new Halt(
        'check_not_installed',
        `The check \`${result.command}\` needs \`${program}\`, which is not installed.${lackedTools}${notes}`,
        result.excerpt,
      );
  }
  const unread = baseline.checks.filter(isRelative).find((result) => !isPassing(result));
  if (unread)
    throw new Halt(
      'metric_unreadable',
      `\`${checkLabel(unread)}\` gives no number before any change, so there is nothing to compare with: it ${describeResult(unread)}.`,
      failure?.output ?? unread.excerpt,
    );
}

/** A failure that reads the same in an empty repository is not about this one's files, unless it misses one. */
async function withoutTheRepository(checkRunner: CheckRunner, failure: SetupFailure): Promise<string | undefined> {
  if (!failure.output.includes('\n') || /no such file|not found|cannot (?:find|open)|ENOENT/i.test(failure.output))
    return undefined;
  const { repository } = checkRunner;
  const empty = await repository.commit(await repository.git(['mktree']), [], 'Empty\n');
  // No files are no one's code, so `setup` gets all that it got at the baseline.
  const runner = { ...checkRunner, trusted: { commit: empty } };
  const there = await inFreshCheckout(runner, empty, (checkout) => runSetup(checkout, runner));
  return there.failure?.output === failure.output
    ? "It fails in the same way without the repository's files, so no change to them would help."
    : undefined;
}
