import type { Goal } from '../../../../goal/state/goal.ts';
import type { Step } from '../../../../goal/state/steps.ts';
import type { Stored } from '../../../../goal/store/goal-store.ts';
import { type BranchMove, hasLapsed, Lease } from '../../../../goal/store/lease.ts';
import { messageOf } from '../../../../lib/errors/errors.ts';
import type { WorkRun } from '../../../session.ts';
import { stepEvent } from '../events.ts';
import { goalIdOf, stepIdPrefix, stepsIn } from '../progress.ts';
import { stepHost } from './step-host.ts';

const POLL_MS = 5000;
/** A job that has not begun after this long is probably queued, so this run takes its step if it is free. */
const QUEUED_MS = 60_000;
const LOST_MS = 10 * 60_000;
/** Asking whether a job has ended costs an API call. */
const ASK_EVERY_MS = 30_000;
/** A step that has not stopped after this long has lost its lease. */
const LONGEST_RECALL_MS = 8 * 60_000;

const JOBS = new WeakMap<Lease, StepJobs>();

/** What is known of the jobs lasts for as long as the lease does. */
export function jobsOf(run: WorkRun): StepJobs {
  const jobs = JOBS.get(run.lease) ?? new StepJobs(run);
  JOBS.set(run.lease, jobs);
  return jobs;
}

/**
 * The jobs that work on a goal's steps. The goal's own run is one of them, so no runner is paid to wait, and a
 * repository with a single runner still gets through the steps.
 */
export class StepJobs {
  readonly #run: WorkRun;
  readonly #stored = new Map<string, Stored>();
  readonly #startedAt = new Map<string, number>();
  readonly #holders = new Map<string, { askedAt: number; hasEnded: boolean }>();
  #canStartJobs = true;

  constructor(run: WorkRun) {
    this.#run = run;
  }

  /** A step's goal as it was last read. */
  stored(step: Step): Stored | undefined {
    return this.#stored.get(goalIdOf(this.#run.state.goal, step));
  }

  /** Reads every step's goal in one fetch, and counts what they have spent. */
  async read(): Promise<void> {
    const { state, store } = this.#run;
    const found = await store.withPrefix(stepIdPrefix(state.goal), this.#stored);
    this.#stored.clear();
    for (const stored of found) this.#stored.set(stored.goal.id, stored);
    for (const step of stepsIn(state.goal, 'running'))
      state.apply(stepEvent({ type: 'step_seen', id: step.id, own: this.stored(step)?.goal }));
  }

  /**
   * Writes the goals of steps that have stopped, or never began. No step may have an allowance that the goal's stored
   * state does not set aside, so that is saved in the same push, or else before.
   */
  async write(goals: readonly Goal[], merge?: BranchMove): Promise<void> {
    const { lease, store } = this.#run;
    const steps = goals.map((goal) => ({ previous: this.#stored.get(goal.id)?.commit, goal }));
    const taken = await lease.saveWith(steps, merge);
    for (const [index, { previous, goal }] of steps.entries()) {
      await lease.confirm();
      this.#stored.set(goal.id, taken[index] ?? (await store.save(previous, goal)));
      this.#startedAt.delete(goal.id);
    }
  }

  /** Gives each running step a job, unless it has one. */
  async assignJobs({ startsJobs = true } = {}): Promise<void> {
    const { state, clock, nested } = this.#run;
    nested.throwIfFailed();
    for (const step of stepsIn(state.goal, 'running')) {
      const own = this.stored(step)?.goal;
      if (!own || own.id === nested.goalId || (await this.#hasJob(own))) continue;
      const waited = clock.now() - (this.#startedAt.get(own.id) ?? -Infinity);
      if (!nested.goalId && (waited > QUEUED_MS || !startsJobs)) nested.start(own.id, stepHost);
      else if (waited > LOST_MS && startsJobs && this.#canStartJobs) await this.#startJob(own.id);
    }
  }

  async pause(signal: AbortSignal): Promise<void> {
    const over = new AbortController();
    const sleeping = this.#run.clock.sleep(POLL_MS, AbortSignal.any([signal, over.signal])).catch(() => {});
    const { nested } = this.#run;
    await Promise.race([sleeping, nested.goalId ? nested.idle() : sleeping]);
    over.abort();
    signal.throwIfAborted();
  }

  /** Has every step stop and save, and counts what they spent. A step whose job died is charged its whole lease. */
  async recall(): Promise<void> {
    const { state, lease, clock, cancelled, host } = this.#run;
    state.apply(stepEvent({ type: 'steps_recalled', areRecalled: true }));
    await lease.save();
    this.#holders.clear();
    try {
      // A cancelled job has seconds left. The other jobs stop by themselves, and the next run counts the rest.
      if (cancelled.aborted) await this.#run.nested.idle();
      for (const deadline = clock.now() + LONGEST_RECALL_MS; clock.now() < deadline; await this.pause(cancelled)) {
        await this.read();
        if (cancelled.aborted || stepsIn(state.goal, 'running').length === 0) break;
        await this.assignJobs({ startsJobs: false });
      }
    } catch (error) {
      lease.lost.throwIfAborted();
      host.emit({ type: 'warning', text: `Could not wait for the steps to stop: ${messageOf(error)}` });
    }
    state.apply(stepEvent({ type: 'steps_recalled', areRecalled: false }));
  }

  async #hasJob({ id, lease }: Goal): Promise<boolean> {
    const { clock, host } = this.#run;
    if (!lease) return false;
    const known = this.#holders.get(lease.holder);
    // The job that was asked for has come.
    if (!known) this.#startedAt.delete(id);
    if (!known || (!known.hasEnded && clock.now() - known.askedAt >= ASK_EVERY_MS))
      this.#holders.set(lease.holder, { askedAt: clock.now(), hasEnded: await host.hasEnded(lease) });
    return !hasLapsed(lease, clock) && !this.#holders.get(lease.holder)?.hasEnded;
  }

  async #startJob(id: string): Promise<void> {
    const { host, state, clock } = this.#run;
    try {
      await host.startRun(id);
      this.#startedAt.set(id, clock.now());
    } catch (error) {
      this.#canStartJobs = false;
      const text = `No other job could be started (${messageOf(error)}), so the steps run one at a time. The workflow needs \`actions: write\`, and \`workflow_dispatch\` with the input \`goal\`.`;
      state.apply({ type: 'caution_noted', text });
    }
  }
}
