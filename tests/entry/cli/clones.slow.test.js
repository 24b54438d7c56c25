import { example, fixBoth } from '../../support/example.js';
import { bash, carryOn, complete, roles } from '../../support/model/script.js';
import { OFFLINE } from '../../support/offline.js';
import { git, scratchFolder } from '../../support/scratch.js';
import { Terminal } from '../../support/terminal.js';

const RUN = ['run', 'Fix the cart', '--setup', 'none', '--mutation-minutes', '0'];

test('a blobless clone is refused by name before any spend, and with the advice a goal is proven, even in SHA-256', async () => {
  using terminal = await Terminal.create({
    script: roles([fixBoth, bash('git commit -qam "Fix both sums"'), complete()]),
  });
  const [origin, clone] = [scratchFolder(), scratchFolder()];
  terminal.folder = origin;
  terminal.git('init', '--initial-branch=main', '--object-format=sha256');
  terminal.commit({ ...example, ...OFFLINE, NOTES: 'old' });
  terminal.commit({ NOTES: 'new' });
  terminal.git('config', 'uploadpack.allowFilter', 'true');
  git(clone, ['clone', '--filter=blob:none', `file://${origin}`, '.']);
  terminal.folder = clone;

  const args = [...RUN, '--checks', "grep -q '/ 100' src/cart.js"];
  const { stderr, exitCode } = await terminal.run(args);
  expect([exitCode, stderr, terminal.model.requests]).toEqual([2, expect.stringContaining('partial clone'), []]);
  terminal.git(.../`git (.*)`/.exec(stderr)[1].split(' '));
  const { reason, branch } = await terminal.json(args);
  expect([reason, terminal.git('log', '-1', '--format=%H %s', branch)]).toEqual([
    'proven',
    expect.stringMatching(/^\w{64} Fix both sums$/),
  ]);
});

test('a goal follows a main branch that is renamed', async () => {
  using terminal = await Terminal.create({ script: roles([fixBoth, carryOn(), complete()]) });
  expect((await terminal.json([...RUN, '--checks', 'true', '--sandbox', 'off', '--max-turns', '1'])).reason).toBe(
    'max_turns',
  );
  terminal.git('branch', '--move', 'trunk');
  expect((await terminal.run(['resume'])).stdout).toContain('git diff trunk...');
});
