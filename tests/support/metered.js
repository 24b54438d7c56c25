import { addMeters, noMeters, roomFor } from '../../src/goal/budget.ts';
import { Queue } from '../../src/goal/queue.ts';
import { Model } from '../../src/model/model.ts';
import { factsAbout } from '../../src/model/prices.ts';
import { connect } from '../../src/model/server.ts';
import { LIMITS } from './goals.js';

/** The product's model client on a scripted server, spending from a goal that is kept in memory. */
export async function meteredModel(scripted, { api = 'chat', limits, window, name = 'gpt-6.2-sol' } = {}) {
  const goal = { limits: { ...LIMITS, ...limits }, spent: noMeters };
  const meter = {
    calls: new Queue(),
    room: (role) => roomFor(role, goal),
    reserve: async () => {},
    settle: (spend) => {
      goal.spent = addMeters(goal.spent, spend);
    },
  };
  const waits = [];
  const options = {
    name,
    window,
    facts: await factsAbout(name, scripted.url),
    cacheKey: 'test',
    wait: async (ms) => void waits.push(ms),
  };
  return { goal, waits, model: new Model(connect(scripted.url, scripted.key, api), meter, options) };
}
