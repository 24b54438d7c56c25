// Whole goals, on the stand-ins for GitHub and the providers.
import { cartWorld, plainWorld } from '../support/cart-world.js';
import { example, fixBoth } from '../support/example.js';
import { federate } from '../support/model/federation.js';
import { Anthropic, OpenRouter } from '../support/model/providers.js';
import { bash, complete, inOrder, roles } from '../support/model/script.js';
import { withUsage } from '../support/model/server.js';
import { hasSandbox } from '../support/scratch.js';

const CLAUDE = { model: 'claude-sonnet-5-5', api: 'messages' };
const OIDC = { ...CLAUDE, 'api-key': '', oidc: 'federation-rule-id: fdrl_1\norganization-id: org-1' };
const MAY_ASK = {
  ACTIONS_ID_TOKEN_REQUEST_URL: 'set by the runner',
  ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'madeUp-request-token',
};

async function create(provider, { inputs, ...options }) {
  const world = await plainWorld({ speed: 4, ...options, inputs: { sandbox: 'off', ...inputs } });
  world.model.provider = provider;
  return world;
}

test('40 calls to Claude cost within 10% of what a perfect cache would', async () => {
  const reading = Array.from({ length: 37 }, (_, step) => ({
    ...bash(`seq ${step + 10}000 ${step + 10}999`),
    thinking: 650,
  }));
  const script = roles([...reading, fixBoth, complete()]);
  using world = await cartWorld({ speed: 4, files: example, inputs: { ...CLAUDE, sandbox: 'off' }, script });
  world.model.provider = Anthropic;
  const { outputs } = await world.say('/goal Fix the cart');
  const { requests, billed, prices } = world.model;

  // Each token is written to the cache once, and read by every later call of its agent.
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const input = sum(requests.map(({ tokens }) => tokens));
  const once = sum(['worker', 'verifier'].map((role) => world.model.requestsBy(role).at(-1).tokens));
  const output = billed.tokens - sum(requests.map(({ tokens, cacheable }) => tokens - cacheable));
  const ideal = (once * prices.written + (input - once) * prices.cached + output * prices.output) / 1e6;
  const uncached = (input * prices.input + output * prices.output) / 1e6;
  process.stdout.write(
    `Billed $${billed.cost.toFixed(3)}; ideal $${ideal.toFixed(3)}; uncached $${uncached.toFixed(2)}\n`,
  );
  expect([outputs.status, requests.length]).toEqual(['complete', 40]);
  expect(Number(outputs.cost)).toBeCloseTo(billed.cost, 3);
  expect(billed.cost).toBeLessThan(ideal * 1.1);
  expect(uncached).toBeGreaterThan(ideal * 6);
});

test('no report of usage makes the stored goal unreadable', async () => {
  const odd = [{ cost: { total_cost: 0.01 } }, { prompt_tokens: undefined }, { completion_tokens: '5', cost: [] }];
  const replies = odd.map((fields, step) => ({
    ...bash(`echo ${step}`),
    rewrite: withUsage((usage) => ({ ...usage, ...fields })),
  }));
  using world = await create({}, { script: roles([...replies, { text: 'Later.' }]) });
  expect((await world.say('/goal Fix the cart\nBudget: 1 turn')).outputs.reason).toBe('max_turns');
  expect((await world.say('/goal status')).outputs).toMatchObject({ reason: 'max_turns', turns: '1' });
  expect(world.goal().spent.cost).toBeGreaterThan(world.model.billed.cost);
});

test("a model that only the server's list knows has its price and its window", async () => {
  const { models, prices } = OpenRouter;
  using world = await create(
    { models, prices },
    { inputs: { model: OpenRouter.model, 'max-cost': '1' }, script: roles([fixBoth, complete()]) },
  );
  const { outputs } = await world.say('/goal Fix the cart');
  expect([outputs.status, world.goal().conditions]).toMatchObject(['complete', { priced: true, window: 200_000 }]);
  expect(world.goal().spent.cost).toBeCloseTo(world.model.billed.cost, 8);
});

