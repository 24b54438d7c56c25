import { triage } from '../agents/triage.ts';
import type { Spend } from '../goal/budget/limits.ts';
import type { Stop } from '../goal/state/notice.ts';
import { isUnopened, type Prose, type Reading } from '../goal/state/reading.ts';
import { Halt, messageOf } from '../lib/errors/errors.ts';
import { forFork } from './fork.ts';
import { openModels } from './models.ts';
import { type GoalRun, sinkFor, stopFor } from './run.ts';

/** A reading, or the stop that says why there is none. `cost` is what was charged for it. */
export type Triaged = ({ reading: Reading } | { stop: Stop }) & { cost: Spend };

const LOW_EFFORTS = [undefined, 'none', 'minimal'];

/** Has prose read beside the work, one message at a time. */
export class Triage implements AsyncDisposable {
  /** The call that is under way. It never rejects. */
  pending: Promise<void> | undefined;
  /** A call has ended since the inbox last asked. */
  hasNews = false;
  readonly #run: GoalRun;
  readonly #results = new Map<string, Triaged>();
  readonly #ended = new AbortController();

  constructor(run: GoalRun) {
    this.#run = run;
  }

  /** The result for a message, once it is known. Until then, the call is made if no other is under way. */
  resultFor(key: string, prose: Prose): Triaged | undefined {
    const { lease, cancelled } = this.#run;
    const signal = AbortSignal.any([lease.lost, cancelled, this.#ended.signal]);
    if (this.#results.has(key) || signal.aborted) return this.#results.get(key);
    this.pending ??= this.#read(prose, signal).then((result) => {
      if (!signal.aborted) this.#results.set(key, result);
      this.hasNews = true;
      this.pending = undefined;
    });
    return undefined;
  }

  /** A call that is cut off is still charged, so the lease must outlast it. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#ended.abort();
    await this.pending;
  }

  async #read(prose: Prose, signal: AbortSignal): Promise<Triaged> {
    const run = this.#run;
    const { state, settings, remote, secrets } = run;
    const cost = { tokens: 0, cost: 0 };
    const account = run.account.watched((spend) => {
      cost.tokens += spend.tokens;
      cost.cost += spend.cost;
    });
    // A new goal's code arrives and its sandbox gets ready meanwhile. If they cannot, the work says so.
    if (isUnopened(state.goal)) {
      remote.fetchEarly(`refs/heads/${state.goal.base}`, signal);
      if (!settings.checks || settings.setup === undefined) run.memory.read().catch(() => {});
      if (!state.goal.draft) (state.goal.fork ? forFork(run) : run).workspace().catch(() => {});
    }
    const effort = LOW_EFFORTS.includes(settings['reasoning-effort']) ? settings['reasoning-effort'] : 'low';
    try {
      const { worker: model } = await openModels(
        { ...run, settings: { ...settings, 'reasoning-effort': effort } },
        account,
      );
      const reading = await triage({ model, secrets, signal, onEvent: sinkFor(run, 'triage') }, state.goal, prose);
      return reading ? { reading, cost } : { stop: { reason: 'triage_failed', detail: '' }, cost };
    } catch (error) {
      return { stop: stopFor(error instanceof Halt ? error : new Halt('internal_error', '', messageOf(error))), cost };
    }
  }
}
