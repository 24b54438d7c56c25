import { describeLeftOut, mergeLeftOut } from '../../../src/goal/state/left-out.ts';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { collectWork } from '../../../src/loop/branch/collect.ts';
import { extendEarlierPatches, findSettledPaths } from '../../../src/loop/branch/left-out.ts';
import { aGoal, workAt } from '../../support/goals.js';
import { openWorkspace } from '../../support/workspace.js';

let workspace;
let repository;
let base;
let version;
let commit;
beforeAll(async () => {
  const opened = await openWorkspace();
  ({ workspace, repository, commit } = opened);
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

test('a protected file that the patch has no room for is told apart, and so is a list that stops short', async () => {
  const tree = await repository.treeOf(commit({ 'a.yml': 'a\n', 'b.yml': 'b\n'.repeat(20_000) }, base));
  const work = workAt(base);
  const goal = aGoal({ work: { ...work, plan: { ...work.plan, protect: ['*.yml'] } } });
  const { leftOut } = await collectWork(
    { repository, state: { goal }, secrets: new Secrets([]) },
    { tree, leftOut: [] },
  );
  expect(describeLeftOut(leftOut)).toEqual([
    '`a.yml` was left out of the commit: it is protected.',
    expect.stringMatching(/^`b.yml` .*patch takes at most 20 files of 50 KB each/),
  ]);
  const many = Array.from({ length: 300 }, (_, index) => ({ path: `${index}.bin`, why: 'it is large' }));
  expect(describeLeftOut(mergeLeftOut([], many)).at(-1)).toContain('There may be more');
});

test('the patch of a protected file in another encoding keeps its bytes, and no secret', async () => {
  const secret = 'made-up-secret-value';
  const tree = await repository.treeOf(commit({ 'ci.yml': Buffer.from(`café ${secret}\n`, 'latin1') }, base));
  const work = workAt(base);
  const goal = aGoal({ work: { ...work, plan: { ...work.plan, protect: ['*.yml'] } } });
  const run = { repository, state: { goal }, secrets: new Secrets([secret]) };
  const { leftOut } = await collectWork(run, { tree, leftOut: [] });
  const applied = await repository.applyPatch(base, await repository.writeBlob(leftOut[0].diff));
  expect((await repository.blobAt(applied, 'ci.yml')).toString('latin1')).toBe('café ***\n');
});
