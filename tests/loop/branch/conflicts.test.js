import { findUnresolved, mergeChange } from '../../../src/loop/branch/conflicts.ts';
import { openWorkspace } from '../../support/workspace.js';

const binary = (text) => `${text}\0`;
const LONG = 'A line that makes the file easy to follow.\n'.repeat(20);

test.each([
  ['a binary file', { f: binary('old') }, { f: binary('ours') }, { f: binary('theirs') }, binary('ours')],
  ['a new binary file', {}, { f: binary('ours') }, { f: binary('theirs') }, binary('ours')],
  ['a link', { f: { link: 'old' } }, { f: { link: 'ours' } }, { f: { link: 'theirs' } }, 'ours'],
  ['a file that they deleted', { f: 'old' }, { f: 'ours' }, { f: null }, 'ours'],
  ['a file that the work deleted', { f: 'old' }, { f: null }, { f: 'theirs' }, 'The work deletes this file.'],
  [
    'a binary file that they moved',
    { e: binary(LONG) },
    { e: binary(`${LONG}ours`) },
    { e: null, f: binary(`${LONG}theirs`) },
    binary(`${LONG}ours`),
  ],
])("in %s, a person's version stands until the worker has dealt with its own", async (_, old, ours, theirs, kept) => {
  const { repository, commit } = await openWorkspace({ isolate: false });
  const base = commit({ other: 'x', ...old });
  const pushed = commit(theirs, base);
  const { tree, conflicts } = await mergeChange(repository, base, commit(ours, base), pushed);
  expect((await repository.changes(pushed, tree)).map(({ path }) => path)).toEqual(['f.unmerged']);
  expect(await repository.git(['cat-file', 'blob', `${tree}:f.unmerged`])).toBe(kept);
  expect([
    await findUnresolved(repository, tree, conflicts),
    await findUnresolved(repository, pushed, conflicts),
  ]).toEqual([['f'], []]);
});

test('a file that made way for a folder is a conflict for as long as it lies aside', async () => {
  const { repository, commit } = await openWorkspace({ isolate: false });
  const base = commit({ other: 'x' });
  const { tree, conflicts } = await mergeChange(
    repository,
    base,
    commit({ 'f/g': 'ours' }, base),
    commit({ f: 'theirs' }, base),
  );
  const [aside] = await findUnresolved(repository, tree, conflicts);
  expect(await repository.read(tree, aside)).toBe('theirs');
});
