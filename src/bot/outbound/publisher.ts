import { Halt } from '../../errors/errors.ts';
import { gitHubMessage, statusOf } from '../../github/client.ts';
import { isOurTitle, withOurPart } from '../../github/description.ts';
import { marked } from '../../github/marker.ts';
import type { Account } from '../../github/threads.ts';
import type { Goal } from '../../goal/goal.ts';
import { type Notice, type NoticeContent, stopIn } from '../../goal/notice.ts';
import type { Published } from '../../loop/host.ts';
import { proofStatus } from '../../report/commit-status.ts';
import { card } from '../../report/markdown/card.ts';
import { noticeComment, threadReply, trackingIssue } from '../../report/markdown/comments.ts';
import { pullRequestBody, pullRequestTitle } from '../../report/markdown/pull-request.ts';
import { cardUrl } from '../../report/markdown/site.ts';
import type { Bot } from '../context.ts';
import type { Confirm } from './poster.ts';

const NO_COMMIT = '0'.repeat(40);
const NOT_PERMITTED = /not permitted to create/i;

/** Makes GitHub show a goal's state. Each step looks before it creates, so any of them can be repeated. */
export class Publisher {
  /** Who GitHub says we are, from the card. */
  identity: Account = null;
  readonly #bot: Bot;
  readonly #shown = new Map<string, string>();
  readonly #deletedCards: number[] = [];
  #cardRefusal: unknown;

  constructor(bot: Bot) {
    this.#bot = bot;
  }

