import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { checkedHostWorld } from '../../support/cart-world.js';
import { fixDiscount, fixQuantity } from '../../support/example.js';
import { accept, carryOn, complete, read, roles } from '../../support/model/script.js';
import { sharedRun } from '../../support/shared-run.js';
import { World } from '../../support/world.js';

const OBJECTIVE = 'Make the cart tests pass';

/** Runs a goal of two turns. `seen` is what GitHub showed at the start of each. */
async function runGoal(createWorld) {
  const seen = {};
  const look = (name, reply) => () => {
    seen[name] = { card: world.card, draft: world.pull?.draft, statuses: [...world.hub.statuses] };
    return reply;
  };
  const worker = [
    look('first', read('src/cart.js')),
    fixQuantity,
    carryOn('Quantities count.'),
    look('second', fixDiscount),
    complete('Both are fixed.'),
  ];
  const world = await createWorld(roles(worker, [accept('Sound.', { 'tests pass': '3 of 3' })]));
  return { world, seen, job: await world.say(`/goal ${OBJECTIVE}`) };
}

const runs = {
  chat: sharedRun(() =>
    runGoal((script) => World.create({ script, ownProcess: true, speed: 5, inputs: { api: 'chat' } })),
  ),
  responses: sharedRun(() => runGoal((script) => checkedHostWorld({ script, inputs: { api: 'responses' } }))),
};

describe('a /goal comment', () => {
  let world;
  let job;
  let seen;

  beforeAll(async () => {
    ({ world, job, seen } = await runs.chat());
  });

  test('ends complete, with every output', () => {
    const branch = 'goal/1-make-the-cart-tests-pass';
    expect(job.outputs).toEqual({
      status: 'complete',
      reason: 'proven',
      goal: '1',
      branch,
      commit: world.git.tip(branch),
      'pull-request': '2',
      'pull-request-url': `${world.hub.server.url}/example/shop/pull/2`,
      answer: '',
      turns: '2',
      tokens: `${world.model.billed.tokens}`,
      cost: `${Number(world.model.billed.cost.toFixed(4))}`,
      transcript: expect.stringMatching(/\/temp\/transcripts\/goal-1-\w+\.html$/),
    });
    expect(job.exitCode).toBe(0);
    expect(job.log).not.toMatch(/warning/i);
    expect(job.summary).toContain('✅ Proven');
  });

  test('reacts, and shows the contract and the baseline before any model call', () => {
    expect(world.hub.reactions).toEqual([{ comment: 1001, content: 'eyes' }]);
    expect(seen.first.card).toContain('**Checks (detected):** `npm test`');
    expect(seen.first.card).toContain('❌ 2 failed, 1 passed');
  });

  test('commits each turn, with the requester as co-author', () => {
    const range = `main..${job.outputs.branch}`;
    expect(world.git.git('log', '--format=%s', range).split('\n')).toEqual(['Both are fixed', 'Quantities count']);
    expect(world.git.git('log', '-1', '--format=%(trailers:key=Co-authored-by)', range)).toContain(
      'maintainer <101+maintainer@',
    );
    expect(world.git.tip('main')).toBe(world.base);
  });

  test('keeps the pull request a draft until it is proven, and marks only the proven commit', () => {
    expect(seen.second).toMatchObject({ draft: true, statuses: [] });
    expect(world.hub.pulls).toMatchObject([{ draft: false, title: OBJECTIVE }]);
    expect(world.hub.statuses).toMatchObject([{ sha: job.outputs.commit, context: 'goal/proof', state: 'success' }]);
  });

  test('puts the evidence in the pull request', () => {
    const { body } = world.pull;
    expect(body).toContain('Closes #1');
    expect(body).toContain('| `npm test` | ❌ 2 failed, 1 passed | ✅ 3 passed |');
    expect(body).toContain('- a discount is a percentage');
    expect(body.match(/^- ✅ \*\*/gm)).toHaveLength(6);
    expect(body).toContain('**tests pass**<br>3 of 3');
  });

  test('posts one card and a comment for each turn', () => {
    expect(world.posted(/^card/)).toHaveLength(1);
    expect(world.posted(/^(?!card)/).map((body) => /\*\*Turn \d/.exec(body)[0])).toEqual(['**Turn 1', '**Turn 2']);
  });

  test('stores the goal in a ref that holds nothing else, and lets the lease go', () => {
    expect(world.git.files('refs/goals/1')).toEqual([
      'background.json',
      'baseline.json',
      'goal.json',
      'journal.jsonl',
      'runs.json',
    ]);
    expect(world.goal()).toMatchObject({ version: 3, status: 'complete', outbox: [] });
    expect(world.goal().lease).toBeUndefined();
  });

  test('opens with at most 1,500 tokens', () => {
    expect(world.model.requestsBy('worker')[0].tokens - countTokens(OBJECTIVE)).toBeLessThanOrEqual(1500);
  });

  test("leaves the job's workspace and temp folder as it found them", () => {
    expect(readdirSync(join(job.folder, 'workspace'))).toEqual(['.keep']);
    expect(readdirSync(join(job.folder, 'temp'))).toEqual(['_runner_file_commands', 'event.json', 'transcripts']);
  });
});

describe.each(['chat', 'responses'])('a goal through the %s API', (api) => {
  let world;
  let job;

  beforeAll(async () => {
    ({ world, job } = await runs[api]());
  });

  test('is proven, and is charged what was billed', () => {
    const { tokens, cost } = world.model.billed;
    expect(job.outputs).toMatchObject({ reason: 'proven', tokens: `${tokens}`, cost: `${Number(cost.toFixed(4))}` });
    expect(job.log).not.toMatch(/warning/i);
  });

  test('extends each request in the next', () => {
    const requests = world.model.requestsBy('worker');
    for (const [index, { items, body }] of requests.slice(1).entries()) {
      expect(items.slice(0, requests[index].items.length)).toEqual(requests[index].items);
      expect(body.tools).toEqual(requests[0].body.tools);
    }
  });

  test("gives the verifier the diff and the claim, never the worker's conversation", () => {
    const [{ text, items }] = world.model.requestsBy('verifier');
    expect(text).toContain('+  return amount - (amount * percent) / 100;');
    expect(text).toContain('(not evidence)\nBoth are fixed.');
    expect(items).toHaveLength(2);
  });
});

test('a comment that is no command ends before anything is loaded or asked', async () => {
  using world = await World.create({ ownProcess: true, speed: 1 });
  expect(await world.say('Looks good')).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
  expect(world.hub.requests).toEqual([]);
});
