import { randomUUID } from 'node:crypto';
import { atomicPush } from '../../../git/remote.ts';
import { type Caps, dayOf, hasCaps, periodsAt, roomIn } from '../../../goal/budget/caps.ts';
import { totalsOf } from '../../../goal/store/shared/account.ts';
import type { Settings } from '../../../settings/settings.ts';
import type { Project } from '../project.ts';

/** Each lost race means that a goal in another terminal has updated the account. */
const MOST_RACES = 10;

export interface Reservation {
  granted: number;
  /** Gives back what was not spent. A process that dies is charged all that it was granted. */
  settle: (spent: number) => Promise<unknown>;
}

/** Cases are stored apart from the user's goals, so each reserves its whole limit in those goals' account. */
export async function reserveCost(
  project: Project,
  settings: Settings,
  caps: Caps,
  wanted: number,
): Promise<Reservation> {
  if (!hasCaps(caps)) return { granted: wanted, settle: async () => {} };
  const key = `backtest ${randomUUID().slice(0, 8)}`;
  const now = Date.now();
  const day = dayOf(now);
  const hold = (amountIn: (room: number) => number): Promise<number> =>
    project.withRuntime(settings, async ({ sharedAccount, remote }) => {
      for (let races = 1; ; races++) {
        const { commit, days } = await sharedAccount.read(now);
        const amount = amountIn(roomIn(periodsAt(caps, totalsOf(days), now)));
        const update = await sharedAccount.update({
          commit,
          days: { ...days, [day]: { ...days[day], [key]: amount } },
        });
        try {
          await remote.git(atomicPush(remote.url, [update]));
          return amount;
        } catch (error) {
          if (races === MOST_RACES) throw error;
        }
      }
    });
  return { granted: await hold((room) => Math.min(room, wanted)), settle: (spent) => hold(() => spent) };
}
