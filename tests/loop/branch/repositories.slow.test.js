import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { example, fixBoth } from '../../support/example.js';
import { GitServer } from '../../support/github/git-server.js';
import { listen, send } from '../../support/http.js';
import { localLoop } from '../../support/local-loop.js';
import { bash, complete, roles } from '../../support/model/script.js';
import { OFFLINE } from '../../support/offline.js';
import { git, scratchFolder } from '../../support/scratch.js';
import { World } from '../../support/world.js';

const FIXED = 'grep -q item.quantity src/cart.js';

describe('in a repository with a long history and odd files', () => {
  const odd = ['-rf', 'a b.txt', 'new\nline', '購物車.md', 'quo"te', 'back\\slash', ':(glob)*', '$(x)'];
  let marker;
  let world;
  let outputs;

  beforeAll(async () => {
    marker = join(scratchFolder(), 'hook-ran');
    const files = {
      ...example,
      ...OFFLINE,
      ...Object.fromEntries(odd.map((name) => [`odd/${name}`, name])),
      'link.js': { link: 'src/cart.js' },
      dangling: { link: '/no/such/place' },
      'dos.txt': 'one\r\ntwo\r\n',
      'run.bat': 'one\ntwo\n',
      '.gitattributes': '*.bat text eol=crlf\n',
      '.husky/pre-commit': `#!/bin/sh\ntouch ${marker}; exit 1\n`,
    };
    const touch = bash(
      `for f in odd/*; do echo more >> "$f"; done; ln -s src new-link; chmod +x src/cart.js; printf x > "$(printf 'odd/latin\\351')"`,
    );
    world = await World.create({
      files,
      script: roles([fixBoth, touch, complete()]),
      inputs: {
        setup: 'git config core.hooksPath .husky',
        checks: `${FIXED}\ngit describe --tags | grep ^v1.0.0\ngit diff --stat origin/main...HEAD`,
      },
    });
    const commits = Array.from(
      { length: 3000 },
      (_, index) =>
        `commit refs/heads/main\ncommitter m <m@example.com> ${1.7e9 + index} +0000\ndata 1\nx\n${index ? '' : `from ${world.base}\n`}`,
    );
    git(world.git.folder, ['fast-import', '--quiet'], commits.join('\n'));
    world.git.git('tag', 'v1.0.0', 'main');
    ({ outputs } = await world.say('/goal Fix the cart'));
  });
  afterAll(() => world.close());

  test('links, hooks, attributes, odd file names and 3,000 commits come through unchanged', () => {
    expect(outputs.status).toBe('complete');
    const changed = world.git.git('diff', '-z', '--name-only', 'main', outputs.branch).split('\0').filter(Boolean);
    expect(changed.toSorted()).toEqual(
      [...odd.map((name) => `odd/${name}`), 'odd/latin\ufffd', 'new-link', 'src/cart.js'].toSorted(),
    );
    expect(world.git.git('ls-tree', '--format=%(objectmode)', outputs.branch, 'new-link', 'src/cart.js')).toBe(
      '120000\n100755',
    );
    expect(existsSync(marker)).toBe(false);
  });

  test('the checks see the tags and the base, for the worker and in the clean room', () => {
    const outcomes = ({ checks }) => checks.map(({ outcome }) => outcome);
    expect(outcomes(JSON.parse(world.git.read('refs/goals/1', 'baseline.json')))).toEqual([
      'failed',
      'passed',
      'passed',
    ]);
    expect(outcomes(world.goal().proof)).toEqual(['passed', 'passed', 'passed']);
  });
});

test('a submodule is checked out for the checks, and its move to a published commit is committed', async () => {
  const library = new GitServer('example/library', 'main');
  const pinned = library.push('main', { 'rate.txt': 'pinned' });
  const newer = library.push('main', { 'rate.txt': 'newer' });
  const server = await listen(async (request, response) => send(response, await library.answer(request)));
  const files = {
    ...example,
    '.gitmodules': `[submodule "lib"]\npath = lib\nurl = ${server.url}/example/library.git\n`,
    '.github/goal.yml': `network: [setup, '${new URL(server.url).host}']`,
  };
  const worker = [fixBoth, bash('git -C lib checkout -q origin/main'), complete()];
  using world = await World.create({
    files,
    script: roles(worker),
    inputs: { checks: `${FIXED}\ntest -f lib/rate.txt` },
  });
  const tree = git(
    world.git.folder,
    ['mktree', '--missing'],
    `${world.git.git('ls-tree', 'main')}\n160000 commit ${pinned}\tlib\n`,
  );
  world.git.git(
    'update-ref',
    'refs/heads/main',
    world.git.git('commit-tree', tree, '-p', 'main', '-m', 'Add the library'),
  );

  const { outputs } = await world.say('/goal Fix the cart');
  server.close();
  expect(outputs.status).toBe('complete');
  expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('lib\nsrc/cart.js');
  expect(world.git.git('rev-parse', `${outputs.branch}:lib`)).toBe(newer);
});

test('Git LFS is refused by name before any spend', async () => {
  await using loop = await localLoop({
    files: { ...example, 'art/.gitattributes': '*.png filter=lfs diff=lfs merge=lfs -text\n' },
  });
  expect(await loop.say('/goal Fix the cart')).toMatchObject({
    status: 'blocked',
    reason: 'unsupported_repository',
  });
  expect(loop.lastComment).toContain('Git LFS (`art/.gitattributes`)');
  expect(loop.model.requests).toEqual([]);
});
