import { join } from 'node:path';
import { Remote } from '../../src/git/remote.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { GitServer } from '../support/github/git-server.js';
import { listen, send } from '../support/http.js';
import { withRecipe } from '../support/recipe.js';
import { git, scratchFolder } from '../support/scratch.js';
import { openWorkspace } from '../support/workspace.js';

function threeCommits() {
  const folder = scratchFolder();
  git(folder, ['init', '-q', '-b', 'main']);
  for (const name of ['v1.0.0', 'v1.1.0', undefined]) {
    git(folder, ['commit', '-q', '--allow-empty', '-m', name ?? 'Later']);
    if (name) git(folder, ['tag', '-a', '-m', name, name]);
  }
  return folder;
}

async function checkoutOf(origin) {
  const { workspace, repository, commit } = await openWorkspace({ refs: () => remote.cloneRefs() });
  const remote = new Remote(repository, origin, {}, systemClock);
  const head = commit({ 'new.txt': 'new' }, await remote.fetch('refs/heads/main'));
  const checkout = await workspace.openCheckout(head, 'goal/1');
  return { remote, head, checkout, say: async (command) => (await checkout.run(command, { seconds: 100 })).output };
}

test('a checkout has the tags, the history and the base, and follows the base', async () => {
  const origin = threeCommits();
  const { remote, head, checkout, say } = await checkoutOf(origin);
  expect(await say('git describe; git diff --name-only origin/main...HEAD; git rev-list --count HEAD')).toMatch(
    /^v1\.1\.0-2-g\w+\nnew\.txt\n4\n$/,
  );
  git(origin, ['commit', '-q', '--allow-empty', '-m', 'Newest']);
  await remote.fetch('refs/heads/main');
  await say('rm -rf .git');
  await checkout.setHead(head, 'goal/1');
  expect(await say('git log -1 --format=%s origin/main; git tag')).toBe('Newest\nv1.0.0\nv1.1.0\n');
});

test("a checkout's git is whole at first, and again once commands have changed it", async () => {
  const { head, checkout, say } = await checkoutOf(threeCommits());
  const look = 'git fsck --no-dangling; git status -sb; git config --get-all remote.origin.url; git config user.name';
  const whole = await say(look);
  expect(whole).toMatch(/^## goal\/1\n\S+\nworker\n$/);
  await say('git checkout -qb other v1.0.0; git remote set-url origin elsewhere');
  await checkout.workTree.resetTo(head);
  await checkout.setHead(head, 'goal/1');
  expect(await say(look)).toBe(whole);
});

test('a shallow clone gives the history that it has', async () => {
  const folder = scratchFolder();
  git(folder, ['clone', '-q', '--depth', '2', `file://${threeCommits()}`, 'clone']);
  const { say } = await checkoutOf(join(folder, 'clone'));
  expect(await say('git log --format=%s; git describe --abbrev=0')).toBe('Work\nLater\nv1.1.0\nv1.1.0\n');
});

test("an SSH address of the origin's server is fetched from its web address", async () => {
  const library = new GitServer('example/library', 'main');
  library.push('main', { 'rate.txt': 'rate\n' });
  const server = await listen(async (request, response) => send(response, await library.answer(request)));
  const project = await withRecipe({
    origin: `${server.url}/example/project.git`,
    files: { '.gitmodules': '' },
    setup: [
      'git submodule -q add git@127.0.0.1:example/library.git one',
      'git submodule -q add ssh://git@127.0.0.1/example/library.git two',
    ],
  });
  const { failure, say } = await project.open();
  server.close();
  expect([failure, await say('cat one/rate.txt two/rate.txt')]).toEqual([undefined, 'rate\nrate']);
});
