import { offersNoWork } from '../../../goal/state/answer.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { stopIn } from '../../../goal/state/notice.ts';
import { pullRequestTitle } from '../../../loop/checkpoint/commit-message.ts';
import { pullRequestBody } from '../../../report/markdown/pull-request.ts';
import { gitHubMessage, statusOf } from '../api/client.ts';
import { isOurTitle, withOurPart } from '../api/description.ts';
import { mayNotOpenPulls } from '../api/github.ts';
import type { Pull } from '../api/pulls.ts';
import type { HostContext } from '../context.ts';
import type { Confirm } from './poster.ts';

/** Opens a goal's pull request and keeps it up to date. It notes what is on show in the goal's `display`. */
export class PullPublisher {
  readonly #context: HostContext;
  #shown = '';

  constructor(context: HostContext) {
    this.#context = context;
  }

  /** Returns why a complete goal's work cannot be shown there, if that is so. */
  async show(goal: Goal, confirm: Confirm): Promise<string | undefined> {
    const { github, site } = this.#context;
    const { display } = goal;
    if (offersNoWork(goal)) return undefined;
    if (!goal.work.pushed || (!display.pullRequest && (goal.adopted || goal.status === 'cleared'))) return undefined;
    const title = pullRequestTitle(goal);
    const body = pullRequestBody(goal, site);
    if (!display.pullRequest && (goal.stop || !display.pullRequestRefused))
      await this.#open(goal, title, body, confirm);
    const pull = display.pullRequest;
    if (!pull || (goal.adopted && !goal.outbox.some(stopIn))) return undefined;

    const draft = goal.status !== 'complete';
    const isNewWish = (pull.wantedDraft ?? pull.draft) !== draft;
    if (this.#shown !== pull.number + title + body) {
      const now = await github.pulls.get(pull.number);
      pull.mergedHead = now.isMerged ? now.head : undefined;
      const why = undeliverable(goal, now);
      if (why || goal.adopted) return why;
      const isOurs = now.title === pull.title || isOurTitle(now.body, now.title);
      // The text speaks of the merge, which was only just found.
      const text = now.isMerged ? pullRequestBody(goal, site) : body;
      const newTitle = isOurs ? title : now.title;
      const newBody = withOurPart(now.body, goal.id, title, text);
      await confirm();
      if (newTitle !== now.title || newBody !== now.body)
        await github.pulls.describe(pull.number, newTitle === now.title ? undefined : newTitle, newBody);
      Object.assign(pull, {
        title: isOurs ? title : pull.title,
        wantedDraft: pull.wantedDraft ?? pull.draft,
        draft: now.draft,
      });
      if (!now.isOpen) return undefined;
    }
    if (isNewWish && pull.draft !== draft) {
      await confirm();
      await github.pulls.setDraft(pull.nodeId, draft);
      pull.draft = draft;
    }
    pull.wantedDraft = draft;
    this.#shown = pull.number + title + body;
    return undefined;
  }

  async #open(goal: Goal, title: string, body: string, confirm: Confirm): Promise<void> {
    const { github } = this.#context;
    const { pulls } = github;
    const { display, branch } = goal;
    const whole = withOurPart('', goal.id, title, body);
    let pull = await pulls.find(branch);
    try {
      await confirm();
      const open = (base: string): Promise<Pull> => pulls.open({ head: branch, base, title, body: whole, draft: true });
      pull ??= await open(goal.base).catch(async (error: unknown) => {
        const name = statusOf(error) === 422 ? await github.presentName(goal.base) : undefined;
        if (name === undefined || name === goal.base) throw error;
        return open(name);
      });
    } catch (error) {
      if (mayNotOpenPulls(error)) {
        display.pullRequestRefused = gitHubMessage(error);
        return;
      }
      // An earlier attempt may have opened it and lost the answer.
      pull = await pulls.find(branch);
      if (!pull) throw error;
    }
    if (pull.body === whole) this.#shown = pull.number + title + body;
    display.pullRequest = { number: pull.number, url: pull.url, nodeId: pull.nodeId, draft: pull.draft, title };
    display.pullRequestRefused = undefined;
  }
}

/** Once a commit has been shown as proven, what people do with the pull request is their decision about it. */
function undeliverable({ status, proof, display }: Goal, { number, isOpen, isMerged, head }: Pull): string | undefined {
  if (status !== 'complete' || !proof || isOpen || display.provenCommit === proof.commit) return undefined;
  return isMerged && head === proof.commit ? undefined : `#${number} was ${isMerged ? 'merged' : 'closed'}.`;
}
