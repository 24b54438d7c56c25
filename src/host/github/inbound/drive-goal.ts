import type { Goal } from '../../../goal/state/goal.ts';
import { firstGoal } from '../../../goal/state/orders.ts';
import { REVIEW_PREFIX } from '../../../goal/state/review.ts';
import { drive, NOTHING, type Outcome } from '../../../loop/drive.ts';
import type { Runtime } from '../../../loop/run.ts';
import type { HostContext } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import type { InboxEntry } from './entry.ts';
import { Inbox } from './inbox.ts';

/** Waits until the inbox of a goal or a review is empty, and drives it if no other run does. */
export async function driveGoal(
  context: HostContext,
  runtime: Runtime,
  id: string,
  own?: InboxEntry,
  patient = false,
): Promise<Outcome> {
  if (context.settings['review-only'] && !id.startsWith(REVIEW_PREFIX)) return NOTHING;
  const inbox = new Inbox(context, runtime.repository, own);
  const create = async (): Promise<Goal | undefined> => firstGoal(await inbox.first());
  const awaits = async (goal: Goal): Promise<boolean> => (await inbox.next(goal)) !== undefined;
  return drive({ ...runtime, host: new GitHubHost(context, inbox) }, { id, create, awaits, patient });
}
