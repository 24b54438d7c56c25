import { hasCaps } from '../../../goal/budget/caps.ts';
import { tryParseCommand } from '../../../goal/contract/command.ts';
import { findCommand } from '../../../goal/contract/find-command.ts';
import { type Goal, wasUnfinishedAt } from '../../../goal/state/goal.ts';
import { recordsOf } from '../../../goal/state/spending/records.ts';
import { totalsOf } from '../../../goal/store/shared/account.ts';
import { Halt, InputError } from '../../../lib/errors/errors.ts';
import { page } from '../../../lib/markdown/layout.ts';
import { fetchFork } from '../../../loop/branch/fork.ts';
import { forFork } from '../../../loop/fork.ts';
import { proveBranch } from '../../../loop/prove-branch.ts';
import type { Runtime } from '../../../loop/run.ts';
import { checkStatus } from '../../../report/commit-status.ts';
import { checkReport } from '../../../report/markdown/check.ts';
import { answerComment, helpComment, statusComment } from '../../../report/markdown/comments.ts';
import { spendComment } from '../../../report/markdown/spend.ts';
import { spendReport } from '../../../report/spending/report.ts';
import { capsOf } from '../../../settings/settings.ts';
import { gitHubMessage } from '../api/client.ts';
import { hasLostRunner } from '../automation/sweep.ts';
import type { HostContext } from '../context.ts';
import { presentable } from '../outbound/publisher.ts';
import { hasOwnStatus, isRefuted, isUnderWay, reviewFindings, reviewOf } from '../review/stored.ts';
import type { CommandEvent } from './admit.ts';
import { isQuery, NO_GOAL, type Query } from './interpret.ts';
import { pinFork, type Seen } from './pin.ts';

export function queryIn(
  { settings }: HostContext,
  { remark, key, at, issue }: CommandEvent,
  goal: Goal | undefined,
): Query | undefined {
  const found = remark && findCommand(remark.body, settings.command);
  // What comes before a query may have been recorded as steering, and the query is still this job's to answer.
  if (!found || 'doubt' in found || (found.preamble === '' && goal?.inbox.handled.includes(key))) return undefined;
  const command = tryParseCommand(found.words, wasUnfinishedAt(goal, at), issue.pull_request !== undefined);
  return command && isQuery(command) ? command : undefined;
}

export async function answerQuery(
  context: HostContext,
  runtime: Runtime,
  { kind }: Query,
  { issue, at, remark }: CommandEvent,
  goal: Goal | undefined,
): Promise<string> {
  const { site } = context;
  if (kind === 'help') return helpComment(site);
  if (kind === 'spend') return reportSpend(context, runtime);
  const number = issue.pull_request ? issue.number : goal?.display.pullRequest?.number;
  if (kind === 'status') {
    const review = await describeReview(context, number);
    if (!goal || (review && goal.status === 'cleared')) return answerComment(review ?? NO_GOAL, site);
    const isAbandoned = goal.status === 'active' && (await hasLostRunner(context, goal));
    return page(review && answerComment(review, site), statusComment(presentable(goal, context), site, isAbandoned));
  }
  if (number === undefined) return answerComment('`/goal check` proves a pull request, and there is none here.', site);
  return checkPullRequest(context, runtime, number, { at, commit: remark?.review?.commit_id }, goal).catch(
    (error: unknown) => {
      if (error instanceof InputError) return answerComment(error.message, site);
      throw error;
    },
  );
}

/** What `status` says of a review that is under way. */
async function describeReview(context: HostContext, pull: number | undefined): Promise<string | undefined> {
  const goal = await reviewOf(context, pull);
  if (!goal?.review || !isUnderWay(goal)) return undefined;
  const subject = `The review of ${goal.review.commit.slice(0, 7)}`;
  if (goal.stop) return `${subject} waits for room in the repository's budget.`;
  return (await hasLostRunner(context, goal))
    ? `${subject} has lost its runner. The next scheduled run starts it again, and so does \`/goal review\`.`
    : `${subject} is running. \`/goal stop\` on the pull request stops it.`;
}

/** The answer to `check` on a pull request. */
async function checkPullRequest(
  context: HostContext,
  runtime: Runtime,
  number: number,
  seen: Seen,
  goal: Goal | undefined,
): Promise<string> {
  const { github, secrets, site, emit } = context;
  const pull = await github.pulls.get(number);
  const fork = await pinFork(context, pull, seen);
  const { remote } = runtime;
  const base = await remote.fetch(`refs/heads/${pull.base}`);
  const commit = await (fork ? fetchFork(runtime, fork) : remote.fetch(`refs/heads/${pull.branch}`));
  if (!base || !commit) throw new InputError('The branch of this pull request, or its base, no longer exists.');
  try {
    const { proof, baseline } = await proveBranch(
      fork ? forFork(runtime) : runtime,
      // A goal's work on a fork is not on its pull request.
      {
        base: { name: pull.base, tip: base },
        commit,
        reviewed: await reviewFindings(context, number),
        ...(fork ? { branch: `pull/${number}` } : { branch: pull.branch, goal }),
      },
      emit,
    );
    const shown = secrets.masked(proof);
    const { state, description } = checkStatus(shown);
    // What the verifier accepted on this very commit is not taken back by a check, and neither is what a review found.
    if (state === 'failure' || (!hasOwnStatus(goal, commit) && !(await isRefuted(context, number, commit))))
      await github.pulls.setProofStatus(commit, state, description, site.runUrl).catch((error: unknown) => {
        emit({ type: 'warning', text: `Could not set the commit status: ${gitHubMessage(error)}` });
      });
    return checkReport(shown, secrets.masked(baseline), site);
  } catch (error) {
    throw error instanceof Halt
      ? new Halt(error.reason, `The proof could not run. ${error.message}`, error.output)
      : error;
  }
}

/** The answer to `spend`. */
async function reportSpend(
  { github, secrets }: HostContext,
  { store, sharedAccount, settings, clock }: Runtime,
): Promise<string> {
  const now = clock.now();
  const caps = capsOf(settings);
  const records = (await store.readable()).flatMap(recordsOf);
  const merged = await github.pulls.mergedInMonthOf(now, records);
  const account = hasCaps(caps) ? totalsOf((await sharedAccount.read(now)).days) : undefined;

  return spendComment(secrets.masked(spendReport({ records, caps, account, merged, now })));
}
