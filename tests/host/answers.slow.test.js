import { checkedHostWorld } from '../support/cart-world.js';
import { ciLog } from '../support/ci-log.js';
import { fixBoth } from '../support/example.js';
import { hear } from '../support/inbox.js';
import { bash, complete, roles } from '../support/model/script.js';

const ANSWER = 'It leaves out the quantity.';

test("a question on a person's pull request gets one answer and changes nothing, until an objective starts work", async () => {
  const scribble = bash('echo x > scratch.txt; cat NOTES.md');
  using world = await checkedHostWorld({ script: roles([scribble, complete(ANSWER)]), inputs: { comments: 'card' } });
  const { hub, git, model } = world;
  const head = git.push('theirs', { 'NOTES.md': 'My notes\n' }, { onto: world.base });
  hub.openPull({ branch: 'theirs', title: 'My work', body: 'Mine.' });
  // The base conflicts with the branch, which ordinary work would merge.
  git.push('main', { 'NOTES.md': 'Other notes\n' });

  model.readings = [{ intent: 'question' }];
  const job = await world.run(hub.comment(2, "/goal Why is the total wrong? Don't change anything."));
  expect(job.exitCode).toBe(0);
  expect(job.outputs).toMatchObject({
    status: 'complete',
    reason: 'answered',
    answer: ANSWER,
    branch: '',
    'pull-request': '',
  });
  expect(model.requests.map(({ role }) => role)).toEqual(['worker', 'worker']);
  expect(model.requests[1].last).toMatch(/^My notes\s*$/);
  expect(world.posted(/./, 2)).toEqual([expect.stringContaining('Answered'), expect.stringContaining(ANSWER)]);
  expect(world.posted(/./, 2)[0]).not.toContain(ANSWER);
  expect([git.tip('theirs'), hub.statuses]).toEqual([head, []]);
  expect(hub.pulls).toMatchObject([{ title: 'My work', body: 'Mine.', labels: [] }]);

  await world.run(hub.ci('theirs', { test: ciLog('npm test', 'Red') }));
  await world.run(hub.schedule());
  const review = hub.review(2, 'CHANGES_REQUESTED', { body: 'Fix it.' });
  expect(await hear(world, review, { goal: world.goal('2') })).toMatchObject({ status: 'complete', requests: [] });
  expect([model.requests.length, hub.dispatches]).toEqual([2, []]);

  git.push('main', { 'NOTES.md': 'My notes\n' });
  model.script = roles([fixBoth, complete()]);
  const { outputs } = await world.run(hub.comment(2, '/goal Do that'));
  expect(outputs).toMatchObject({ reason: 'proven', branch: 'theirs', turns: '1', answer: '' });
  expect(model.requests[2].text).toContain(ANSWER);
  expect(git.files('theirs')).not.toContain('scratch.txt');
});
