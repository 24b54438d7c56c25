import { Remote } from '../../../src/git/remote.ts';
import { systemClock } from '../../../src/lib/clock.ts';
import { openBranch } from '../../../src/loop/branch/open.ts';
import { aGoal } from '../../support/goals.js';
import { git, scratchFolder } from '../../support/scratch.js';
import { openWorkspace } from '../../support/workspace.js';

test('where a branch named `goal` was there, the goal takes a name that git allows', async () => {
  const origin = scratchFolder();
  git(origin, ['init', '-q', '-b', 'main']);
  git(origin, ['commit', '-q', '--allow-empty', '-m', 'Start']);
  git(origin, ['branch', 'goal']);
  const head = git(origin, ['rev-parse', 'main']);
  const { repository } = await openWorkspace({ isolate: false });
  const events = [];
  const state = { goal: aGoal(), apply: (event) => events.push(event) };
  await openBranch({ state, repository, remote: new Remote(repository, origin, {}, systemClock) }, head);
  expect(events).toEqual([{ type: 'branch_opened', name: 'goal-1-fix-the-cart', head }]);
});
