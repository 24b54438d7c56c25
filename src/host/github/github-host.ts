import type { Goal, LeaseRecord } from '../../goal/state/goal.ts';
import type { RunEvent } from '../../goal/state/run-events.ts';
import type { Signer } from '../../loop/branch/sign.ts';
import type { Host, Published } from '../../loop/host.ts';
import { activityAfter } from '../../report/activity.ts';
import type { Rule } from './api/github.ts';
import type { Pull } from './api/pulls.ts';
import type { HostContext } from './context.ts';
import type { Inbox } from './inbound/inbox.ts';
import { Publisher, presentable } from './outbound/publisher.ts';
import { referenceReader } from './references/look-up.ts';
import { publishReview } from './review/publish.ts';
import { messageRules, requireCreatable } from './rulesets.ts';

/** An App's token lasts an hour. */
const APP_TOKEN_MINUTES = 50;

export class GitHubHost implements Host {
  readonly readReference: Host['readReference'];
  readonly #context: HostContext;
  readonly #inbox: Inbox;
  readonly #publisher: Publisher;
  readonly #rules = new Map<string, Rule[]>();

  constructor(context: HostContext, inbox: Inbox) {
    this.#context = context;
    this.#inbox = inbox;
    this.#publisher = new Publisher(context);
    this.readReference = referenceReader(context.github, {
      command: context.settings.command,
      isWriter: (account) => context.writers.includes(account),
    });
  }

  nextMessage(goal: Goal): ReturnType<Host['nextMessage']> {
    return this.#inbox.next(goal);
  }

  publish(goal: Goal, confirm: () => Promise<void>): Promise<Published> {
    if (goal.review) return publishReview(this.#context, presentable(goal, this.#context), confirm);
    return this.#publisher.publish(goal, confirm);
  }

  checkPermissions(goal: Goal): Promise<void> {
    return this.#publisher.checkPermissions(goal);
  }

  /** The base's rules for messages hold for the goal's commits once those are merged. */
  async checkRules(goal: Goal): Promise<string[]> {
    const rules = await this.#rulesOf(goal.branch);
    if (!goal.work.pushed) await requireCreatable(this.#context.github, goal, rules);
    return messageRules([...rules, ...(await this.#rulesOf(goal.base))]);
  }

  /** A GitHub that does not answer must not stop the work. The publisher looks again before it shows an ending. */
  async pullRequest({ display }: Goal): Promise<Pull | undefined> {
    return display.pullRequest && this.#context.github.pulls.get(display.pullRequest.number).catch(() => undefined);
  }

  newNameOf(branch: string): Promise<string | undefined> {
    return this.#context.github.presentName(branch);
  }

  hasEnded(lease: LeaseRecord): Promise<boolean> {
    return hasRunEnded(this.#context, lease);
  }

  isRelayDue(): boolean {
    const { identity } = this.#publisher;
    const isApp = identity?.type === 'Bot' && identity.login !== 'github-actions[bot]';
    return (
      this.#context.clock.now() - this.#context.startedAt >=
      Math.min(this.#context.settings['relay-minutes'], isApp ? APP_TOKEN_MINUTES : Infinity) * 60_000
    );
  }

  async startRun(id: string): Promise<void> {
    const { github, workflow } = this.#context;
    // The default branch may have been renamed in the hours since the event.
    await github.runs.dispatch(workflow, await github.defaultBranch(), id);
  }

  coAuthor({ requester: { login, id } }: Goal): string | undefined {
    return id === 0 ? undefined : `${login} <${id}+${login}@users.noreply.${new URL(this.#context.site.url).hostname}>`;
  }

  async signer({ base }: Goal): Promise<Signer | undefined> {
    const { github, settings } = this.#context;
    const signs =
      settings['sign-commits'] ?? (await this.#rulesOf(base)).some(({ type }) => type === 'required_signatures');
    return signs ? (tree, parents, message) => github.createCommit(tree, parents, message) : undefined;
  }

  emit(event: RunEvent): void {
    this.#publisher.activity = activityAfter(this.#publisher.activity, event);
    this.#context.emit(event);
  }

  async #rulesOf(branch: string): Promise<Rule[]> {
    const rules = this.#rules.get(branch) ?? (await this.#context.github.rulesOf(branch));
    this.#rules.set(branch, rules);
    return rules;
  }
}

/** False if GitHub does not answer, so that the lease has to lapse instead. */
export function hasRunEnded({ github }: HostContext, { run, attempt }: LeaseRecord): Promise<boolean> {
  return github.runs.hasEnded(run, attempt).catch(() => false);
}
