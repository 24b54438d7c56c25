import { markMergeGroup } from '../../src/host/github/automation/merge-queue.ts';
import { readTrigger } from '../../src/host/github/inbound/trigger.ts';
import { hostWorld } from '../support/cart-world.js';
import { botIn } from '../support/inbox.js';

test('a merge group succeeds only if each pull request in it has', async () => {
  using world = await hostWorld();
  const { hub, git } = world;
  let parent = world.base;
  const [first, second] = ['a', 'b'].map((branch) => {
    const head = git.push(branch, { [branch]: 'x' }, { onto: world.base });
    const ref = `refs/heads/gh-readonly-queue/main/pr-${hub.openPull({ branch }).number}-${parent}`;
    parent = git.push(ref, { [branch]: 'x' }, { onto: parent, message: 'Squashed' });
    return { head, group: { head_ref: ref, head_sha: parent, base_ref: 'refs/heads/main' } };
  });
  const mark = ({ head }, state, context = 'goal/proof') => hub.statuses.push({ sha: head, state, context });
  const statusOf = async ({ group }) => {
    const { name, payload } = hub.event('merge_group', 'checks_requested', { merge_group: group });
    await markMergeGroup(botIn(world), readTrigger(name, payload, { goal: '', objective: '', name: '' }).group);
    const { sha, context, state, description } = hub.statuses.at(-1);
    expect([sha, context]).toEqual([group.head_sha, 'goal/proof']);
    return `${state}: ${description}`;
  };

  mark(first, 'success', 'ci');
  mark(second, 'success');
  expect(await statusOf(second)).toMatch(/^failure: #2 is not proven: .* is missing/);
  mark(first, 'success');
  expect(await statusOf(second)).toMatch(/^success/);
  mark(second, 'failure');
  expect(await statusOf(second)).toMatch(/^failure: #3 is not proven: .* is failure/);
  expect(await statusOf(first)).toMatch(/^success/);

  mark(second, 'success');
  git.git('update-ref', '-d', first.group.head_ref);
  expect(await statusOf(second)).toBe('failure: What is ahead of #3 has left the queue');
  git.git('update-ref', 'refs/heads/main', first.group.head_sha);
  expect(await statusOf(second)).toMatch(/^success/);
  hub.issues.delete(3);
  expect(await statusOf(second)).toMatch(/^failure: The queue could not be read/);
});
