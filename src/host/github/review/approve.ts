import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import { failingIn } from '../../../goal/state/proof/findings.ts';
import type { Runtime } from '../../../loop/run.ts';
import type { HostContext } from '../context.ts';
import type { CommandEvent } from '../inbound/admit.ts';
import { driveGoal } from '../inbound/drive-goal.ts';
import { reviewThreadOf } from '../inbound/remarks/remark.ts';
import { findingIn, reviewOf } from './stored.ts';

/** Dismisses a review's findings, or only the one that the command replies to. Returns the answer, if a review objects. */
export async function approveReview(
  context: HostContext,
  runtime: Runtime,
  request: CommandEvent,
): Promise<string | undefined> {
  const { key, at, author, issue } = request;
  const stored = await reviewOf(context, issue.number);
  const objects = stored?.review?.result?.report.outcome === 'failed' || failingIn(stored?.findings).length > 0;
  if (!stored || !objects) return undefined;

  const labels = await labelsMeant(context, request, stored);
  // A comment's time has whole seconds. An approval from before a review's end was not meant for its findings.
  const order = async (now?: Goal): Promise<Order | undefined> =>
    now?.stop?.at && now.stop.at < Date.parse(at) + 1000 ? { kind: 'dismiss', labels } : undefined;
  const entry = { key, at, rank: Number.MAX_SAFE_INTEGER, author, order };
  const { goal } = (await order(stored)) ? await driveGoal(context, runtime, stored.id, entry) : { goal: stored };
  if (!goal?.inbox.handled.includes(key))
    return 'That approval came before the review had ended, so nothing changed. Read the review, and approve again.';

  const said = labels.length > 0 ? `Dismissed: ${labels.join(', ')}.` : 'No finding was dismissed.';
  const left = failingIn(goal.findings).map(({ label }) => label);
  const report = goal.review?.result?.report;
  if (left.length > 0) return `${said} Still open: ${left.join(', ')}.`;
  if (report?.failure) return `${said} The checks still fail, so \`goal/proof\` does too.`;
  if (!report || goal.stop?.reason !== 'reviewed')
    return `${said} The review did not finish, so \`/goal check\` or \`/goal review\` has to set \`goal/proof\`.`;
  const words = `The review's findings were dismissed by ${author?.login}`;
  await context.github.pulls.setProofStatus(report.commit, 'success', words, context.site.runUrl);
  return `${said} \`goal/proof\` succeeds on ${report.commit.slice(0, 7)}.`;
}

async function labelsMeant(context: HostContext, { remark, issue }: CommandEvent, review: Goal): Promise<string[]> {
  const root = remark && reviewThreadOf(remark);
  if (!root) return failingIn(review.findings).map(({ label }) => label);
  const first = (await context.github.reviews.lineComments(issue.number).read()).find(({ id }) => id === root);
  const finding = first && (await findingIn(context, issue.number, first));
  return finding ? [finding.label] : [];
}
