import { ACTIONS_BOT } from '../../../git/repository.ts';
import { offersNoWork } from '../../../goal/state/answer.ts';
import { type Goal, homeOf } from '../../../goal/state/goal.ts';
import { type Notice, type NoticeContent, stopIn } from '../../../goal/state/notice.ts';
import { isUnopened } from '../../../goal/state/reading.ts';
import { maskedForShow } from '../../../goal/store/masking.ts';
import { Halt } from '../../../lib/errors/errors.ts';
import { pullRequestTitle } from '../../../loop/checkpoint/commit-message.ts';
import type { Published } from '../../../loop/host.ts';
import { card } from '../../../report/markdown/card.ts';
import { noticeComment, threadReply, trackingIssue } from '../../../report/markdown/comments.ts';
import { cardUrl, siteOf } from '../../../report/markdown/site.ts';
import { gitHubMessage, isGone } from '../api/client.ts';
import { lacksPermission, probeWrites } from '../api/github.ts';
import { marked } from '../api/marker.ts';
import type { Account } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import { statusAfterReviews } from '../review/stored.ts';
import type { Confirm } from './poster.ts';
import { PullPublisher } from './pull-publisher.ts';

/** Makes GitHub show a goal's state. Each update looks before it creates, so any of them can be repeated. */
export class Publisher {
  /** Goalkeeper's account, as the author of the card. */
  identity: Account = null;
  /** The latest thing that this run has done, for the card. */
  activity: string | undefined;
  readonly #context: HostContext;
  readonly #pull: PullPublisher;
  readonly #shown = new Map<string, string>();
  readonly #deletedCards: number[] = [];
  #cardRefusal: unknown;

  constructor(context: HostContext) {
    this.#context = context;
    this.#pull = new PullPublisher(context);
  }

