import { FORK_NEEDS_SANDBOX, type Fork } from '../../../goal/state/fork.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import type { Pull } from '../api/pulls.ts';
import type { HostContext } from '../context.ts';

/** When a writer gave a command, and on which commit if GitHub says so, as it does for a review. */
export interface Seen {
  at: string;
  commit?: string | null;
}

/** The commit of a fork that the writer could have seen. A branch of this repository needs no pin. */
export async function pinFork(
  { github, settings }: Pick<HostContext, 'github' | 'settings'>,
  pull: Pull,
  seen: Seen | undefined,
): Promise<Fork | undefined> {
  if (!pull.isFromFork) return undefined;
  if (!settings.sandbox) throw new InputError(`This pull request comes from a fork. ${FORK_NEEDS_SANDBOX}`);
  if (!seen) throw new InputError("This pull request comes from a fork, so it takes a writer's command in a comment.");
  if (seen.commit) return { pull: pull.number, commit: seen.commit };

  // A commit's own dates are its author's to choose, so only GitHub's record of the push counts.
  const push = await github.pulls.lastPush(pull);
  const head = pull.head.slice(0, 7);
  if (!push)
    throw new InputError(
      `GitHub does not say when ${head} was pushed, as happens when a fork is deleted, so it may be newer than that command.`,
    );
  if (push.commit !== pull.head || !(Date.parse(push.at) < Date.parse(seen.at)))
    throw new InputError(
      `The fork has had a push since that command, so ${head} may not be what you read. Read it, and post the command again.`,
    );
  return { pull: pull.number, commit: pull.head };
}
