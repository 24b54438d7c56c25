import { setTimeout as sleep } from 'node:timers/promises';
import type { Goal } from '../goal/goal.ts';
import { StateMoved, type Stored } from '../store/goal-store.ts';
import { Holding, hasLapsed } from '../store/lease.ts';
import type { HostedRuntime } from './run.ts';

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
export async function acquire(services: HostedRuntime, request: RunRequest): Promise<Holding | Goal | undefined> {
  const { store, runner, cancelled } = services;
  for (let looks = 0; ; looks++) {
    const stored = await store.load(request.id);
    if (cancelled.aborted) return stored?.goal;
    const goal = stored?.goal ?? (await request.create?.());
    if (!goal) return undefined;
    const isAwaiting = (await request.awaits?.(goal)) ?? false;
    if (await isFree(services, stored, looks)) {
      const hasWork =
        isAwaiting ||
        goal.status === 'active' ||
        goal.lease !== undefined ||
        goal.outbox.length + goal.questions.length > 0;
      if (!hasWork) return goal;
      try {
        return await Holding.take(store, runner, stored ?? { goal }, (now, before) =>
          services.host.emit({ type: 'goal', goal: now, before }),
        );
      } catch (error) {
        if (!(error instanceof StateMoved)) throw error;
      }
    } else if (isAwaiting || (request.patient && looks < 20)) {
      await sleep(WAIT_MS, undefined, { signal: cancelled }).catch(() => {});
    } else {
      return goal;
    }
  }
}

async function isFree({ host }: HostedRuntime, stored: Stored | undefined, looks: number): Promise<boolean> {
  const lease = stored?.goal.lease;
  // Asking after the holder costs an API call, so a long wait asks less often than it looks.
  return !lease || hasLapsed(lease) || (looks % 5 === 0 && (await host.hasEnded(lease)));
}
