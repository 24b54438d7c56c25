import { existsSync } from 'node:fs';
import { parseCommand } from '../../../src/goal/contract/command.ts';
import { isUnfinished } from '../../../src/goal/state/goal.ts';
import { orderFor } from '../../../src/host/github/inbound/interpret.ts';
import { presentable } from '../../../src/host/github/outbound/publisher.ts';
import { LocalHost } from '../../../src/host/local/local-host.ts';
import { pullRequestTitle } from '../../../src/loop/checkpoint/commit-message.ts';
import { card } from '../../../src/report/markdown/card.ts';
import { noticeComment } from '../../../src/report/markdown/comments.ts';
import { pullRequestBody } from '../../../src/report/markdown/pull-request.ts';

const SITE = {
  url: 'https://github.com/a/b',
  runUrl: 'https://github.com/a/b/1',
  command: '/goal',
  stateRefs: 'refs/goals/',
};
const PULL = { number: 2, url: `${SITE.url}/pull/2`, nodeId: 'PR_2', draft: true, title: '' };
const MAINTAINER = { login: 'maintainer', id: 101 };

/** Takes its orders from the test's comments, and gives the test the product's reports. `ask` calls the test's process. */
export class MemoryHost extends LocalHost {
  #ask;
  #runtime;

  constructor(ask, runtime, emit) {
    super({ emit });
    this.#ask = ask;
    this.#runtime = runtime;
  }

  async nextMessage(goal) {
    const comment = (await this.#ask('comments')).find(({ key }) => !goal?.inbox.handled.includes(key));
    if (!comment) return undefined;
    const { key, at, words, order } = comment;
    const command = words && parseCommand(words, isUnfinished(goal));
    const read = async (reading) => ({
      key,
      at,
      thread: 1,
      author: MAINTAINER,
      order: order ?? (await this.#orderIn(command, goal, reading)),
    });
    const prose = { form: 'a comment to the agent', parts: [{ text: words }] };
    return goal && command?.kind === 'objective' ? { key, prose, read } : read();
  }

  #orderIn(command, goal, reading) {
    const { settings, ci, readSettingsFile: readFile } = this.#runtime;
    const github = { readFile, pulls: { get: async () => ({ isOpen: true, head: goal.work.head }) } };
    const context = { settings, github, defaultBranch: ci.defaultBranch };
    const target = { id: '1', goal, issue: async () => ({ title: 'The cart total is wrong' }) };
    return orderFor(context, command, target, reading);
  }

  async publish(saved) {
    const display = { ...saved.display };
    display.pullRequest ??= saved.work.pushed ? PULL : undefined;
    const goal = { ...presentable(saved, this.#runtime), display };
    await this.#ask('show', {
      card: card(goal, SITE),
      pull: display.pullRequest && { title: pullRequestTitle(goal), body: pullRequestBody(goal, SITE) },
      notices: goal.outbox.map((notice) => noticeComment(goal, notice, SITE)),
    });
    return { display, thread: goal.thread, posted: goal.outbox.map(({ key }) => key) };
  }

  hasEnded({ run }) {
    return this.#ask('hasEnded', run);
  }

  /** A run hands over once the file that its variable `RELAY_FILE` names exists. */
  isRelayDue() {
    return existsSync(this.#runtime.variables.RELAY_FILE ?? '');
  }

  startRun(id) {
    return this.#ask('dispatch', id);
  }
}
