import { makeAcceptedCommit } from '../../../src/loop/branch/accepted.ts';
import { isTestFile } from '../../../src/proof/file-kinds.ts';
import { openWorkspace } from '../../support/workspace.js';

let repository;
let commit;
let fork;
const lines = (changed = {}) => Array.from({ length: 9 }, (_, index) => `${changed[index] ?? index}\n`).join('');
beforeAll(async () => {
  ({ repository, commit } = await openWorkspace({ isolate: false }));
  fork = commit({ 'src/a.js': lines(), 'test/a.test.js': lines() });
});

const remote = { obtain: (id) => repository.resolve(`${id}^{commit}`) };
const round = (id) => ({ kind: 'round', commit: id });
const push = (parent, id) => ({ kind: 'push', parent, commit: id });
const accept = (accepted, more) =>
  makeAcceptedCommit(
    { repository, remote },
    { accepted, fork, ...more },
    { takesPush: isTestFile, takesBase: () => true },
  );
const filesOf = async (id) => Object.fromEntries(await repository.readAll(id, await repository.files(id)));

test('with nothing accepted it is the fork point, and else the latest round, or a push on top of that', async () => {
  const first = commit({ 'b.txt': 'b' }, fork);
  const pushed = commit({ 'c.txt': 'c' }, first);
  expect([await accept([]), await accept([round(first)]), await accept([round(first), push(first, pushed)])]).toEqual([
    fork,
    first,
    pushed,
  ]);
});

test.each([
  ['adds a commit', (unproven) => unproven],
  ['squashes the branch', () => fork],
])('a push that %s brings in its own change, and not the unproven work beneath it', async (_, parentFor) => {
  const weakened = { 'test/a.test.js': lines({ 0: 'weak' }), 'src/new.js': 'new' };
  const unproven = commit(weakened, fork);
  const pushed = commit({ ...weakened, 'test/a.test.js': lines({ 0: 'weak', 8: 'theirs' }) }, parentFor(unproven));
  const accepted = await accept([push(unproven, pushed)]);
  expect(await filesOf(accepted)).toEqual({ 'src/a.js': lines(), 'test/a.test.js': lines({ 8: 'theirs' }) });
  expect(await accept([push(unproven, pushed)])).toBe(accepted);
});

test("where a push changes the worker's own lines, its tests are accepted and its source is not", async () => {
  const unproven = commit({ 'src/a.js': lines({ 4: 'worker' }), 'test/b.test.js': 'worker\n' }, fork);
  const pushed = commit({ 'src/a.js': lines({ 4: 'theirs' }), 'test/b.test.js': 'worker\ntheirs\n' }, unproven);
  expect(await filesOf(await accept([push(unproven, pushed)]))).toEqual({
    'src/a.js': lines(),
    'test/a.test.js': lines(),
    'test/b.test.js': 'worker\ntheirs\n',
  });
});

test('a newer base is merged in, and a commit that the server has lost counts as unproven', async () => {
  const first = commit({ 'b.txt': 'b' }, fork);
  const newer = commit({ 'c.txt': 'c' }, fork);
  const accepted = await accept([round(first), round('f'.repeat(40))], { fork: newer });
  expect(await repository.files(accepted)).toEqual(['b.txt', 'c.txt', 'src/a.js', 'test/a.test.js']);
});