  async publish(state: Goal, confirm: Confirm): Promise<Published> {
    // The updates record what they have shown in a copy of the display, which is the result.
    const goal = { ...presentable(state, this.#context), display: structuredClone(state.display) };
    this.#context.shown = goal;
    const posted: string[] = [];
    const noteRefusal = (error: unknown): void => void (this.#cardRefusal = error);
    const tryUpdate = async (
      what: string,
      update: () => Promise<unknown>,
      onRefusal?: (error: unknown) => void,
    ): Promise<boolean> => {
      try {
        await update();
        return true;
      } catch (error) {
        await confirm();
        onRefusal?.(error);
        this.#context.emit({ type: 'warning', text: `Could not update the ${what}: ${gitHubMessage(error)}` });
        return false;
      }
    };
    if (isUnopened(goal) && (goal.status === 'active' || goal.status === 'cleared')) {
      for (const notice of goal.outbox)
        if (await tryUpdate('thread', () => this.#post(goal, notice, confirm))) posted.push(notice.key);
      return { display: goal.display, thread: goal.thread, posted };
    }
    if (!(await tryUpdate('tracking issue', () => this.#showIssue(goal, confirm), noteRefusal)))
      return { display: goal.display, thread: goal.thread, posted };
    let undeliverable: string | undefined;
    const showPull = (): Promise<boolean> =>
      tryUpdate('pull request', async () => (undeliverable = await this.#pull.show(goal, confirm)));
    let isDelivered = await showPull();
    if (undeliverable) return { display: goal.display, thread: goal.thread, posted, undeliverable };
    // The label would let a fork's review events start jobs, whose token cannot write.
    if (!offersNoWork(goal) && !goal.fork) await tryUpdate('label', () => this.#showLabel(goal, confirm));
    const isMarked = await tryUpdate('commit status', () => this.#showStatus(goal, confirm));
    const { card: linked, usesDefaultToken: usedDefaultToken } = goal.display;
    const isShown = await tryUpdate('card', () => retryOnPull(goal, () => this.#showCard(goal, confirm)), noteRefusal);
    if (linked !== goal.display.card || usedDefaultToken !== goal.display.usesDefaultToken)
      isDelivered = await showPull();
    for (const notice of goal.outbox) {
      if (!(await tryUpdate('thread', () => retryOnPull(goal, () => this.#post(goal, notice, confirm))))) break;
      // A stop stays owed until all of it is on show, so that a later run finishes the job.
      if (!stopIn(notice) || (isDelivered && isMarked && isShown)) posted.push(notice.key);
    }
    return { display: goal.display, thread: goal.thread, posted };
  }

  async checkPermissions({ base }: Goal): Promise<void> {
    const refusals = { issues: this.#cardRefusal, ...(await probeWrites(this.#context.github, base)) };
    const missing = Object.entries(refusals).filter(([, error]) => lacksPermission(error));
    if (missing.length > 0)
      throw new Halt(
        'missing_permission',
        `The token lacks ${missing.map(([permission]) => `\`${permission}: write\``).join(' and ')}.`,
      );
  }

  /** A goal that a workflow set has one issue for good, which is opened again when it has work again. */
  async #showIssue(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, poster, site } = this.#context;
    if (!goal.tracking || goal.display.isTracked || (goal.thread !== undefined && goal.status !== 'active')) return;
    await confirm();
    if (goal.thread === undefined || !(await github.threads.reopen(goal.thread))) {
      const key = `issue:${goal.id}`;
      const title = pullRequestTitle(goal);
      goal.thread = (
        await poster.openOnce(goal.inbox.activeSince, key, title, trackingIssue(goal, site), confirm)
      ).number;
    }
    goal.display.isTracked = true;
  }

  /** The workflow's `if:` knows a goal's pull request by its branch's prefix or, failing that, by the label. */
  async #showLabel({ branch, display, adopted }: Goal, confirm: Confirm): Promise<void> {
    const { github, settings } = this.#context;
    if (!display.pullRequest || display.isLabelled || (!adopted && branch.startsWith(settings['branch-prefix'])))
      return;
    await confirm();
    await github.threads.label(display.pullRequest.number, settings.label);
    display.isLabelled = true;
  }

  async #showStatus(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, site } = this.#context;
    const { display } = goal;
    const proven = goal.status === 'complete' && goal.work.pushed ? goal.proof?.commit : undefined;
    if (!proven || proven === display.provenCommit) return;
    const url = display.pullRequest?.url ?? cardUrl(goal, site);
    const status = await statusAfterReviews(this.#context, goal, proven);
    await confirm();
    if (status) await github.pulls.setProofStatus(proven, status.state, status.description, url);
    display.provenCommit = proven;
    display.isStatusPending = status?.state === 'pending' || undefined;
  }

  async #showCard(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, poster, site, secrets } = this.#context;
    const { display, inbox } = goal;
    const thread = homeOf(goal);
    const key = `card:${goal.id}`;
    const body = card(goal, siteOf(goal, site), this.activity && secrets.mask(this.activity));
    if (thread === undefined || (this.#shown.get(key) === body && display.card)) return;
    await confirm();
    let comment = display.card ? await github.threads.rewrite(display.card, marked(key, body)) : undefined;
    if (!comment) {
      if (display.card) this.#deletedCards.push(display.card);
      comment = await poster.postOnce({ thread, since: inbox.since, gone: this.#deletedCards }, key, body, confirm);
      display.card = comment.id;
      if (comment.body !== marked(key, body)) return this.#showCard(goal, confirm);
    }
    this.identity = comment.user;
    display.usesDefaultToken = comment.user?.login === ACTIONS_BOT.name;
    this.#cardRefusal = undefined;
    this.#shown.set(key, body);
  }

  async #post(goal: Goal, notice: Notice, confirm: Confirm): Promise<void> {
    const { poster, settings, site } = this.#context;
    const thread = notice.thread === undefined || notice.thread === goal.thread ? homeOf(goal) : notice.thread;
    // An answer has a notice of its own, and is posted once.
    if (thread === undefined || stopIn(notice)?.reason === 'answered') return;
    if (notice.kind === 'reply') return this.#reply(goal, thread, notice, confirm);
    let content: Exclude<NoticeContent, { kind: 'reply' }> = notice;
    if (settings.comments === 'card' && notice.kind === 'turn') {
      // Editing the card notifies no one, so a stop that waits for a person is still posted.
      if (!notice.stop || goal.status === 'complete') return;
      content = { kind: 'stop', stop: notice.stop };
    }
    const place = { thread, since: goal.inbox.since, reviewThread: notice.reviewThread };
    await poster.answerOnce(place, notice.key, noticeComment(goal, content, siteOf(goal, site)), confirm);
  }

  /** A thread that a person has resolved is left alone. One that Goalkeeper resolved is opened again for a reply that must be seen. */
  async #reply(
    { display, inbox }: Goal,
    pull: number,
    { key, reply }: Extract<Notice, { kind: 'reply' }>,
    confirm: Confirm,
  ): Promise<void> {
    const { github, poster, settings, site } = this.#context;
    const { comment, isMet = false } = reply;
    const body = threadReply(reply, site);
    if (comment === undefined) {
      if (!isMet || settings.comments !== 'card')
        await poster.postOnce({ thread: pull, since: inbox.since }, key, body, confirm);
      return;
    }
    const thread = (await github.reviews.threads(pull)).find(({ root }) => root === comment);
    if (!thread || (thread.isResolved && !display.resolved?.includes(comment))) return;
    await poster.replyOnce(pull, comment, key, body, confirm);
    if (isMet === thread.isResolved) return;
    await confirm();
    try {
      await github.reviews.setResolved(thread, isMet);
      const others = display.resolved?.filter((root) => root !== comment) ?? [];
      display.resolved = isMet ? [...others, comment] : others;
    } catch (error) {
      const text = `Could not ${isMet ? 'resolve' : 'reopen'} a review thread: ${gitHubMessage(error)}`;
      this.#context.emit({ type: 'warning', text });
    }
  }
}

/** Repeats an update on the pull request, if the goal's issue turns out to be gone. */
async function retryOnPull({ display, thread }: Goal, update: () => Promise<void>): Promise<void> {
  try {
    await update();
  } catch (error) {
    const isOfIssue = (error as { request?: { url?: string } }).request?.url?.includes(`/issues/${thread}/`);
    if (!isGone(error) || !isOfIssue || thread === display.pullRequest?.number) throw error;
    Object.assign(display, { isThreadGone: true, card: undefined });
    await update();
  }
}

/** A masked copy, without the lists of tests of the baseline and the runs, which are long and never shown. */
export function presentable(whole: Goal, { secrets }: Pick<HostContext, 'secrets'>): Goal {
  const goal = { ...whole, runs: {} };
  const { work } = goal;
  const mask = (text: string): string => secrets.mask(text);
  if (!work.baseline) return maskedForShow(goal, mask);
  const checks = work.baseline.checks.map((result) => ({
    ...result,
    tests: result.tests && { ...result.tests, cases: [] },
  }));
  return maskedForShow({ ...goal, work: { ...work, baseline: { ...work.baseline, checks } } }, mask);
}
