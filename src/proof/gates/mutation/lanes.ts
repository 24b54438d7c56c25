import { addAbortListener } from 'node:events';
import { availableParallelism, cpus } from 'node:os';
import type { Candidate } from '../../candidate.ts';
import type { Trials } from '../../trials/trials.ts';
import { control, type Suite } from './suites.ts';

const MOST_LANES = 4;
/** Each further lane runs `setup`, which less work does not pay for. */
const WORTH_LANES_SECONDS = 20;
/** The attempts from here on are the lanes' runs on the real code. */
const FIRST_CONTROL = 3;

/** Does `work`, and says how many times as much would have fitted on the machine's processors meanwhile. */
export async function roomBeside(work: () => Promise<unknown>): Promise<number> {
  const before = processorTimes();
  await work();
  const { busy, all } = processorTimes();
  return Math.round((all - before.all) / Math.max(1, busy - before.busy));
}

function processorTimes(): { busy: number; all: number } {
  const times = cpus().map((cpu) => cpu.times);
  const busy = times.reduce((sum, { user, nice, sys, irq }) => sum + user + nice + sys + irq, 0);
  return { busy, all: times.reduce((sum, { idle }) => sum + idle, busy) };
}

/** The most checkouts that may share `count` runs of the first suite. Tests that share anything outside theirs get one. */
export async function mostLanesFor(candidate: Candidate, suites: readonly Suite[], count: number): Promise<number> {
  if (count * (suites[0]?.own.seconds ?? 0) < WORTH_LANES_SECONDS || suites.some(({ own }) => own.metProxy)) return 1;
  const { network } = (await candidate.trials.checkouts.holding(candidate.commit, 'as_left')).checkout;
  const sharesOutside = network.usesHost() || Boolean(network.allowList?.forwardedPorts.length);
  return sharesOutside ? 1 : Math.min(MOST_LANES, 2 * availableParallelism());
}

/**
 * Does `attempt` for each item, in several checkouts at once. An item whose result is doubtful there is done again at
 * the end, alone and with no lane. So is every item, if `suite` fails on the real code beside the other runs.
 */
export async function inLanes<Item>(
  candidate: Candidate,
  { suite, lanes }: { suite: Suite; lanes: number },
  items: readonly Item[],
  attempt: (item: Item, lane?: Trials) => Promise<{ isDoubtful?: boolean }>,
): Promise<void> {
  const queue = [...items];
  const settled = new Set<Item>();
  const emptied = new AbortController();
  let doubts = 0;
  let isLoadHarmful = false;

  const work = async (lane: Trials): Promise<void> => {
    // Where much has to be done again, the lanes only get in each other's way.
    while (queue.length > 0 && !isLoadHarmful && doubts < 3 + settled.size / 2) {
      const item = queue.shift() as Item;
      if ((await attempt(item, lane)).isDoubtful) doubts++;
      else settled.add(item);
    }
  };
  const join = async (index: number): Promise<void> => {
    const tooLate = new AbortController();
    const listener = addAbortListener(emptied.signal, () => tooLate.abort());
    await using lane = candidate.trials.beside(tooLate.signal);
    try {
      if (!(await control(candidate, suite, { attempt: FIRST_CONTROL + index }, lane))) isLoadHarmful = true;
    } catch (error) {
      if (!tooLate.signal.aborted) throw error;
    }
    listener[Symbol.dispose]();
    if (!tooLate.signal.aborted) await work(lane);
  };

  if (lanes > 1) {
    const others = Array.from({ length: lanes - 1 }, (_, index) => join(index));
    const all = [work(candidate.trials).finally(() => emptied.abort()), ...others];
    // No lane may outlive an error in another.
    await Promise.all(all).catch(async (error: unknown) => {
      queue.length = 0;
      await Promise.allSettled(all);
      throw error;
    });
  }
  for (const item of items) if (isLoadHarmful || !settled.has(item)) await attempt(item);
}
