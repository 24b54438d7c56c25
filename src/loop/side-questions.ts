import PQueue from 'p-queue';
import { answerQuestion } from '../agents/side-question.ts';
import { answer, type NoticeContent } from '../goal/state/notice.ts';
import { isOverBudget, messageOf } from '../lib/errors/errors.ts';
import { fetchBase } from './baseline/follow-base.ts';
import { fetchFork } from './branch/fork.ts';
import { treeWithPatch } from './branch/work.ts';
import { openModels } from './models.ts';
import type { OutboxPublisher } from './outbox-publisher.ts';
import { type GoalRun, sinkFor } from './run.ts';

/** Has side questions answered beside the work, one at a time. */
export class SideQuestions {
  readonly #run: GoalRun;
  readonly #outbox: OutboxPublisher;
  readonly #answers = new PQueue({ concurrency: 1 });
  readonly #taken = new Set<string>();

  constructor(run: GoalRun, outbox: OutboxPublisher) {
    this.#run = run;
    this.#outbox = outbox;
  }

  /** Starts on the new questions. One that a dying run leaves unanswered stays in the state for the next run. */
  startNew(): void {
    const { state } = this.#run;
    for (const { key, text } of state.goal.questions.filter((question) => !this.#taken.has(question.key))) {
      this.#taken.add(key);
      const respond = async (): Promise<void> => {
        state.apply({ type: 'question_answered', key, content: await this.#ask(text) });
        await this.#outbox.publish();
      };
      this.#answers.add(respond).catch(() => {});
    }
  }

  idle(): Promise<void> {
    return this.#answers.onIdle();
  }

  async #ask(question: string): Promise<NoticeContent> {
    const run = this.#run;
    const { state, lease, repository, remote, secrets, cancelled } = run;
    const signal = AbortSignal.any([lease.lost, cancelled]);
    try {
      const { worker: model } = await openModels(run);
      if (state.goal.fork) await fetchFork(run, state.goal.fork, signal);
      const { head } = state.goal.work;
      const commit = head && (await remote.obtain(head, signal));
      const tree = commit ? await treeWithPatch(run, commit).catch(() => commit) : await fetchBase(run, signal);
      const options = { model, goal: state.goal, repository, tree, secrets, signal, onEvent: sinkFor(run, 'side') };
      return { kind: 'aside', text: await answerQuestion(options, state.task.text, question) };
    } catch (error) {
      signal.throwIfAborted();
      if (isOverBudget(error)) return answer('Too little of the budget is left to answer that.');
      return answer(`That could not be answered. ${messageOf(error)}`);
    }
  }
}
