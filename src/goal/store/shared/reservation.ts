import { randomUUID } from 'node:crypto';
import { atomicPush, type Remote } from '../../../git/remote.ts';
import { type Caps, dayOf, hasCaps, periodsAt, roomIn } from '../../budget/caps.ts';
import { type SharedAccount, totalsOf } from './account.ts';

/** Each lost race means that a goal has updated the account. */
const MOST_RACES = 10;

export interface Reservation {
  granted: number;
  /** Gives back what was not spent. A process that dies is charged all that it was granted. */
  settle: (spent: number) => Promise<unknown>;
}

/** Work that is not one of the repository's goals reserves its whole limit in their account. */
export async function reserveCost(
  { sharedAccount, remote }: { sharedAccount: SharedAccount; remote: Remote },
  { name, caps, wanted, now }: { name: string; caps: Caps; wanted: number; now: number },
): Promise<Reservation> {
  if (!hasCaps(caps)) return { granted: wanted, settle: async () => {} };
  const key = `${name} ${randomUUID().slice(0, 8)}`;
  const day = dayOf(now);
  const hold = async (amountIn: (room: number) => number): Promise<number> => {
    for (let races = 1; ; races++) {
      const { commit, days } = await sharedAccount.read(now);
      const amount = amountIn(roomIn(periodsAt(caps, totalsOf(days), now)));
      const update = await sharedAccount.update({ commit, days: { ...days, [day]: { ...days[day], [key]: amount } } });
      try {
        await remote.git(atomicPush(remote.url, [update]));
        return amount;
      } catch (error) {
        if (races === MOST_RACES) throw error;
      }
    }
  };
  return { granted: await hold((room) => Math.min(room, wanted)), settle: (spent) => hold(() => spent) };
}
