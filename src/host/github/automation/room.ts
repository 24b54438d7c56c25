import { type Caps, hasCaps, periodsAt, roomIn } from '../../../goal/budget/caps.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { totalsOf } from '../../../goal/store/shared/account.ts';
import type { Runtime } from '../../../loop/run.ts';
import { capsOf } from '../../../settings/settings.ts';
import { type InboxEntry, ownEntry } from '../inbound/entry.ts';

/** A restart runs `setup` and posts twice, so a goal waits until the budget has room for several calls. */
const CALLS_WORTH_A_START = 4;

export function waitsForRoom(goal: Goal | undefined): goal is Goal {
  return goal?.stop?.reason === 'repository_budget';
}

export async function roomNow({ settings, sharedAccount, clock }: Runtime): Promise<number> {
  const caps = capsOf(settings);
  if (!hasCaps(caps)) return Infinity;
  const now = clock.now();
  return roomIn(periodsAt(caps, totalsOf((await sharedAccount.read(now)).days), now));
}

export function fitsIn({ stop }: Goal, room: number, { daily = Infinity, monthly = Infinity }: Caps): boolean {
  const needs = stop?.needs ?? 0;
  return room >= needs && room >= Math.min(needs * CALLS_WORTH_A_START, daily, monthly);
}

/** Carries on a goal that met the repository's cap, if there is room by now. */
export async function roomEntry(runtime: Runtime, goal: Goal | undefined): Promise<InboxEntry | undefined> {
  if (!waitsForRoom(goal) || !fitsIn(goal, await roomNow(runtime), capsOf(runtime.settings))) return undefined;
  // A grant of nothing keeps a limit of the goal's own, if that has run out too, from being raised.
  return ownEntry(runtime.clock, `${goal.origin}/room-${goal.stop?.at}`, async (now) =>
    waitsForRoom(now) ? { kind: 'resume', grant: 'nothing', hint: '' } : undefined,
  );
}
