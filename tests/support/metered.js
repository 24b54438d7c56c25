import PQueue from 'p-queue';
import { addAmounts, availableTo, noAmounts } from '../../src/budget/limits.ts';
import { Model } from '../../src/model/model.ts';
import { factsAbout } from '../../src/model/prices.ts';
import { connect } from '../../src/model/server.ts';
import { systemClock } from '../../src/time/clock.ts';
import { LIMITS } from './goals.js';

/** The product's model client on a scripted server, spending from a goal that is kept in memory. */
export async function meteredModel(
  scripted,
  { api = 'chat', limits, window, name = 'gpt-6.2-sol', writesCallsAsText } = {},
) {
  const goal = { limits: { ...LIMITS, ...limits }, spent: noAmounts };
  const account = {
    calls: new PQueue({ concurrency: 1 }),
    available: (role) => availableTo(role, goal),
    reserve: async () => {},
    charge: (spend) => {
      goal.spent = addAmounts(goal.spent, spend);
    },
  };
  const waits = [];
  const cautions = [];
  const options = {
    name,
    window,
    writesCallsAsText,
    facts: await factsAbout(name, scripted.url),
    caution: (text) => cautions.push(text),
    cacheKey: 'test',
    wait: async (ms) => void waits.push(ms),
  };
  return {
    goal,
    waits,
    cautions,
    model: new Model(connect(scripted.url, scripted.key, api, systemClock), account, options),
  };
}
