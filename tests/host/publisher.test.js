import { GitHubHost } from '../../src/host/github/github-host.ts';
import { Publisher } from '../../src/host/github/outbound/publisher.ts';
import { hasOwnStatus } from '../../src/host/github/review/stored.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { aGoal, aProof, workAt } from '../support/goals.js';
import { botIn } from '../support/inbox.js';
import { World } from '../support/world.js';

test('publishing returns what is on show, and leaves the goal that it was given alone', async () => {
  const goal = aGoal();
  const before = structuredClone(goal);
  const bot = {
    secrets: new Secrets([]),
    site: { url: 'http://127.0.0.1/example/shop', runUrl: 'http://127.0.0.1/run', command: '/goal' },
    poster: { postOnce: async (_place, key, body) => ({ id: 5, body: `<!-- goalkeeper:${key} -->\n${body}` }) },
    emit: ({ text }) => expect(text).toBeUndefined(),
  };
  expect(await new Publisher(bot).publish(goal, async () => {})).toMatchObject({ display: { card: 5 } });
  expect(structuredClone(goal)).toEqual(before);
});

/** Publishes an active goal with pushed work. `show` publishes it again with some fields changed, as one run does. */
async function published(world, context) {
  const head = world.git.push('goal/1-fix-the-cart', { 'NOTES.md': 'Work\n' }, { onto: world.base });
  const publisher = new Publisher({ ...botIn(world), ...context, emit: ({ text }) => expect(text).toBeUndefined() });
  const goal = aGoal({ work: workAt(head) });
  const show = async (fields) => {
    const { display } = await publisher.publish(Object.assign(goal, fields), async () => {});
    return Object.assign(goal, { display });
  };
  await show();
  return { head, show };
}

test('a draft that a person marks ready stays ready', async () => {
  using world = await World.create();
  const { show } = await published(world);
  expect(world.pull.draft).toBe(true);
  world.pull.draft = false;
  await show({ spent: { ...aGoal().spent, turns: 2 } });
  await show({ status: 'budget_limited', stop: { reason: 'max_turns', detail: '' } });
  expect(world.pull).toMatchObject({ draft: false, body: expect.stringContaining('Out of turns') });
});

test('a goal sets no success on a commit in which a review has reproduced a fault', async () => {
  using world = await World.create();
  const refuted = [];
  const store = {
    load: async (id) => (id === 'review.2' ? { goal: { review: { history: { refuted } } } } : undefined),
  };
  const { head, show } = await published(world, { store });
  const proven = (commit) =>
    show({ status: 'complete', stop: { reason: 'proven', detail: '' }, proof: aProof({}, { commit }) });
  refuted.push(head);
  await proven(head);
  await proven(world.base);
  expect(world.hub.statuses).toMatchObject([{ sha: world.base, state: 'success' }]);
});

test.each([
  [['a'], 'pending'],
  [['a', 'b'], 'success'],
])('a goal that has fixed the findings %j of a review with two leaves its commit as %s', async (fixed, state) => {
  using world = await World.create();
  const finding = (command, isFixed) => ({ label: command, text: 'It breaks.', reproduction: { command, isFixed } });
  const store = { load: async () => ({ goal: { findings: [finding('a'), finding('b')] } }) };
  const { head, show } = await published(world, { store });
  const findings = fixed.map((command) => finding(command, true));
  const goal = await show({
    status: 'complete',
    stop: { reason: 'proven', detail: '' },
    proof: aProof({}, { commit: head }),
    findings,
  });
  expect(world.hub.statuses).toMatchObject([{ sha: head, state }]);
  expect(hasOwnStatus(goal, head)).toBe(state === 'success');
});

test('a deleted card is posted again', async () => {
  using world = await World.create();
  const { head, show } = await published(world);
  world.hub.deleteComment(world.hub.comments.find(({ body }) => body === world.card));
  const proof = aProof({}, { commit: head });
  await show({ status: 'complete', stop: { reason: 'proven', detail: '' }, proof });
  expect(world.posted(/^card/)).toEqual([expect.stringContaining('✅ Proven')]);
  expect(world.pull.body).toContain(`#issuecomment-${world.hub.comments.at(-1).id})`);
});

test.each(['issues', 'pull-requests', 'statuses'])('a token that lacks only `%s` is refused', async (lacking) => {
  using world = await World.create();
  world.hub.rights = world.hub.rights.filter((right) => right !== lacking);
  const publisher = new Publisher(botIn(world));
  const goal = aGoal();
  await publisher.publish(goal, async () => {});
  await expect(publisher.checkPermissions(goal)).rejects.toMatchObject({
    reason: 'missing_permission',
    message: `The token lacks \`${lacking}: write\`.`,
  });
});

test('the setting has GitHub sign commits, where no rule asks for it', async () => {
  using world = await World.create();
  const signer = (file) => new GitHubHost(botIn(world, file)).signer({ base: 'main' });
  expect(await signer()).toBeUndefined();
  const sign = await signer('sign-commits: true');
  const { id } = await sign(world.git.git('rev-parse', 'main^{tree}'), [world.base], 'Work');
  expect(world.git.git('cat-file', 'commit', id)).toContain('gpgsig');
});
