import { findReplacedCommit } from '../../../src/loop/branch/recreated.ts';
import { git } from '../../support/scratch.js';
import { openWorkspace } from '../../support/workspace.js';

test("only a branch that was made afresh gets the work again, and nobody else's commits come with it", async () => {
  const { repository, commit } = await openWorkspace({ isolate: false });
  const commitBy = async (name, files, parent, trailer = '') => {
    const who = `${name} <a@example.com> 1 +0000`;
    const tree = await repository.treeOf(commit(files, parent));
    const text = `tree ${tree}\nparent ${parent}\nauthor ${who}\ncommitter ${who}\n\nChange\n\n${trailer}\n`;
    return git(repository.folder, ['hash-object', '-w', '-t', 'commit', '--stdin'], text);
  };
  const fork = commit({ version: '1', app: 'old' });
  const adopted = await commitBy('updater[bot]', { version: '2' }, fork);
  const fix = await commitBy('Goalkeeper', { app: 'new' }, adopted, 'Goal: 2, turn 1');
  const head = await commitBy('updater[bot]', { version: '3' }, fix);
  const carried = async (tip, objective) => {
    const goal = { adopted, objective, forkPoint: fork, work: { kind: 'opened', head } };
    const replaced = await findReplacedCommit({ state: { goal }, repository, remote: { obtain: (id) => id } }, tip);
    return replaced && (await repository.changes(replaced, head)).map(({ path }) => path);
  };

  const byPerson = await commitBy('Ada', { version: '4' }, fork);
  expect(await carried(await commitBy('updater[bot]', { version: '4' }, fork))).toEqual(['app']);
  expect(await carried(byPerson, 'Fix CI')).toEqual(['app']);
  expect(await carried(byPerson)).toBeUndefined();
  expect(await carried(adopted, 'Fix CI')).toBeUndefined();
  const squashed = await commitBy('Ada', { version: '3', app: 'new' }, fork);
  expect(await carried(squashed, 'Fix CI')).toBeUndefined();
  const rebased = await commitBy('github-actions[bot]', { app: 'new' }, byPerson, 'Goal: 2, turn 1');
  expect([await carried(rebased), await carried(rebased, 'Fix CI')]).toEqual([undefined, undefined]);
});
