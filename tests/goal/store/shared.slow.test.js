import { statSync } from 'node:fs';
import * as fc from 'fast-check';
import { bareWorld } from '../../support/bare-world.js';
import { example, fixBoth } from '../../support/example.js';
import { people } from '../../support/github/hub.js';
import { localLoop } from '../../support/local-loop.js';
import { bash, carryOn, complete, roles } from '../../support/model/script.js';
import { seed } from '../../support/property.js';
import { writeFiles } from '../../support/scratch.js';

const DAY = 24 * 3600_000;

/** Moves the clock to the morning of the 10th of a month, so that no test meets midnight by chance. */
function inTheMorning(world) {
  world.clock.skipped = Date.parse('2031-03-10T01:00:00Z') - Date.now();
  return world;
}

const filesWith = (settings) => ({ ...example, '.github/goal.yml': settings });
const open = (settings, options) => bareWorld({ files: filesWith(settings), ...options }).then(inTheMorning);
const openLoop = (settings, inputs) => localLoop({ files: filesWith(settings), inputs, speed: 1 }).then(inTheMorning);

/** About 16 cents a call, for ever. */
function spender() {
  let step = 0;
  return () => ({ ...bash(`echo ${++step} >> work.txt`), thinking: 16_000 });
}

const accountOf = (world) => JSON.parse(world.git.read('refs/goals/spend.account', 'account.json')).days;
const totalOf = (runs) => Object.values(runs).reduce((a, b) => a + b, 0);

async function runSchedule(world) {
  await world.run(world.hub.schedule());
  const jobs = [];
  for (const dispatch of world.hub.dispatches.splice(0)) jobs.push(await world.run(dispatch));
  return jobs.map(({ outputs }) => `${outputs.goal} ${outputs.reason}`);
}

test('four goals at once, with kills, never pass a shared cap and use most of it', async () => {
  using world = await open('daily-cost: 6', { speed: 5 });
  const fatal = await fc.sample(fc.noBias(fc.integer({ min: 3, max: 20 })), { seed, numRuns: 2 });
  const spend = spender();
  const victims = [];
  world.model.script = roles((request) => {
    const job = jobs[Number(/Fix part (\d)/.exec(request.text)[1]) - 1];
    if (!fatal.includes(world.model.requests.length)) return spend();
    victims.push(job);
    return { ...spend(), cut: () => (job.stop(), job.done) };
  });
  const counted = [];
  world.hub.interfere = ({ name }) => {
    if (name === 'git/push' && world.git.tip('refs/goals/spend.account'))
      counted.push([totalOf(accountOf(world)['2031-03-10']), world.model.billed.cost]);
  };
  const numbers = [1, ...[2, 3, 4].map(() => world.hub.openIssue().number)];
  const jobs = numbers.map((number) => world.start(world.hub.comment(number, `/goal Fix part ${number}`)));
  await Promise.all(jobs.map(({ done }) => done));
  await runSchedule(world);

  expect(victims).not.toEqual([]);
  expect(numbers.map((number) => world.goal(number).stop.reason)).toEqual(Array(4).fill('repository_budget'));
  expect(counted.filter(([total, bill]) => total > 6 + 1e-9 || total < bill - 1e-9)).toEqual([]);
  expect(world.model.billed.cost).toBeLessThanOrEqual(6);
  expect(world.model.billed.cost).toBeGreaterThan(4);
});

test('a goal says when there is room, and the schedule carries on only as many as could finish', async () => {
  using world = await open('daily-cost: 0.5\nmonthly-cost: 0.9', { script: roles(spender()) });
  const job = await world.say('/goal Fix the cart\nBudget: $500');
  expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'budget_limited', reason: 'repository_budget' } });
  expect(world.lastComment).toMatch(
    /the schedule carries on[^]*`daily-cost` of \\\$0.50.*from 2031-03-11 at 00:00 UTC/,
  );
  expect([world.git.read(job.outputs.branch, 'work.txt'), totalOf(accountOf(world)['2031-03-10'])]).toEqual([
    expect.stringMatching(/^\d/),
    expect.closeTo(world.model.billed.cost, 6),
  ]);

  // The month has room for one more day, and so runs out with it.
  const monthly = Number((world.model.billed.cost + 0.51).toFixed(2));
  // What is left of today may be enough for a small call.
  const setCap = (cap) =>
    world.git.push('main', { '.github/goal.yml': `daily-cost: ${cap}\nmonthly-cost: ${monthly}` });
  setCap(world.model.billed.cost.toFixed(3));
  const second = world.hub.openIssue().number;
  const { log, outputs } = await world.run(world.hub.comment(second, '/goal Fix it too'));
  expect([outputs.reason, outputs.turns, log.includes('baseline'), await runSchedule(world)]).toEqual([
    'repository_budget',
    '0',
    false,
    [],
  ]);

  setCap(0.5);
  world.clock.skipped += DAY;
  expect(await runSchedule(world)).toEqual(['1 repository_budget']);
  expect([world.lastComment, world.model.billed.cost <= monthly]).toEqual([
    expect.stringMatching(/`monthly-cost`.*from 2031-04-01/),
    true,
  ]);

  await world.say('/goal pause');
  world.clock.skipped += 21 * DAY;
  world.model.script = roles([fixBoth, complete()]);
  expect(await runSchedule(world)).toEqual([`${second} proven`]);
});

