import { example, fixBoth } from '../support/example.js';
import { bash, carryOn, complete, roles } from '../support/model/script.js';
import { git, scratchFolder } from '../support/scratch.js';
import { Terminal } from '../support/terminal.js';

const RUN = ['run', 'Fix the cart', '--checks', 'node --test'];

test('a blobless clone is refused by name before any spend, and the advice makes it work', async () => {
  using terminal = await Terminal.create({ files: { ...example, NOTES: 'old' }, script: roles([fixBoth, complete()]) });
  terminal.commit({ NOTES: 'new' });
  terminal.git('config', 'uploadpack.allowFilter', 'true');
  const [origin, clone] = [terminal.folder, scratchFolder()];
  git(clone, ['clone', '--filter=blob:none', `file://${origin}`, '.']);
  terminal.folder = clone;

  const { stderr, exitCode } = await terminal.run(RUN);
  expect([exitCode, stderr, terminal.model.requests]).toEqual([2, expect.stringContaining('partial clone'), []]);
  terminal.git(.../`git (.*)`/.exec(stderr)[1].split(' '));
  expect((await terminal.json(RUN)).reason).toBe('proven');
});

test('a goal is proven in a SHA-256 repository', async () => {
  using terminal = await Terminal.create({
    script: roles([fixBoth, bash('git commit -qam "Fix both sums"'), complete()]),
  });
  terminal.folder = scratchFolder();
  terminal.git('init', '--initial-branch=main', '--object-format=sha256');
  terminal.commit(example);
  const { reason, branch } = await terminal.json(RUN);
  expect([reason, terminal.git('log', '-1', '--format=%H %s', branch)]).toEqual([
    'proven',
    expect.stringMatching(/^\w{64} Fix both sums$/),
  ]);
});

test('a goal follows a main branch that is renamed', async () => {
  using terminal = await Terminal.create({ script: roles([fixBoth, carryOn(), complete()]) });
  expect((await terminal.json([...RUN, '--max-turns', '1'])).reason).toBe('max_turns');
  terminal.git('branch', '--move', 'trunk');
  expect((await terminal.run(['resume'])).stdout).toContain('git diff trunk...');
});
