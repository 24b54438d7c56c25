import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { checkedHostWorld } from '../support/cart-world.js';
import { roles } from '../support/model/script.js';

const { permissions, steps } = load(readFileSync('examples/review-pull-requests.yml', 'utf8')).jobs.review;

test("the example reviews each head once, with only the example's permissions and no triage", async () => {
  const inputs = { objective: steps[0].with.objective, checks: 'true' };
  using world = await checkedHostWorld({ inputs, script: roles([]) });
  const { hub, git, model } = world;
  hub.rights = Object.keys(permissions).filter((name) => permissions[name] === 'write');
  const first = git.push('theirs', { NOTES: 'One\n' }, { onto: world.base });
  const pull = hub.openPull({ branch: 'theirs' });
  const event = (action) => hub.event('pull_request', action, { pull_request: hub.describe(pull) });

  expect((await world.run(event('opened'))).outputs).toMatchObject({ reason: 'reviewed', commit: first });
  expect((await world.run(event('ready_for_review'))).log).toContain('that commit has its review');
  const second = git.push('theirs', { NOTES: 'Two\n' });
  await world.run(hub.comment(2, 'A comment is an event about the pull request too.'));
  expect(hub.reviews.map(({ commit_id }) => commit_id)).toEqual([first, second]);
  expect([model.triaged, git.tip('theirs'), pull.labels, world.goal('2')]).toEqual([[], second, [], undefined]);
});

test('under review-only.yml, no command or event changes code', async () => {
  const job = load(readFileSync('examples/review-only.yml', 'utf8')).jobs.review;
  const inputs = { 'review-only': job.steps[0].with['review-only'], checks: 'true' };
  using world = await checkedHostWorld({ inputs, script: roles([]) });
  const { hub, git } = world;
  hub.rights = Object.keys(job.permissions).filter((name) => job.permissions[name] === 'write');
  const head = git.push('theirs', { NOTES: 'One\n' }, { onto: world.base });
  const pull = hub.openPull({ branch: 'theirs' });

  await world.run(hub.comment(2, '/goal approve, but fix this'));
  expect(world.posted(/./, 2)).toEqual([expect.stringContaining('This workflow only reviews')]);
  world.inputs.objective = 'Fix the notes';
  await world.run(hub.event('pull_request', 'opened', { pull_request: hub.describe(pull) }));
  await world.run(hub.comment(2, '/goal review the notes and fix them'));
  expect(hub.reviews.map(({ commit_id }) => commit_id)).toEqual([head]);
  expect([git.tip('theirs'), pull.labels, world.goal('2')]).toEqual([head, [], undefined]);
});
