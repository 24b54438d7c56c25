import { extendEarlierPatches, findSettledPaths } from '../../../src/loop/branch/left-out.ts';
import { openWorkspace } from '../../support/workspace.js';

let workspace;
let repository;
let base;
let version;
beforeAll(async () => {
  const opened = await openWorkspace();
  ({ workspace, repository } = opened);
  const text = (changed) => Array.from({ length: 30 }, (_, line) => `${changed[line] ?? line}\n`).join('');
  base = opened.commit({ 'ci.yml': text({}) });
  version = (changed) => opened.commit({ 'ci.yml': text(changed) }, base);
});
afterAll(() => workspace.close());

const entry = async (changed) => ({ path: 'ci.yml', diff: `${await repository.diff(base, version(changed))}\n` });

test.each([
  ['applies it', { 5: 'worker' }, ['ci.yml']],
  ['applies it beside a change of its own', { 5: 'worker', 20: 'bump' }, ['ci.yml']],
  ['changes another line of the file', { 20: 'bump' }, []],
])('a patch after a push that %s', async (_, changed, settled) => {
  expect(await findSettledPaths(repository, [await entry({ 5: 'worker' })], base, version(changed))).toEqual(settled);
});

test.each([
  ['adds to it', { 20: 'second' }, ['+first', '+second']],
  ['revises it', { 5: 'second' }, ['+second']],
  ['repeats it', { 5: 'first' }, ['+first']],
])('a patch after a later one that %s', async (_, changed, lines) => {
  const [{ diff }] = await extendEarlierPatches(
    repository,
    base,
    [await entry({ 5: 'first' })],
    [await entry(changed)],
  );
  expect(diff.match(/^\+\w+/gm)).toEqual(lines);
});
