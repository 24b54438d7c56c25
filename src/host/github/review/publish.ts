import { type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import type { Notice, Stop } from '../../../goal/state/notice.ts';
import type { Report } from '../../../goal/state/review.ts';
import type { Published } from '../../../loop/host.ts';
import { findingComment, reviewBody, unstartedReview, withoutLineComments } from '../../../report/markdown/review.ts';
import { reviewHeadline } from '../../../report/review.ts';
import { gitHubMessage, statusOf } from '../api/client.ts';
import { marked, markerOf } from '../api/marker.ts';
import type { HostContext } from '../context.ts';
import { goalOfPull } from '../inbound/ownership.ts';
import type { Confirm } from '../outbound/poster.ts';
import { findingKey, hasOwnStatus } from './stored.ts';

/** A person brought these stops about, and needs no word of them from the review. */
const SILENT: readonly Stop['reason'][] = ['requested', 'cleared', 'closed', 'thread_gone'];

/** Posts what a review owes. `goal` is masked. A notice stays owed until all of it is on show. */
export async function publishReview(context: HostContext, goal: Goal, confirm: Confirm): Promise<Published> {
  const posted: string[] = [];
  for (const notice of goal.outbox) {
    try {
      if (goal.review?.pull) await post(context, goal, goal.review.pull, notice, confirm);
      posted.push(notice.key);
    } catch (error) {
      await confirm();
      context.emit({ type: 'warning', text: `Could not post the review: ${gitHubMessage(error)}` });
      break;
    }
  }
  return { display: goal.display, thread: goal.thread, posted };
}

async function post(context: HostContext, goal: Goal, pull: number, notice: Notice, confirm: Confirm): Promise<void> {
  const { poster, site } = context;
  const key = `${goal.id}/${notice.key}`;
  if (notice.kind === 'stop' && !SILENT.includes(notice.stop.reason))
    await poster.postOnce(
      { thread: pull, since: goal.inbox.since },
      key,
      unstartedReview(goal, notice.stop, site),
      confirm,
    );
  if (notice.kind !== 'review') return;

  const { report, stop } = notice;
  const submit = (shown: Report): Promise<unknown> => {
    const body = reviewBody(goal, shown, stop, site);
    const comments = shown.findings
      .filter(({ isInDiff }) => isInDiff)
      .map((finding) => ({
        ...finding,
        body: marked(findingKey(pull, finding.label), findingComment(finding, site, goal.fork !== undefined)),
      }));
    return poster.reviewOnce(pull, key, { commit: report.commit, body, comments }, confirm);
  };
  // GitHub refuses the whole review for one line that it does not find in the diff, and does not say which.
  await submit(report).catch(async (error: unknown) => {
    if (statusOf(error) !== 422) throw error;
    await submit(withoutLineComments(report)).catch(async (again: unknown) => {
      if (statusOf(again) !== 422) throw again;
      // After a force-push, the commit is no longer one of the pull request's.
      const body = reviewBody(goal, withoutLineComments(report), stop, site);
      await poster.postOnce({ thread: pull, since: goal.inbox.since }, key, body, confirm);
    });
  });
  await showStatus(context, pull, report, stop, confirm);
  await resolveThreads(context, pull, report.fixed, confirm).catch((error: unknown) =>
    context.emit({ type: 'warning', text: `Could not resolve a review thread: ${gitHubMessage(error)}` }),
  );
}

async function showStatus(
  context: HostContext,
  pull: number,
  report: Report,
  stop: Stop,
  confirm: Confirm,
): Promise<void> {
  const { github, store, site } = context;
  const { commit, outcome } = report;
  if (outcome === 'open') return;
  if (outcome === 'passed' && store) {
    // A goal's own proof decides whether its work succeeds.
    const { goal } = await goalOfPull(context, store, await github.pulls.get(pull));
    if (isUnfinished(goal) || hasOwnStatus(goal, commit)) return;
  }
  await confirm();
  const words = reviewHeadline(report, stop).replace(/^\S+ /, '');
  await github.pulls.setProofStatus(commit, outcome === 'passed' ? 'success' : 'failure', words, site.runUrl);
}

async function resolveThreads(
  { github, poster }: HostContext,
  pull: number,
  labels: readonly string[],
  confirm: Confirm,
): Promise<void> {
  if (labels.length === 0) return;
  const comments = await github.reviews.lineComments(pull).read();
  for (const thread of await github.reviews.threads(pull)) {
    const first = comments.find(({ id }) => id === thread.root);
    const isFixed = labels.some((label) => findingKey(pull, label) === markerOf(first?.body));
    if (!first || thread.isResolved || !isFixed || !(await poster.isOurs(first.user))) continue;
    await confirm();
    await github.reviews.setResolved(thread, true);
  }
}
