import { isContentRefusal, isDenial } from '../../git/failures.ts';
import { GitError } from '../../git/git.ts';
import { homeOf } from '../../goal/state/goal.ts';
import type { Stop } from '../../goal/state/notice.ts';
import { UnreadableState } from '../../goal/store/format.ts';
import { Halt, InputError } from '../../lib/errors/errors.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { gitHubMessage, statusOf } from './api/client.ts';
import { marked } from './api/marker.ts';
import type { HostContext } from './context.ts';

const EXPIRED =
  'GitHub no longer accepts the token; it has expired or was revoked. What was saved before that is safe, and `/goal resume` or the next scheduled run carries on from it.';

/** Why a job failed without being able to record it in a goal. */
export function explainFault(error: unknown, secrets: Secrets): Stop {
  const { reason, detail, output } = explain(error);
  return { reason, detail: secrets.mask(detail), output: output && secrets.mask(output) };
}

/** Replaces the card, which must not say "working" once this job has failed. The next run draws it again. */
export async function showFault({ github, poster, shown }: HostContext, fault: Stop, report: string): Promise<void> {
  const thread = shown && homeOf(shown);
  if (!shown || thread === undefined) return;
  const { id, origin, display, inbox } = shown;
  if (display.card) await github.threads.rewrite(display.card, marked(`card:${id}`, report));
  await poster.postOnce(
    { thread, since: inbox.since },
    `${origin}/fault-${fault.reason}-${inbox.handled.length}`,
    report,
  );
}

function explain(error: unknown): Stop {
  if (error instanceof InputError) return { reason: 'invalid_settings', detail: error.message };
  if (error instanceof UnreadableState) return { reason: 'unreadable_state', detail: error.message };
  if (error instanceof Halt) return { reason: error.reason, detail: error.message, output: error.output };
  const output = gitHubMessage(error);
  if (error instanceof GitError && isDenial(error) && /403|not found/i.test(error.output)) {
    return {
      reason: 'missing_permission',
      detail: 'The token may not push. Give the workflow `contents: write` under `permissions:`.',
      output,
    };
  }
  if (statusOf(error) === 401 || (error instanceof GitError && isDenial(error)))
    return { reason: 'token_expired', detail: EXPIRED, output };
  if (statusOf(error) === 403)
    return {
      reason: 'missing_permission',
      detail: "GitHub refused a request. Check the workflow's `permissions:`.",
      output,
    };
  if (error instanceof GitError && /rejected/.test(error.output)) {
    return {
      reason: 'push_refused',
      detail: isContentRefusal(error.output)
        ? 'GitHub refused to store the goal, since its text holds something like a key. Delete the comment that has it, revoke the key if it is real, and word the goal without it.'
        : "GitHub refused the goal's state. If a rule covers its ref, choose another prefix with `state-refs`.",
      output,
    };
  }
  return { reason: 'internal_error', detail: 'The job failed. What was saved before that is safe.', output };
}