  async publish(state: Goal, confirm: Confirm): Promise<Published> {
    // The steps note what they have put on show in a copy of the display, which goes back as the result.
    const goal = { ...presentable(state, this.#bot), display: structuredClone(state.display) };
    const posted: string[] = [];
    const attempt = async (what: string, step: () => Promise<unknown>): Promise<boolean> => {
      try {
        await step();
        return true;
      } catch (error) {
        await confirm();
        if (what === 'card' || what === 'tracking issue') this.#cardRefusal = error;
        this.#bot.emit({ type: 'warning', text: `Could not update the ${what}: ${gitHubMessage(error)}` });
        return false;
      }
    };
    if (!(await attempt('tracking issue', () => this.#showIssue(goal, confirm))))
      return { display: goal.display, thread: goal.thread, posted };
    let isDelivered = await attempt('pull request', () => this.#showPullRequest(goal, confirm));
    await attempt('label', () => this.#showLabel(goal, confirm));
    const isMarked = await attempt('commit status', () => this.#showStatus(goal, confirm));
    const { card: linked } = goal.display;
    const isShown = await attempt('card', () => this.#showCard(goal, confirm));
    if (linked !== goal.display.card)
      isDelivered = await attempt('pull request', () => this.#showPullRequest(goal, confirm));
    for (const notice of goal.outbox) {
      if (!(await attempt('thread', () => this.#post(goal, notice, confirm)))) break;
      // A stop stays owed until all of it is on show, so that a later run finishes the job.
      if (!stopIn(notice) || (isDelivered && isMarked && isShown)) posted.push(notice.key);
    }
    return { display: goal.display, thread: goal.thread, posted };
  }

  /** Each probe is a request that GitHub must refuse: 422 means that the permission is there, 403 that it is not. */
  async checkPermissions({ base }: Goal): Promise<void> {
    const { pulls } = this.#bot.github;
    const refusals = {
      issues: this.#cardRefusal,
      'pull-requests': await pulls
        .open({ head: base, base, title: 'Permission probe', body: '', draft: true })
        .catch((error: unknown) => error),
      statuses: await pulls
        .setProofStatus(NO_COMMIT, 'pending', 'Permission probe', undefined)
        .catch((error: unknown) => error),
    };
    const missing = Object.entries(refusals).filter(
      ([, error]) => statusOf(error) === 403 && /not accessible/i.test(gitHubMessage(error)),
    );
    if (missing.length > 0)
      throw new Halt(
        'missing_permission',
        `The token lacks ${missing.map(([permission]) => `\`${permission}: write\``).join(' and ')}.`,
      );
  }

  /** A goal that a workflow set has one issue for good, which is opened again when it has work again. */
  async #showIssue(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, poster, site } = this.#bot;
    if (!goal.tracking || goal.display.isTracked || (goal.thread !== undefined && goal.status !== 'active')) return;
    await confirm();
    if (goal.thread === undefined || !(await github.threads.reopen(goal.thread))) {
      const [key, title] = [`issue:${goal.id}`, pullRequestTitle(goal)];
      goal.thread = (
        await poster.openOnce(goal.inbox.activeSince, key, title, trackingIssue(goal, site), confirm)
      ).number;
    }
    goal.display.isTracked = true;
  }

  /** The workflow's `if:` knows a goal's pull request by its branch's prefix or, failing that, by the label. */
  async #showLabel({ branch, display, adopted }: Goal, confirm: Confirm): Promise<void> {
    const { github, settings } = this.#bot;
    if (!display.pullRequest || display.isLabelled || (!adopted && branch.startsWith(settings['branch-prefix'])))
      return;
    await confirm();
    await github.threads.label(display.pullRequest.number, settings.label);
    display.isLabelled = true;
  }

  async #showPullRequest(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, site } = this.#bot;
    const { display } = goal;
    if (goal.adopted || !goal.work.pushed || (!display.pullRequest && goal.status === 'cleared')) return;
    const title = pullRequestTitle(goal);
    const body = pullRequestBody(goal, site);
    const draft = goal.status !== 'complete';
    if (!display.pullRequest && (goal.stop || !display.pullRequestRefused))
      await this.#open(goal, title, body, confirm);
    const pull = display.pullRequest;
    if (!pull) return;

    if (this.#shown.get(`pull ${pull.number}`) !== title + body) {
      const now = await github.pulls.get(pull.number);
      const isOurs = now.title === pull.title || isOurTitle(now.body, now.title);
      const [newTitle, newBody] = [isOurs ? title : now.title, withOurPart(now.body, goal.id, title, body)];
      await confirm();
      if (newTitle !== now.title || newBody !== now.body)
        await github.pulls.describe(pull.number, newTitle === now.title ? undefined : newTitle, newBody);
      Object.assign(pull, { title: isOurs ? title : pull.title, draft: now.draft });
      if (!now.isOpen) return;
    }
    if (pull.draft !== draft) {
      await confirm();
      await github.pulls.setDraft(pull.nodeId, draft);
      pull.draft = draft;
    }
    this.#shown.set(`pull ${pull.number}`, title + body);
  }

  async #open(goal: Goal, title: string, body: string, confirm: Confirm): Promise<void> {
    const { pulls } = this.#bot.github;
    const { display, branch, base } = goal;
    const whole = withOurPart('', goal.id, title, body);
    let pull = await pulls.find(branch);
    try {
      await confirm();
      pull ??= await pulls.open({ head: branch, base, title, body: whole, draft: true });
    } catch (error) {
      if (NOT_PERMITTED.test(gitHubMessage(error))) {
        display.pullRequestRefused = gitHubMessage(error);
        return;
      }
      // An earlier attempt may have opened it and lost the answer.
      pull = await pulls.find(branch);
      if (!pull) throw error;
    }
    if (pull.body === whole) this.#shown.set(`pull ${pull.number}`, title + body);
    display.pullRequest = { number: pull.number, url: pull.url, nodeId: pull.nodeId, draft: pull.draft, title };
    display.pullRequestRefused = undefined;
  }

  async #showStatus(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, site } = this.#bot;
    const { display } = goal;
    const proven = goal.status === 'complete' && goal.work.pushed ? goal.proof?.commit : undefined;
    if (!proven || proven === display.provenCommit) return;
    await confirm();
    await github.pulls.setProofStatus(
      proven,
      'success',
      proofStatus(goal),
      display.pullRequest?.url ?? cardUrl(goal, site),
    );
    display.provenCommit = proven;
  }

  async #showCard(goal: Goal, confirm: Confirm): Promise<void> {
    const { github, poster, site } = this.#bot;
    const { display, thread, inbox } = goal;
    const [key, body] = [`card:${goal.id}`, card(goal, site)];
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
    this.#cardRefusal = undefined;
    this.#shown.set(key, body);
  }

  async #post(goal: Goal, notice: Notice, confirm: Confirm): Promise<void> {
    const { poster, settings, site } = this.#bot;
    const thread = notice.thread ?? goal.thread;
    if (thread === undefined) return;
    if (notice.kind === 'reply') return this.#reply(goal, thread, notice, confirm);
    let content: Exclude<NoticeContent, { kind: 'reply' }> = notice;
    if (settings.comments === 'card' && notice.kind === 'turn') {
      // Editing the card notifies no one, so a stop that waits for a person is still posted.
      if (!notice.stop || goal.status === 'complete') return;
      content = { kind: 'stop', stop: notice.stop };
    }
    const place = { thread, since: goal.inbox.since, reviewThread: notice.reviewThread };
    await poster.answerOnce(place, notice.key, noticeComment(goal, content, site), confirm);
  }

  /** A thread that a person has resolved is left alone. */
  async #reply(
    { display }: Goal,
    pull: number,
    { key, reply }: Extract<Notice, { kind: 'reply' }>,
    confirm: Confirm,
  ): Promise<void> {
    const { github, poster, site } = this.#bot;
    const thread = (await github.pulls.reviewThreads(pull)).find(({ root }) => root === reply.comment);
    if (!thread || (thread.isResolved && !display.resolved?.includes(thread.root))) return;
    await poster.replyOnce(pull, thread.root, key, threadReply(reply, site), confirm);
    if (!reply.isMet || thread.isResolved) return;
    await confirm();
    try {
      await github.pulls.resolve(thread);
      display.resolved = [...(display.resolved ?? []), thread.root];
    } catch (error) {
      this.#bot.emit({ type: 'warning', text: `Could not resolve a review thread: ${gitHubMessage(error)}` });
    }
  }
}

/** A masked copy, without the lists of tests of the baseline and the runs, which are long and never shown. */
export function presentable(whole: Goal, { secrets }: Pick<Bot, 'secrets'>): Goal {
  const goal = { ...whole, runs: {} };
  const { work } = goal;
  if (!work.baseline) return secrets.masked(goal);
  const checks = work.baseline.checks.map((result) => ({
    ...result,
    tests: result.tests && { ...result.tests, cases: [] },
  }));
  return secrets.masked({ ...goal, work: { ...work, baseline: { ...work.baseline, checks } } });
}
