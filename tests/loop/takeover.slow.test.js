import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bareWorld } from '../support/bare-world.js';
import { endRun } from '../support/end-run.js';
import { fixBoth } from '../support/example.js';
import { localLoop } from '../support/local-loop.js';
import { accept, bash, carryOn, complete, reject, roles, write } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const [SMALL, LARGE] = ['gpt-6-luna', 'gpt-6.2-sol'];
const PAIR = { model: SMALL, 'stronger-model': LARGE };
const modelsAsked = ({ model }) => model.requestsBy('worker').map(({ body }) => body.model);

/** Another provider, with a key of its own. */
async function otherServer(script) {
  const other = await ScriptedModel.start(script);
  other.key = 'sk-madeUp-key-for-the-other-server-9876543210';
  other.inputs = {
    model: SMALL,
    'stronger-model': LARGE,
    'stronger-base-url': other.url,
    'stronger-api-key': other.key,
  };
  return other;
}

const keysSentTo = ({ requests, triaged }) => [
  ...new Set([...requests, ...triaged].map(({ headers }) => headers.authorization)),
];

test("another provider's model takes over after two refusals, in a later run, and the card says who did what", async () => {
  using other = await otherServer();
  other.script = roles(
    [bash('cat first.txt; env; rm first.txt'), complete(`Done, with ${other.key}.`)],
    [reject('A stray file is left.'), reject('It is still there.'), accept()],
  );
  const first = [
    write('first.txt', 'Work of the first model.'),
    fixBoth,
    complete('First try.'),
    complete('Second try.'),
  ];
  using world = await bareWorld({ inputs: other.inputs, script: roles(first) });
  expect((await world.say('/goal Fix the cart\nBudget: 2 turns')).outputs.reason).toBe('max_turns');
  expect(other.requestsBy('worker').length).toBe(0);
  expect((await world.say('/goal resume')).outputs.status).toBe('complete');

  const [opening, second] = other.requestsBy('worker');
  expect(opening.text).toMatch(
    /Second try\.[^]*You took over at turn 3[^]*turn 1\. .*stray file.*\n.*turn 2\. .*still there/,
  );
  expect(opening.items.flatMap(({ calls = [] }) => calls)).toEqual([]);
  expect(second.last).toContain('Work of the first model.');
  expect(second.last).not.toMatch(/API.KEY/);
  expect([other, world.model].map((server) => server.requestsBy('verifier').length)).toEqual([3, 0]);
  expect([world.model, other].map(keysSentTo)).toEqual([[`Bearer ${world.model.key}`], [`Bearer ${other.key}`]]);
  expect(JSON.stringify([world.goal(), world.card])).not.toContain(other.key);

  const { charges, spent } = world.goal();
  expect(charges.find(({ model }) => model === LARGE).cost).toBeCloseTo(other.billed.cost, 6);
  expect(spent.tokens).toBe(world.model.billed.tokens + other.billed.tokens);
  expect(world.card).toMatch(/`gpt-6-luna` \| turns 1–2 \| \\\$0.*\n.*`gpt-6.2-sol` \| turn 3; verifier \| \\\$0/);
  expect(world.card).toContain('`gpt-6.2-sol` took over at turn 3, after two claims were refused.');
});

test('a stall is taken over within the run, and stops the goal only once the stronger model stalls too', async () => {
  await using loop = await localLoop({ script: roles([carryOn()]), inputs: PAIR });
  expect((await loop.say('/goal Fix the cart')).reason).toBe('stalled');
  expect(modelsAsked(loop)).toEqual([SMALL, SMALL, LARGE, LARGE, LARGE]);
  expect(loop.model.requests[2].items.flatMap(({ calls = [] }) => calls)).toEqual([]);
  await loop.say('/goal resume 1 turn');
  expect(modelsAsked(loop).slice(5)).toEqual([LARGE]);
});

