import { applyEvent } from '../../src/goal/state/events.ts';
import { firstGoal } from '../../src/goal/state/orders.ts';
import { GitHubHost } from '../../src/host/github/github-host.ts';
import { admitCommands } from '../../src/host/github/inbound/admit.ts';
import { handleRequest } from '../../src/host/github/inbound/commands.ts';
import { handleEvent } from '../../src/host/github/inbound/events.ts';
import { Inbox } from '../../src/host/github/inbound/inbox.ts';
import { readTrigger } from '../../src/host/github/inbound/trigger.ts';
import { startAskedReview } from '../../src/host/github/review/start.ts';
import { isRefuted, reviewFindings } from '../../src/host/github/review/stored.ts';
import { drive, NOTHING } from '../../src/loop/drive.ts';
import { modes } from '../../src/loop/modes/index.ts';
import { reviewOrder } from '../../src/loop/modes/review/index.ts';
import { withRuntime } from '../../src/loop/runtime.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { checkedHostWorld } from '../support/cart-world.js';
import { people } from '../support/github/hub.js';
import { aGoal, message } from '../support/goals.js';
import { botIn, hear } from '../support/inbox.js';
import { roles } from '../support/model/script.js';
import { scratchFolder } from '../support/scratch.js';

const NO_INPUTS = { goal: '', objective: '', name: '' };
let world, hub, head, context, runtime, close;

// The host has a real store and pull request 2, with no job around it.
beforeEach(async () => {
  world = await checkedHostWorld({ inputs: { checks: 'true' }, script: roles([]) });
  hub = world.hub;
  head = world.git.push('theirs', { NOTES: 'One\nTwo\n' }, { onto: world.base });
  hub.openPull({ branch: 'theirs' });
  context = { ...botIn(world), settings: resolveSettings(world.inputs, '') };
  context.startedAt = context.clock.now();
  const options = {
    ...context,
    host: { PATH: process.env.PATH, RUNNER_TEMP: scratchFolder() },
    cancelled: new AbortController().signal,
    server: { url: world.git.folder, env: {} },
    origin: world.git.folder,
    scripts: '',
    login: { key: world.model.key },
    ci: { defaultBranch: 'main' },
    run: { run: '1', attempt: 1 },
  };
  const [opened, ended] = [Promise.withResolvers(), Promise.withResolvers()];
  const closed = withRuntime(options, (given) => {
    opened.resolve(given);
    return ended.promise;
  });
  close = () => {
    ended.resolve();
    return closed;
  };
  runtime = await Promise.race([opened.promise, closed]);
  context.store = runtime.store;
});

afterEach(async () => {
  await close();
  world.close();
});

function running() {
  const subject = { name: '2', title: 'Review', base: 'main', branch: 'theirs' };
  const order = reviewOrder(context.settings, subject, { pull: 2, commit: head, text: '' });
  return { ...firstGoal({ ...message('asked', order), thread: 2 }), unread: undefined };
}

/** Stores and posts a review that has reproduced a fault on each of these lines of NOTES, which it takes to be in the diff. */
async function reviewed(lines, { failure, reason = 'reviewed', at = 1 } = {}) {
  const reproduction = { command: 'false', output: { before: 'a', after: 'b' }, isRegression: true };
  const findings = lines.map((line) => ({ label: `F${line}`, text: 'It breaks.', path: 'NOTES', line, reproduction }));
  const shown = findings.map((finding) => ({ ...finding, isInDiff: true }));
  const rest = { summary: '', fixed: [], unfixed: [], differences: [], sections: [] };
  const report = { commit: head, base: world.base, outcome: 'failed', findings: shown, failure, ...rest };
  const goal = running();
  goal.review.result = { report, findings, history: { commit: head, told: [], refuted: [head] } };
  const stopped = applyEvent(goal, { type: 'stopped', stop: { reason, detail: '', at }, sent: [] }, modes);
  const host = new GitHubHost(context, new Inbox(context, runtime.repository));
  await drive({ ...runtime, host }, { id: goal.id, create: async () => stopped });
}

/** Handles the event's commands, and returns the last answer on the pull request. */
async function obey({ name, payload }) {
  for (const request of await admitCommands(context, readTrigger(name, payload, NO_INPUTS)))
    await handleRequest(context, runtime, request);
  return world.posted(/./, 2).at(-1);
}

const states = () => hub.statuses.map(({ state }) => state);

test('when GitHub refuses one line, every finding goes into the body of the one review', async () => {
  await reviewed([1, 9]);
  expect(hub.reviews).toMatchObject([{ body: expect.stringMatching(/F1.*NOTES:1.*F9.*NOTES:9/s) }]);
  expect([hub.lineComments, states()]).toEqual([[], ['failure']]);
});

test('a finding offers no fix where the workflow only reviews', async () => {
  context.site.onlyReviews = true;
  await reviewed([1]);
  expect(hub.lineComments[0].body).toMatch(/<sub>A maintainer can comment `\/goal review` once it is fixed/);
});

