import { hostWorld } from '../support/cart-world.js';
import { ciLog } from '../support/ci-log.js';
import { accept, call, complete, roles, write } from '../support/model/script.js';

test('`/goal fix the failing CI` shows the log, lets both models look further, and does not call CI fixed', async () => {
  const lookUp = call('github', { kind: 'issue', query: '1' });
  using world = await hostWorld({
    issue: { title: 'The README needs a licence line' },
    script: roles([lookUp, write('README.md', 'Shop\nMIT\n'), complete()], [lookUp, accept()]),
    inputs: { checks: 'true' },
  });
  const { hub, git, model } = world;
  git.push('topic', { 'README.md': 'Shop\n' }, { onto: world.base });
  hub.openPull({ branch: 'topic', title: 'Describe the shop' });
  hub.ci('topic', { docs: ciLog('make docs', 'README.md names no licence') });

  expect((await world.run(hub.comment(2, '/goal fix the failing CI'))).outputs.status).toBe('complete');
  for (const role of ['worker', 'verifier']) {
    const [first, second] = model.requestsBy(role).map(({ text }) => text);
    expect(first).toContain('README.md names no licence');
    expect([first, second].map((text) => text.includes('needs a licence line'))).toEqual([false, true]);
  }
  const [card] = world.posted(/^card/, 2);
  expect(card).toContain('That was not reproduced: no check fails here on that commit.');
  expect(world.posted(/./, 2).join()).not.toMatch(/review and merge/i);
});