test('a run that passes midnight counts each call for its own day, and a cap adds no push', async () => {
  const pushes = [];
  for (const settings of ['', 'daily-cost: 30']) {
    await using loop = await openLoop(settings);
    writeFiles(loop.git.folder, { 'hooks/post-receive': '#!/bin/sh\nprintf x >> pushes\n' });
    loop.clock.skipped += 23 * 3600_000 - 90_000;
    const late = () => {
      loop.clock.skipped += 90_000;
      return fixBoth;
    };
    loop.model.script = roles([bash('date > a'), carryOn(), late, complete()]);
    expect((await loop.say('/goal Fix the cart')).reason).toBe('proven');
    pushes.push(statSync(`${loop.git.folder}/pushes`).size);
    if (!settings) continue;
    const { charges } = loop.goal();
    expect(Object.entries(accountOf(loop)).map(([day, runs]) => [day, totalOf(runs)])).toEqual(
      charges.map(({ day, cost }) => [day, expect.closeTo(cost, 9)]),
    );
    expect(charges).toHaveLength(2);
  }
  // The one is for the new day.
  expect(pushes[1] - pushes[0]).toBeLessThanOrEqual(1);
});

test('a cap with no price, or with a damaged account, is refused before any spend', async () => {
  await using loop = await openLoop('monthly-cost: 100', { model: 'own-model' });
  expect([(await loop.say('/goal Fix the cart')).reason, loop.lastComment]).toEqual([
    'invalid_settings',
    expect.stringContaining('no price is known'),
  ]);
  loop.git.push('refs/goals/spend.account', { 'account.json': '{' });
  delete loop.inputs.model;
  expect([(await loop.say('/goal resume')).reason, loop.model.billed.cost]).toEqual(['unreadable_state', 0]);
});

test('`spend` counts replaced goals, and a cap that is set later counts what went before it', async () => {
  using world = await open('', {
    inputs: { 'verifier-model': 'gpt-6-luna' },
    script: roles([{ ...fixBoth, thinking: 20_000 }, complete()]),
  });
  await world.say('/goal Fix the cart');
  const first = world.goal().spent.cost;
  world.hub.close(2, { merged: true });
  world.model.script = roles([{ ...carryOn(), thinking: 10_000 }]);
  await world.run(world.hub.comment(1, '/goal Fix @everyone | the rest\nBudget: 1 turn', people.reviewer));
  world.git.push('main', { '.github/goal.yml': 'daily-cost: 0.33' });
  await world.say('/goal spend');
  const report = world.lastComment.replaceAll(/[\\\u200b]/g, '');
  expect(report).toMatch(new RegExp(`^\\| 1: Fix the cart .* merged, for \\$${first.toFixed(2)} in all`, 'm'));
  expect(report).toContain('\n| reviewer | $0.10 |');
  expect(report).toContain('\n| gpt-6-luna | $0.00');
  expect(report.split('\n')).toEqual(
    expect.arrayContaining([
      '- Today (2031-03-10, UTC): $0.31 of $0.33.',
      '- This month: $0.31, with no `monthly-cost`.',
      '- Endings: 1 `merged`, 1 `max_turns`.',
      expect.stringContaining('1 pull request merged, which makes $0.31 for each'),
    ]),
  );
  expect(world.lastComment).not.toContain('@everyone');
  expect((await world.say('/goal resume')).outputs.reason).toBe('repository_budget');
});