test('the review of a commit that a force-push has dropped is an ordinary comment', async () => {
  world.git.push('theirs', { NOTES: 'Other\n' }, { onto: world.base });
  await reviewed([1]);
  expect([hub.reviews, world.posted(/./, 2)]).toEqual([[], [expect.stringContaining('NOTES:1')]]);
});

test('only a writer dismisses findings, one in its thread or all of them, and the status then succeeds', async () => {
  await reviewed([1, 2]);
  expect(await obey(hub.comment(2, '/goal approve', people.stranger))).toContain('Only people with write access');
  expect(await reviewFindings(context, 2)).toHaveLength(2);

  await obey(
    hub.review(2, 'COMMENTED', { comments: [{ in_reply_to_id: hub.lineComments[0].id, body: '/goal approve' }] }),
  );
  expect(hub.lineComments.at(-1).body).toContain('Dismissed: F1. Still open: F2.');
  expect([await isRefuted(context, 2, head), states()]).toEqual([true, ['failure']]);

  expect(await obey(hub.comment(2, '/goal approve'))).toContain('Dismissed: F2. `goal/proof` succeeds');
  expect(hub.statuses.at(-1)).toMatchObject({
    sha: head,
    state: 'success',
    description: expect.stringContaining('maintainer'),
  });
  expect([await isRefuted(context, 2, head), await reviewFindings(context, 2)]).toEqual([false, []]);
});

test.each([
  ['The checks still fail', { failure: { note: '`make` fails.' } }],
  ['The review did not finish', { reason: 'max_cost' }],
  ['That approval came before the review had ended', { at: Number.MAX_SAFE_INTEGER }],
])('an approval sets no success, and says: %s', async (answer, how) => {
  await reviewed([1], how);
  expect(await obey(hub.comment(2, '/goal approve'))).toContain(answer);
  expect(states()).toEqual(['failure']);
});

test('status tells of a review that is under way, and of one that has lost its runner', async () => {
  const goal = running();
  context.store = { load: async () => ({ goal }) };
  expect(await obey(hub.comment(2, '/goal status'))).toContain(`The review of ${head.slice(0, 7)} has lost its runner`);
  goal.lease = { run: '1', attempt: 1, expiresAt: Number.MAX_SAFE_INTEGER };
  context.github.runs.hasEnded = async () => false;
  expect(await obey(hub.comment(2, '/goal status'))).toContain('is running');
});

test.each([
  ['a line comment', () => hub.review(2, 'COMMENTED', { comments: [{ path: 'NOTES', line: 1, body: '/goal stop' }] })],
  ['a sentence', () => hub.comment(2, '/goal bitte hör auf')],
])('%s stops a review, and starts no goal', async (_, post) => {
  await runtime.store.save(undefined, running());
  world.model.readings = [{ intent: 'stop' }];
  await obey(post());
  expect([...world.posted(/./, 2), ...hub.lineComments.map(({ body }) => body)].at(-1)).toContain('review is stopped');
  expect((await runtime.store.readable()).map(({ id, status }) => [id, status])).toEqual([['review.2', 'cleared']]);
});

test('a request for work neither stops nor limits a review that is under way', async () => {
  const before = running();
  const reading = { amounts: { cost: 0.1 } };
  const goal = await hear(world, hub.comment(2, '/goal fix it for ten cents'), { goal: before, reading });
  expect(goal).toMatchObject({ status: 'active', limits: before.limits, steering: [], outbox: [] });
});

test('plain words to an active goal get one review, and do not steer the goal', async () => {
  const active = aGoal({ id: '2', thread: 2, unread: undefined, display: { pullRequest: { number: 2 } } });
  const goal = await hear(world, hub.comment(2, 'Is this safe to merge?'), {
    goal: active,
    reading: { intent: 'review' },
  });
  expect(goal).toMatchObject({ status: 'active', steering: [], questions: [] });

  world.model.readings = [{ intent: 'review' }];
  expect((await startAskedReview(context, runtime, goal)).goal.stop).toMatchObject({ reason: 'reviewed' });
  expect(world.model.requests[0].text).toContain('who asked for this review: Is this safe to merge?');
  expect(await startAskedReview(context, runtime, goal)).toBe(NOTHING);
  expect(hub.reviews).toMatchObject([{ commit_id: head }]);
});

test('a review that is asked for on an issue with no pull request is refused', async () => {
  await obey(hub.comment(1, '/goal review'));
  expect(world.lastComment).toContain('there is none here');
});

test('`objective: review` starts nothing on an event that concerns no pull request', async () => {
  const trigger = readTrigger('push', {}, { ...NO_INPUTS, objective: 'review' });
  expect(await handleEvent(context, runtime, trigger)).toBe(NOTHING);
  expect(await runtime.store.all()).toEqual([]);
});
