import { applyMessage, firstGoal } from '../../src/goal/state/orders.ts';
import { decideOnPull, subjectOf } from '../../src/host/github/automation/pull-objective.ts';
import { Inbox } from '../../src/host/github/inbound/inbox.ts';
import { readTrigger, remarkObjective } from '../../src/host/github/inbound/trigger.ts';
import { hostWorld } from '../support/cart-world.js';
import { ciLog } from '../support/ci-log.js';
import { people } from '../support/github/hub.js';
import { botIn } from '../support/inbox.js';

const bot = { login: 'dependabot[bot]', id: 49699333, type: 'Bot' };
const failed = { test: ciLog('npm test', 'format is not a function') };
let world, hub, pull, stored;

beforeEach(async () => {
  world = await hostWorld();
  hub = world.hub;
  world.git.push('update', { 'a.txt': '2' }, { onto: world.base });
  pull = hub.openPull({ branch: 'update', user: bot });
  stored = undefined;
});
afterEach(() => world.close());

const pushed = (sender = bot, name = 'pull_request') =>
  hub.event(name, 'synchronize', { pull_request: hub.describe(pull), sender });
const ci = (jobs = failed, run = {}, sender = bot) => {
  const { name, payload } = hub.ci('update', jobs);
  return { name, payload: { ...payload, sender, workflow_run: { ...payload.workflow_run, ...run } } };
};
const suite = () => ({ head_branch: 'update', head_sha: world.git.tip('update') });

function triggerOf({ name, payload }, more) {
  const inputs = { goal: '', objective: 'Fix it', name: '', ...more };
  return remarkObjective(name, payload, inputs) ?? readTrigger(name, payload, inputs);
}

async function placeOf(event, inputs) {
  const subject = await subjectOf(botIn(world), triggerOf(event, inputs));
  return subject ? (subject.pull?.number ?? 'base') : 'nowhere';
}

/** Applies what the event orders to the stored goal, and returns the kind of that order. */
async function send(event, inputs) {
  const [context, trigger] = [botIn(world), triggerOf(event, inputs)];
  const runtime = {
    store: { load: async (id) => (id === '2' && stored ? { goal: stored } : undefined) },
    remote: { fetch: async (ref) => world.git.tip(ref) },
    holder: { run: `${hub.requests.length}` },
  };
  const { entry } = await decideOnPull(context, runtime, trigger, (await subjectOf(context, trigger)).pull);
  const inbox = new Inbox(context, undefined, entry);
  const message = await (stored ? inbox.next(stored) : inbox.first());
  if (message) stored = { ...(stored ? applyMessage(stored, message) : firstGoal(message)), unread: undefined };
  return message?.order.kind;
}

function finish(reason = 'checked', status = 'complete') {
  const head = world.git.push('update', { 'fix.txt': `${hub.requests.length}` });
  const proof = { commit: head, gates: [], checks: [] };
  const spent = { ...stored.spent, cost: 1 };
  stored = { ...stored, status, stop: { reason }, proof, spent, work: { ...stored.work, head } };
}

test('each event about a pull request leads to it', async () => {
  const events = [
    pushed(),
    pushed(people.maintainer, 'pull_request_target'),
    hub.comment(2, 'Please look'),
    hub.review(2, 'COMMENTED', { comments: [{ path: 'a.txt', body: 'Here' }] }),
    hub.lineCommentEvent(),
    ci(),
    ci(failed, { event: 'push' }),
    hub.event('check_suite', 'completed', { check_suite: suite() }),
    hub.event('check_run', 'completed', { check_run: { check_suite: suite() } }),
  ];
  for (const event of events) expect([event.name, await placeOf(event)]).toEqual([event.name, 2]);
});

test('a run on the base or on a branch with no pull request, and a standing goal, work from the base', async () => {
  hub.openPull({ branch: 'main', base: 'update' });
  expect(await placeOf(hub.ci('main', failed))).toBe('base');
  expect(await placeOf(ci(failed, { head_branch: 'other', event: 'push' }))).toBe('base');
  expect(await placeOf(ci(), { name: 'lint' })).toBe('base');
});

test("a stranger, a bot's comment, a fork, an old commit and a closed pull request start nothing", async () => {
  const events = [
    pushed(people.stranger),
    ci(failed, {}, people.stranger),
    hub.comment(2, 'Rebasing', bot),
    ci(failed, { head_repository: { id: 2 } }),
    ci(failed, { head_sha: world.base }),
  ];
  for (const event of events) expect(await placeOf(event)).toBe('nowhere');
  pull.isFork = true;
  expect(await placeOf(pushed(people.maintainer, 'pull_request_target'))).toBe('nowhere');
  pull.isFork = false;
  hub.close(2);
  expect(await placeOf(ci())).toBe('nowhere');
});

test("one goal takes every failed run once, with its log, and Goalkeeper's own pushes are repaired three times", async () => {
  hub.ci('main', { docs: failed.test });
  expect(await send(ci({ docs: failed.test }))).toBeUndefined();
  const first = ci();
  expect([await send(first), await send(first)]).toEqual(['set', undefined]);
  expect(stored).toMatchObject({ branch: 'update', adopted: world.git.tip('update') });
  expect(JSON.stringify(stored.background)).toContain('format is not a function');
  expect(await send(ci({ types: ciLog('tsc', 'No such export') }))).toBe('reopen');
  expect(stored.requests).toMatchObject([{ text: expect.stringContaining('No such export') }]);

  const { limits } = stored;
  const orders = [];
  for (let round = 0; round < 4; round++) {
    finish();
    orders.push(await send(pushed(people.maintainer)), await send(ci({})), await send(ci()));
  }
  expect(orders.filter(Boolean)).toEqual(['reopen', 'reopen', 'reopen', 'answer']);
  expect(stored).toMatchObject({ limits, spent: { cost: 1 } });
});

test('a new commit or another objective gets no new budget, and a goal that a person stopped stays so', async () => {
  const someonePushes = () => world.git.push('update', { 'more.txt': `${hub.requests.length}` });
  await send(pushed());
  const { limits } = stored;
  finish();
  someonePushes();
  expect([await send(pushed()), await send(pushed())]).toEqual(['reopen', undefined]);
  finish();
  expect(await send(pushed(), { objective: 'Document it' })).toBeUndefined();
  expect(await send(pushed(people.maintainer), { objective: 'Document it' })).toBe('set');
  expect(stored).toMatchObject({ limits, spent: { cost: 1 } });

  for (const [reason, status] of [
    ['requested', 'paused'],
    ['max_cost', 'budget_limited'],
    ['label_removed', 'cleared'],
  ]) {
    finish(reason, status);
    someonePushes();
    expect([await send(ci()), await send(pushed(), { objective: 'Document it' })]).toEqual([undefined, undefined]);
  }
});
