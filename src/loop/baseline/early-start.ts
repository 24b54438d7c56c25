import type { Mailbox } from '../../agents/agent.ts';
import { checksText } from '../../agents/worker/prompts.ts';
import type { Assignment, TurnResult, Worker } from '../../agents/worker/worker.ts';
import { remaining } from '../../goal/budget/limits.ts';
import type { Goal } from '../../goal/state/goal.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { branchOf } from '../../goal/state/work.ts';
import type { GoalState } from '../../goal/store/goal-state.ts';
import { isRepaired } from '../../proof/checks/baseline.ts';
import type { CheckRunner } from '../../proof/checks/check-runner.ts';
import type { Load } from '../../proof/checks/under-load.ts';
import type { InstallAhead } from '../../proof/setup/ahead.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';

/** Once the worker has spent this share of the tokens or the money that were left, it waits for the baseline. */
const SHARE_AT_RISK = 0.1;
const RESULTS = 'The checks have now run on the original code, without your changes.';

/** Lets the worker take its first turn in a second checkout, while the baseline is being taken. */
export class EarlyStart implements Load, Disposable {
  readonly #state: GoalState;
  readonly #before: Goal;
  readonly #ahead: InstallAhead;
  readonly #second: InstallAhead;
  readonly #afterMs: number;
  readonly #installed = Promise.withResolvers<CheckRunner>();
  readonly #ended = new AbortController();
  #timer: Disposable | undefined;
  #hasBegun = false;
  #isHeld = false;
  /** Pending while a check runs alone. */
  #pause: Promise<void> | undefined;
  /** Pending while the worker may run commands. */
  #working: PromiseWithResolvers<void> | undefined;
  /** What the first turn has to wait for, and where it works. */
  #turn: { baseline: Promise<void>; checkout: SandboxedCheckout } | undefined;

  constructor(state: GoalState, { ahead, second }: Record<'ahead' | 'second', InstallAhead>, afterMs: number) {
    this.#state = state;
    this.#before = state.goal;
    this.#ahead = ahead;
    this.#second = second;
    this.#afterMs = afterMs;
  }

  /** Aborts when the turn and the baseline both have to end. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** The baseline's runner. Its first command shows that the tools are there, and starts the wait for the worker's `setup`. */
  watching(checkRunner: CheckRunner, commit: string): CheckRunner {
    const { limits, trusted, recipe } = checkRunner;
    const begin = (): void => {
      this.#hasBegun = true;
      // This `setup` may reach a host before the baseline's has taught it.
      const isTrusted = commit === trusted.commit && !isRepaired(recipe);
      this.#ahead.start({ ...checkRunner, limits: { ...limits, isTrusted } }, commit);
      void this.#ahead.finish().then((isReady) => isReady && this.#installed.resolve(checkRunner));
    };
    const onCommand = (): void => {
      if (!this.#isHeld) this.#timer ??= setTimeout(begin, this.#afterMs);
    };
    return { ...checkRunner, limits: { ...limits, onCommand } };
  }

  /** The worker's checkout and its recipe, if those are ready before the `baseline` is. */
  async checkoutBefore(
    baseline: Promise<unknown>,
  ): Promise<{ checkout: SandboxedCheckout; recipe: Recipe } | undefined> {
    const checkRunner = await Promise.race([baseline.then(() => undefined), this.#installed.promise]);
    const checkout = checkRunner && !this.#isHeld && (await this.take(checkRunner));
    return checkout ? { checkout, recipe: checkRunner.recipe } : undefined;
  }

  /** The second checkout as the worker needs it, if it has had this recipe's `setup`. */
  async take(checkRunner: CheckRunner): Promise<SandboxedCheckout | undefined> {
    const { head } = branchOf(this.#state.goal);
    const checkout = (await this.#ahead.take(checkRunner))?.checkout;
    await checkout?.workTree.discardGenerated(head);
    if (checkout?.head?.commit !== head) await checkout?.setHead(head, checkRunner.branch);
    return checkout;
  }

  /** If `baseline` rejects, the first turn ends at once. */
  expect(baseline: Promise<void>, checkout: SandboxedCheckout): void {
    this.#turn = { baseline, checkout };
    baseline.catch((error: unknown) => this.#ended.abort(error));
  }

  /** The worker, whose first turn goes on beside the baseline and does not end before it. */
  around(worker: Worker): Worker {
    const turn = this.#turn;
    this.#turn = undefined;
    if (!turn) return worker;
    const takeTurn = async (assignment: Assignment): Promise<TurnResult> => {
      const mailbox = this.#mailbox(assignment.mailbox, turn.baseline);
      const signal = AbortSignal.any([assignment.signal, this.ended]);
      const result = await worker.takeTurn({ ...assignment, mailbox, signal }).catch((error: unknown) => {
        throw this.ended.aborted ? this.ended.reason : error;
      });
      if (result.halt && !(result.worked && result.halt.reason.startsWith('max_'))) return result;
      await turn.checkout.processes.endTurn();
      this.#working?.resolve();
      await turn.baseline.catch((error: unknown) => {
        // The next run takes the baseline and tests the claim. Only `answered` cannot be saved without the results.
        if (!assignment.signal.aborted || result.proposal === 'answered') throw error;
      });
      return result;
    };
    return { takeTurn };
  }

  hold(): void {
    this.#isHeld = true;
    this.#timer?.[Symbol.dispose]();
  }

  async alone<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!this.#hasBegun) return undefined;
    const pause = Promise.withResolvers<void>();
    this.#pause = pause.promise;
    try {
      await this.#working?.promise;
      return await this.#ahead.without(() => this.#second.without(work));
    } finally {
      this.#pause = undefined;
      pause.resolve();
    }
  }

  [Symbol.dispose](): void {
    this.hold();
    this.#ended.abort();
    this.#working?.resolve();
  }

  /** Before each model call, the worker waits if it has to. It is told the baseline's results once. */
  #mailbox(others: Mailbox, baseline: Promise<void>): Mailbox {
    const isPending = (): boolean => this.#state.goal.work.baseline?.isPending === true;
    let isTold = !isPending();
    return async () => {
      this.#working?.resolve();
      while (this.#pause) await this.#pause;
      if (this.#isHeld || this.#hasSpentItsShare()) await baseline;
      this.#working = Promise.withResolvers();
      const mail = await others();
      if (isTold || isPending()) return mail;
      await baseline;
      const { goal } = this.#state;
      const results = checksText(goal, (goal.conditions?.window ?? Infinity) / 2);
      const confirm = async (): Promise<void> => {
        isTold = true;
        await mail?.confirm();
      };
      return { text: [RESULTS, results, mail?.text].filter(Boolean).join('\n\n'), confirm };
    };
  }

  #hasSpentItsShare(): boolean {
    const left = remaining(this.#before);
    return (['tokens', 'cost'] as const).some(
      (name) => this.#state.goal.spent[name] - this.#before.spent[name] >= SHARE_AT_RISK * left[name],
    );
  }
}
