import { meteredSession } from '../support/metered.js';
import { Anthropic } from '../support/model/providers.js';
import { bash, inOrder } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';

const start = (replies) => ScriptedModel.start(inOrder(replies), Anthropic);

test("a reply's results go in one message, and a blank one is not sent blank", async () => {
  using scripted = await start([{ text: ' \n', calls: [...bash('ls').calls, ['bash', '']] }]);
  const { call, conversation } = await meteredSession(scripted, { effort: 'minimal' });
  expect((await call('')).calls.map((made) => made.arguments)).toEqual(['{"command":"ls"}', '{}']);
  conversation.messages.push({ role: 'user', text: 'Carry on.' });
  await call();
  const { body } = scripted.requests[1];
  expect(body.messages.map(({ content }) => content.map(({ type }) => type).join())).toEqual([
    'text',
    'thinking,redacted_thinking,tool_use,tool_use',
    'tool_result,tool_result',
    'text',
  ]);
  expect([body.output_config, scripted.violations]).toEqual([{ effort: 'low' }, []]);
});

test('thinking that was cut off before its signature is not sent back', async () => {
  const rewrite = (events) => [...events.slice(0, 4), ...events.slice(-2)];
  using scripted = await start([{ thinking: 1e6, rewrite }]);
  const { call } = await meteredSession(scripted);
  expect(await call()).toMatchObject({ truncated: true, replay: [{ type: 'text', text: '(no reply)' }] });
});

test('once a pause has outlasted the cache, the cache of an hour is asked for and paid for', async () => {
  let time = 0;
  using scripted = await start([bash('ls')]);
  const { call, goal } = await meteredSession(scripted, { now: () => time });
  const costs = [];
  for (const minutes of [0, 4, 6, 1]) {
    time += minutes * 60_000;
    await call('Some ordinary words. '.repeat(500));
    costs.push(goal.spent.cost - scripted.billed.cost);
  }
  const lifetimes = scripted.requests.map(({ body }) =>
    [body.system[0].cache_control.ttl, body.cache_control.ttl].join(),
  );
  expect(lifetimes).toEqual([',', ',', '1h,1h', '1h,1h']);
  // The stand-in bills each write at $2.50 a million, and these two cost $4.
  const written = scripted.requests.slice(2).reduce((sum, { tokens, cacheable }) => sum + tokens - cacheable, 0);
  expect([costs[1], costs[3]]).toEqual([expect.closeTo(0, 8), expect.closeTo((written * 1.5) / 1e6, 8)]);
});
