import { existsSync } from 'node:fs';
import { npmCart, plainWorld } from '../support/cart-world.js';
import { fixBoth, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { accept, bash, call, carryOn, complete, read, roles, write } from '../support/model/script.js';
import { scratchFolder } from '../support/scratch.js';
import { Terminal } from '../support/terminal.js';
import { until } from '../support/until.js';

const proposal = {
  outcome: 'The cart total is right.',
  done_when: ['Quantities count; so do discounts'],
  checks: ['npm test'],
  protect: ['test/**'],
};
const DRAFT =
  'Outcome: The cart total is right.\nDone when:\n- Quantities count, so do discounts\nCheck: `npm test`\nMust not: change `test/**`';
const propose = (fields) => call('propose', { ...proposal, ...fields });

test('a draft only looks, asks one round, uses real commands, and starts only when that very draft is approved', async () => {
  const built = `${scratchFolder()}/built`;
  using world = await plainWorld({
    files: npmCart,
    speed: 4,
    inputs: { setup: `touch ${built}`, sandbox: 'off' },
    issue: { body: 'Totals are off.' },
  });
  const tooEarly = () => {
    world.hub.comment(1, '/goal approve');
    return propose();
  };
  const drafter = [
    ...[
      call('list', {}),
      call('search', { pattern: 'percent' }),
      read('package.json'),
      write('x', 'x'),
      bash('npm test'),
    ],
    call('propose', { questions: ['Round up or down?'] }),
    ...[
      call('propose', { questions: ['And again?'] }),
      propose({ checks: ['npm run e2e'] }),
      propose({ done_when: ['Budget: 900 turns'] }),
      tooEarly,
    ],
  ];
  world.model.script = roles([fixBoth, complete()], [accept()], { drafter });

  expect((await world.say('/goal-draft fix the totals. Budget: 3 turns')).outputs).toMatchObject({
    status: 'blocked',
    reason: 'draft_questions',
  });
  expect(world.lastComment).toContain('- Round up or down?');
  expect((await world.say('/goal resume Down.')).outputs).toMatchObject({
    reason: 'draft_ready',
    turns: '0',
    tokens: `${world.model.billed.tokens}`,
  });
  expect(world.posted(/stop/).at(-1)).toContain(`\`\`\`text\n${DRAFT}\nBudget: 3 turns\n\`\`\``);
  expect(world.model.requests.map(({ last }) => last)).toEqual([
    expect.stringContaining('Totals are off.'),
    Object.keys(npmCart).sort().join('\n'),
    expect.stringContaining('src/cart.js:'),
    npmCart['package.json'],
    ...Array(2).fill('Error: No such tool. Use one of: list, search, read, propose.'),
    expect.stringContaining('Down.'),
    expect.stringContaining('No more questions'),
    expect.stringContaining('The repository has no `npm run e2e`'),
    expect.stringContaining('would be read differently'),
  ]);

  await world.run(world.hub.comment(1, '/goal approve', people.stranger));
  expect([world.goal().status, existsSync(built), world.git.branches()]).toEqual(['blocked', false, ['main']]);
  expect((await world.say('/goal approve')).outputs).toMatchObject({
    status: 'complete',
    tokens: `${world.model.billed.tokens}`,
  });
  expect(world.model.requestsBy('worker')[0].text).toContain(`# Goal\n${DRAFT}\n`);
  expect(world.goal().limits.turns).toBe(3);
});

test('the command line drafts too', async () => {
  using terminal = await Terminal.create({ files: npmCart, script: roles([], [], { drafter: [propose()] }) });
  expect(await terminal.json(['draft', 'fix the totals'])).toMatchObject({
    exitCode: 0,
    reason: 'draft_ready',
    contract: DRAFT,
  });
});

test("a side question is answered while a command runs, is paid from the budget, and stays out of the worker's context", async () => {
  using world = await plainWorld({ inputs: { 'max-turns': '2', checks: 'false', sandbox: 'off' } });
  const ask = () => {
    world.hub.comment(1, '/goal side Which file holds the zebra total?');
    return bash('sleep 600', 600);
  };
  const side = [read('src/cart.js'), call('answer', { text: 'It is src/cart.js, @everyone.' })];
  world.model.script = roles([fixQuantity, carryOn('Counted quantities.'), ask], [], { side });
  const job = world.start(world.hub.comment(1, '/goal Fix the cart'));
  await until(() => world.lastComment?.includes('It is src/cart.js'));
  expect([world.goal().status, world.lastComment.includes('@everyone')]).toEqual(['active', false]);
  world.hub.comment(1, '/goal pause');
  expect((await job.done).outputs).toMatchObject({ status: 'paused', tokens: `${world.model.billed.tokens}` });

  const [first, second] = world.model.requestsBy('side');
  expect([first.text, second.last]).toEqual([
    expect.stringContaining('1. Counted quantities.'),
    expect.stringContaining('item.quantity'),
  ]);
  expect(world.goal().steering).toEqual([]);

  expect((await world.say('/goal side And now?')).outputs).toMatchObject({
    status: 'paused',
    tokens: `${world.model.billed.tokens}`,
  });
  expect(world.posted(/^comment/).filter((body) => body.includes("A model's answer"))).toHaveLength(2);
  expect(world.model.requestsBy('worker').filter(({ text }) => text.includes('zebra'))).toEqual([]);
});
