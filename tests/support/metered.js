import PQueue from 'p-queue';
import { addAmounts, availableTo, noAmounts } from '../../src/goal/budget/limits.ts';
import { fetchWithin } from '../../src/lib/net/fetch.ts';
import { Conversation } from '../../src/model/conversation.ts';
import { storedKey } from '../../src/model/credentials.ts';
import { Model } from '../../src/model/model.ts';
import { factsAbout } from '../../src/model/prices/facts.ts';
import { findListed } from '../../src/model/prices/listing.ts';
import { Server } from '../../src/model/server.ts';
import { LIMITS } from './goals.js';

/** Whatever host a request names, it goes to this server on loopback. */
export function fetchFrom({ url: origin }) {
  const fetch = fetchWithin(60_000);
  return (url, options) => fetch(url.replace(/^https?:\/\/[^/]+/, origin), options);
}

/** The product's model client on a scripted server, spending from a goal that is kept in memory. */
export async function meteredModel(scripted, given = {}) {
  const { url = scripted.url, model = 'gpt-6.2-sol' } = scripted.provider;
  const { api = scripted.provider.url ? 'auto' : 'chat', name = model, limits, window, writesCallsAsText } = given;
  const { stated, effort, now = Date.now, credentials = storedKey(scripted.key, '`api-key`') } = given;
  const server = new Server(url, api, credentials, fetchFrom(scripted.server));
  const listed =
    (given.isListed ?? server.provider.listsFacts) ? findListed(await server.listModels(), name) : undefined;
  const goal = { limits: { ...LIMITS, ...limits }, spent: noAmounts };
  const account = {
    calls: new PQueue({ concurrency: 1 }),
    available: (role) => availableTo(role, goal),
    reserve: async ({ cost }) => ({ cost, room: Infinity }),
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
    effort,
    now,
    facts: await factsAbout(name, url, { stated, listed }),
    caution: (text) => cautions.push(text),
    cacheKey: 'test',
    wait: async (ms) => void waits.push(ms),
  };
  return {
    goal,
    waits,
    cautions,
    model: new Model(server, account, options),
  };
}

/** One conversation with a metered model. `call` asks for the next reply, and answers each of its calls with `result`. */
export async function meteredSession(scripted, options) {
  const metered = await meteredModel(scripted, options);
  const conversation = new Conversation('Work.', [{ name: 'bash', description: '', parameters: {} }]);
  conversation.restart(options?.opening ?? 'Go.');
  const call = async (result = 'ok') => {
    const reply = await metered.model.call(conversation, options?.role ?? 'worker', new AbortController().signal);
    conversation.messages.push(...reply.calls.map(({ id }) => ({ role: 'tool', callId: id, text: result })));
    return reply;
  };
  return { ...metered, conversation, call };
}
