import type { Goal, LeaseRecord } from '../goal/goal.ts';
import type { InboxMessage } from '../goal/orders.ts';
import type { RunEvent } from '../goal/run-events.ts';
import type { Host, Published } from '../loop/host.ts';
import { commitMessage } from '../report/markdown/pull-request.ts';
import type { Bot } from './context.ts';
import type { Inbox } from './inbound/inbox.ts';
import { Publisher, presentable } from './outbound/publisher.ts';

/** An App's token lasts an hour. */
const APP_TOKEN_MINUTES = 50;

export class GitHubHost implements Host {
  readonly #bot: Bot;
  readonly #inbox: Inbox;
  readonly #publisher: Publisher;
  readonly #startedAt: number;

  constructor(bot: Bot, inbox: Inbox) {
    this.#bot = bot;
    this.#inbox = inbox;
    this.#startedAt = bot.clock.now();
    this.#publisher = new Publisher(bot);
  }

  nextMessage(goal: Goal): Promise<InboxMessage | undefined> {
    return this.#inbox.next(goal);
  }

  publish(goal: Goal, confirm: () => Promise<void>): Promise<Published> {
    return this.#publisher.publish(goal, confirm);
  }

  checkPermissions(goal: Goal): Promise<void> {
    return this.#publisher.checkPermissions(goal);
  }

  hasEnded(lease: LeaseRecord): Promise<boolean> {
    return hasRunEnded(this.#bot, lease);
  }

  isRelayDue(): boolean {
    const { identity } = this.#publisher;
    const isApp = identity?.type === 'Bot' && identity.login !== 'github-actions[bot]';
    return (
      this.#bot.clock.now() - this.#startedAt >=
      Math.min(this.#bot.settings['relay-minutes'], isApp ? APP_TOKEN_MINUTES : Infinity) * 60_000
    );
  }

  relay({ id }: Goal): Promise<void> {
    const { github, workflow, defaultBranch } = this.#bot;
    this.emit({ type: 'step', text: 'Handing over to a new run' });
    return github.runs.dispatch(workflow, defaultBranch, id);
  }

  commitMessage(goal: Goal, summary: string): string {
    const { secrets, site } = this.#bot;
    const { login, id } = goal.requester;
    const coAuthor = id === 0 ? undefined : `${login} <${id}+${login}@users.noreply.${new URL(site.url).hostname}>`;
    return commitMessage(presentable(goal, this.#bot), secrets.mask(summary), coAuthor);
  }

  emit(event: RunEvent): void {
    this.#bot.emit(event);
  }
}

/** Where GitHub will not say, the lease has to lapse instead. */
export function hasRunEnded({ github }: Bot, { run, attempt }: LeaseRecord): Promise<boolean> {
  return github.runs.hasEnded(run, attempt).catch(() => false);
}