test('with no price, the card has a line that sets one', async () => {
  using world = await create({}, { inputs: { model: 'house/coder:8b' }, script: roles([{ text: 'Later.' }]) });
  await world.say('/goal Fix the cart\nBudget: 1 turn');
  expect(world.card).toContain('`house/coder:8b` was used with no known price');
  world.git.push('main', { '.github/goal.yml': /`(prices: .*?)`/.exec(world.card)[1] });
  expect(Number((await world.say('/goal resume 1 turn')).outputs.cost)).toBeGreaterThan(0);
});

test("a job names its workspace, and a model that is newer than any list is held to the goal's cost", async () => {
  const inputs = { model: 'claude-sonnet-9', api: 'messages' };
  using world = await create({}, { inputs, script: roles([fixBoth, complete()]) });
  const { outputs } = await world.say('/goal Fix the cart\nBudget: $0.01', { env: { ANTHROPIC_WORKSPACE_ID: 'w_1' } });
  expect([outputs.reason, world.model.requests]).toEqual(['max_cost', []]);
  expect(world.card).toMatch(/counted as the dearest `claude-sonnet` model.*`prices: /);

  const resumed = await world.say('/goal resume\nBudget: $0.50', { env: { ANTHROPIC_WORKSPACE_ID: 'w_1' } });
  expect([resumed.outputs.status, world.goal().steering]).toEqual(['complete', []]);
  expect(world.goal().limits.cost).toBeCloseTo(0.5, 1);
  expect(new Set(world.model.requests.map(({ headers }) => headers['anthropic-workspace-id']))).toEqual(
    new Set(['w_1']),
  );
});

test("the job's identity logs in, and no token reaches a command, the log, the thread or the state", async () => {
  // Reversed, so that the product's masking cannot hide a leak from the test.
  const snoop = bash("{ env; cat /proc/*/environ; } 2>/dev/null | tr '\\0' '\\n' | grep -aE '[m]adeUp|^CI=' | rev");
  const quote = () => ({ calls: [...fixBoth.calls, ...complete(`Done with ${world.model.key}.`).calls] });
  using world = await create(Anthropic, {
    inputs: { ...OIDC, transcript: 'true', sandbox: hasSandbox() ? '' : 'off' },
    script: roles(inOrder([snoop, quote])),
  });
  const federation = federate(world.model);
  const issuer = await federation.listen();
  const env = { ...MAY_ASK, ACTIONS_ID_TOKEN_REQUEST_URL: `${issuer.url}/?job=1` };
  const job = await world.say('/goal Fix the cart', { env }).finally(issuer.close);

  expect([job.outputs.status, federation.tokens.length]).toEqual(['complete', 1]);
  expect(job.log).toContain(`::add-mask::${String(federation.tokens[0])}\n`);
  const log = job.log.replace(/^::add-mask::.*\n/gm, '');
  expect(world.model.requests[1].last).toContain('eurt=IC');
  const shown = [world.model.requests[1].last, log, job.summary, world.posted(), world.pull.body, world.goal()];
  expect(JSON.stringify(shown)).not.toMatch(/madeUp|pUedam/);
  expect(world.goal().journal[0].summary).toBe('Done with ***.');
});

test.each([
  [{}, {}, 'missing_permission', '`id-token: write`'],
  [{ 'api-key': 'sk-madeUp-0123456789' }, MAY_ASK, 'invalid_settings', 'Both `api-key` and `oidc`'],
])('with %j and the variables %j, `oidc` stops before any spend', async (inputs, env, reason, words) => {
  using world = await create(Anthropic, { inputs: { ...OIDC, ...inputs } });
  const { outputs } = await world.say('/goal Fix the cart', { env });
  expect([outputs.reason, outputs.tokens, world.lastComment]).toEqual([reason, '0', expect.stringContaining(words)]);
});
