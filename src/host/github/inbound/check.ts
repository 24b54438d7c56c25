import type { Goal } from '../../../goal/state/goal.ts';
import { Halt, InputError } from '../../../lib/errors/errors.ts';
import { proveBranch } from '../../../loop/prove-branch.ts';
import type { Runtime } from '../../../loop/run.ts';
import { checkStatus } from '../../../report/commit-status.ts';
import { checkReport } from '../../../report/markdown/check.ts';
import { gitHubMessage } from '../api/client.ts';
import type { Bot } from '../context.ts';
import { FORK } from './placement.ts';

/** The answer to `check` on a pull request. */
export async function checkPullRequest(
  bot: Bot,
  runtime: Runtime,
  number: number,
  goal: Goal | undefined,
): Promise<string> {
  const pull = await bot.github.pulls.get(number);
  if (pull.isFromFork) throw new InputError(FORK);
  const { remote } = runtime;
  const [base, commit] = [
    await remote.fetch(`refs/heads/${pull.base}`),
    await remote.fetch(`refs/heads/${pull.branch}`),
  ];
  if (!base || !commit) throw new InputError('The branch of this pull request, or its base, no longer exists.');
  try {
    const { proof, baseline } = await proveBranch(
      runtime,
      { base: { name: pull.base, tip: base }, commit, branch: pull.branch, goal },
      bot.emit,
    );
    const shown = bot.secrets.masked(proof);
    const { state, description } = checkStatus(shown);
    // What the verifier accepted on this very commit is not taken back by a check that has nothing against it.
    if (state === 'failure' || commit !== goal?.display.provenCommit)
      await bot.github.pulls.setProofStatus(commit, state, description, bot.site.runUrl).catch((error: unknown) => {
        bot.emit({ type: 'warning', text: `Could not set the commit status: ${gitHubMessage(error)}` });
      });
    return checkReport(shown, bot.secrets.masked(baseline), bot.site);
  } catch (error) {
    throw error instanceof Halt
      ? new Halt(error.reason, `The proof could not run. ${error.message}`, error.output)
      : error;
  }
}