test("a takeover outlasts a killed run, whose allowance is the stronger model's spend", async () => {
  let afterDeath;
  const die = () => {
    afterDeath = dying.snapshot();
    return endRun;
  };
  await using dying = await localLoop({ script: roles([carryOn(), carryOn(), die]), inputs: PAIR });
  await dying.say('/goal Fix the cart\nBudget: 4 turns');

  await using loop = await afterDeath(roles([carryOn()]));
  const tokensOf = (name) => loop.goal().charges.reduce((sum, one) => sum + (one.model === name ? one.tokens : 0), 0);
  const before = tokensOf(SMALL);
  expect(await loop.run()).toMatchObject({ reason: 'max_turns', turns: 4 });
  expect([modelsAsked(loop), loop.goal().takeovers]).toMatchObject([[LARGE], [{ turn: 3 }]]);
  expect([tokensOf(SMALL), tokensOf(LARGE)]).toEqual([before, loop.goal().spent.tokens - before]);
});

test('a takeover outlasts a relay', async () => {
  const RELAY_FILE = join(scratchFolder(), 'due');
  const work = () => (writeFileSync(RELAY_FILE, ''), bash('sleep 600'));
  await using loop = await localLoop({ script: roles([carryOn(), carryOn(), work, carryOn()]), inputs: PAIR });
  const relays = [];
  loop.dispatch = (id) => void relays.push(id);
  expect((await loop.say('/goal Fix the cart\nBudget: 4 turns', { env: { RELAY_FILE } })).status).toBe('active');
  const earlier = modelsAsked(loop).length;
  await loop.run();
  expect([relays, modelsAsked(loop).slice(earlier), loop.goal().takeovers]).toMatchObject([
    ['1'],
    [LARGE],
    [{ turn: 3 }],
  ]);
});

test('a named engine starts a new session with the stronger model', async () => {
  const bin = scratchFolder();
  const qwen = `#!${process.execPath}
require('node:fs').appendFileSync(__dirname + '/starts', process.argv.join(' ').split('--model ')[1] + '\\n');
fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ messages: [{ role: 'user', content: 'Work.' }], stream: true }),
}).then((answer) => answer.text());`;
  writeFiles(bin, { qwen });
  await using loop = await localLoop({ script: () => ({ text: 'Hm.' }), inputs: { ...PAIR, engine: 'qwen' } });
  await loop.say('/goal Fix the cart\nBudget: 4 turns', { env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(readFileSync(join(bin, 'starts'), 'utf8')).toBe(
    `${SMALL}\n${SMALL} --continue\n${LARGE}\n${LARGE} --continue\n`,
  );
  expect(loop.model.requests.map(({ body }) => body.model)).toEqual([SMALL, SMALL, LARGE, LARGE]);
});

test('the built-in worker takes over from an engine that cannot be given the model', async () => {
  await using loop = await localLoop({
    script: roles([fixBoth, complete()]),
    inputs: { ...PAIR, engine: 'command', 'engine-command': 'cat > /dev/null' },
  });
  expect((await loop.say('/goal Fix the cart')).status).toBe('complete');
  expect(loop.goal()).toMatchObject({ conditions: { engine: 'builtin', model: LARGE }, spent: { turns: 3 } });
});

test('a wrong key or name is found before the first turn, and a model that is only unlisted is used', async () => {
  using other = await otherServer(() => ({ text: 'Ready.' }));
  await using loop = await localLoop({
    script: roles([carryOn()]),
    inputs: { ...other.inputs, 'stronger-api-key': '' },
  });
  expect(await loop.say('/goal Fix the cart\nBudget: 1 turn')).toMatchObject({ reason: 'model_auth', turns: 0 });
  expect(loop.lastComment).toContain('`stronger-api-key` is empty');
  Object.assign(loop.inputs, other.inputs, { 'stronger-model': 'no-such' });
  expect(await loop.say('/goal resume')).toMatchObject({ reason: 'model_unknown', turns: 0 });
  loop.inputs['stronger-model'] = 'an-alias';
  expect(await loop.say('/goal resume')).toMatchObject({ reason: 'max_turns', turns: 1 });
});
