import { Remote } from '../../../src/git/remote.ts';
import { GoalState } from '../../../src/goal/store/goal-state.ts';
import { GoalStore } from '../../../src/goal/store/goal-store.ts';
import { Lease } from '../../../src/goal/store/lease.ts';
import { systemClock as clock } from '../../../src/lib/clock.ts';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { pushAndSync } from '../../../src/loop/branch/push.ts';
import { savePatch } from '../../../src/loop/branch/work.ts';
import { forkPatch } from '../../../src/report/markdown/left-out.ts';
import { site } from '../../support/goal-reports.js';
import { aGoal, workAt } from '../../support/goals.js';
import { git, scratchFolder, writeFiles } from '../../support/scratch.js';
import { openWorkspace } from '../../support/workspace.js';

/** GitHub's refusal of a large file, at a size that a test can afford. */
const SIZE_LIMIT = `#!/bin/sh
[ "$(git cat-file -s "$3:fork.patch" 2>/dev/null || echo 0)" -lt 200000 ] && exit 0
echo "error: File fork.patch exceeds GitHub's file size limit. GH001: Large files detected." >&2; exit 1`;

/** The goal that the server has after a turn on a fork's pull request has written `files`. */
async function storedAfter(files) {
  const { repository, commit } = await openWorkspace({ isolate: false });
  const origin = scratchFolder();
  git(origin, ['init', '-q', '--bare']);
  writeFiles(origin, { 'hooks/update': SIZE_LIMIT });
  const remote = new Remote(repository, origin, {}, clock, 1);
  const store = new GoalStore(repository, remote, 'refs/goals/', { known: new Secrets([]), withheld: new Secrets([]) });
  const head = commit({ 'a.txt': 'a\n' });
  const fork = { pull: 1, commit: head };
  const state = new GoalState(aGoal({ fork, work: workAt(head, { pushed: false }) }), clock);
  const lease = await Lease.take({ store, clock, holder: { run: '1', attempt: 1, holder: 'test' } }, state);
  const run = { state, lease, repository, remote };
  await savePatch(run, await repository.treeOf(commit(files, head)));
  const wording = { own: [], stated: 'Work' };
  await pushAndSync(run, { wording, commit: (...parts) => repository.commit(...parts), isFromTurn: true });
  await lease.save();
  return (await store.load('1')).goal;
}

test('a patch that the server refuses goes back to the worker, and the goal can still be saved', async () => {
  const { fork, feedback, work } = await storedAfter({ 'large.txt': 'a line\n'.repeat(50_000) });
  expect([fork.work, work.head]).toEqual([undefined, fork.commit]);
  expect(feedback).toEqual([expect.stringContaining('file size limit')]);
});

test.each([
  [10, 'Apply that patch'],
  [3000, 'only a view of the patch'],
])('a patch of %d lines of Japanese is posted with "%s"', async (lines, words) => {
  const goal = await storedAfter({ 'ja.txt': 'カートの合計が違う\n'.repeat(lines) });
  expect(goal.work.pushed).toBe(false);
  expect(forkPatch(goal, site)).toContain(words);
});

test('a patch of text in another encoding is only a view where it is posted', async () => {
  const goal = await storedAfter({ 'fr.txt': Buffer.from('café\n', 'latin1') });
  expect(forkPatch(goal, site)).toContain('only a view of the patch');
});
