import { randomUUID } from 'node:crypto';
import { hasCaps } from '../goal/budget/caps.ts';
import { hasLentBudget } from '../goal/budget/limits.ts';
import type { Goal } from '../goal/state/goal.ts';
import { GoalState } from '../goal/store/goal-state.ts';
import { StateMoved, type Stored } from '../goal/store/goal-store.ts';
import { hasLapsed, Lease } from '../goal/store/lease.ts';
import { SharedAllowance } from '../goal/store/shared/allowance.ts';
import { SpendAccount } from '../goal/store/spend-account.ts';
import { capsOf } from '../settings/settings.ts';
import { forFork } from './fork.ts';
import { modes } from './modes/index.ts';
import type { GoalRun, HostedRuntime } from './run.ts';

const WAIT_MS = 3000;

/** Why a run was started. */
export interface RunRequest {
  id: string;
  /** True until the message that this run came for is recorded, by whichever run holds the lease. */
  awaits?: (goal: Goal) => boolean | Promise<boolean>;
  /** Another run is handing over, so a live lease is worth waiting for. */
  patient?: boolean;
  /** The goal to begin with if none is stored, or nothing if the request does not set one. */
  create?: () => Promise<Goal | undefined>;
}

/** Waits until this run has the lease or has nothing left to do. */
export async function acquire(
  runtime: HostedRuntime,
  request: RunRequest,
): Promise<{ run: GoalRun } | { goal: Goal | undefined }> {
  const { store, clock, cancelled } = runtime;
  for (let looks = 0; ; looks++) {
    const stored = await store.load(request.id);
    if (cancelled.aborted) return { goal: stored?.goal };
    const goal = stored?.goal ?? (await request.create?.());
    if (!goal) return { goal };
    const isAwaiting = (await request.awaits?.(goal)) ?? false;
    if (await isFree(runtime, stored, looks)) {
      const hasWork =
        isAwaiting ||
        goal.status === 'active' ||
        goal.lease !== undefined ||
        hasLentBudget(goal) ||
        goal.outbox.length + goal.questions.length > 0;
      if (!hasWork) return { goal };
      try {
        return { run: await takeLease(runtime, goal, stored) };
      } catch (error) {
        if (!(error instanceof StateMoved)) throw error;
      }
    } else if (isAwaiting || (request.patient && looks < 20)) {
      await clock.sleep(WAIT_MS, cancelled).catch(() => {});
    } else {
      return { goal };
    }
  }
}

async function takeLease(runtime: HostedRuntime, goal: Goal, stored: Stored | undefined): Promise<GoalRun> {
  const state = new GoalState(goal, runtime.clock, modes);
  const caps = capsOf(runtime.settings);
  const key = `${goal.id} ${randomUUID().slice(0, 8)}`;
  const shared = hasCaps(caps) ? new SharedAllowance(runtime.sharedAccount, caps, runtime.clock, key) : undefined;
  const lease = await Lease.take({ ...runtime, shared }, state, stored?.commit);
  state.observer = (now, before) => runtime.host.emit({ type: 'goal', goal: now, before });
  state.observer(state.goal, stored?.goal);
  const run = { ...runtime, state, lease, account: new SpendAccount(state, lease, runtime.clock) };
  return goal.fork ? forFork(run) : run;
}

async function isFree({ host, clock }: HostedRuntime, stored: Stored | undefined, looks: number): Promise<boolean> {
  const lease = stored?.goal.lease;
  // Asking whether the holder has ended costs an API call, so only every fifth look asks.
  return !lease || hasLapsed(lease, clock) || (looks % 5 === 0 && (await host.hasEnded(lease)));
}
