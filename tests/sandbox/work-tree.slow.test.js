import { openWorkspace } from '../support/workspace.js';

let place;
beforeAll(async () => {
  place = await openWorkspace();
});

async function open(files = {}) {
  const commit = place.commit({ 'a.txt': 'a', ...files });
  const checkout = await place.workspace.openCheckout(commit, 'goal/1');
  const run = async (command) =>
    expect(await checkout.run(command, { seconds: 100, strict: true })).toMatchObject({ exitCode: 0 });
  const take = async () => {
    const { tree, leftOut, generated } = await checkout.workTree.snapshot(
      (await checkout.historySince(commit, [])).staged,
    );
    const changed = (await place.repository.changes(commit, tree)).map(({ path }) => path);
    return { tree, changed, generated, leftOut: Object.fromEntries(leftOut.map(({ path, why }) => [path, why])) };
  };
  return { checkout, workTree: checkout.workTree, run, take };
}

test('only the generated file of a folder is left out, even by `git add -A`', async () => {
  const { workTree, run, take } = await open();
  await run('mkdir docs node_modules; date > docs/last-run.txt; touch node_modules/x');
  expect(await workTree.ignoreGenerated()).toEqual(['docs/last-run.txt']);
  await run('echo again > docs/last-run.txt; echo guide > docs/guide.md; git add -A; git commit -qm x');
  expect(await take()).toMatchObject({ changed: ['docs/guide.md'], generated: ['docs/last-run.txt'] });
});

test('a generated or ignored file is kept when the worker means it, and named when it is not', async () => {
  const { checkout, workTree, run, take } = await open({ '.gitignore': '*.log\n' });
  await run('touch forced written unignored other');
  await workTree.ignoreGenerated();
  await run("touch forced.log; git add -f forced forced.log; echo '!unignored' >> .gitignore");
  for (const path of [`${checkout.inside.checkout}/written`, 'written.log', '/tmp/elsewhere'])
    await checkout.writeFile(path, 'x');
  expect(await take()).toEqual({
    tree: expect.any(String),
    changed: ['.gitignore', 'forced', 'forced.log', 'unignored', 'written'],
    generated: ['other'],
    leftOut: { 'written.log': expect.stringContaining('git ignores it') },
  });
});

test('a file that the checks no longer generate is an ordinary one', async () => {
  const { workTree, run, take } = await open();
  await run('touch report');
  await workTree.ignoreGenerated();
  await run('rm report');
  await workTree.ignoreGenerated(true);
  await run('touch report');
  expect((await take()).changed).toEqual(['report']);
});

test('a file that was too large is taken once it has shrunk', async () => {
  const { workTree, run, take } = await open();
  await run('truncate -s 51M data.bin');
  const { tree, leftOut } = await take();
  expect([leftOut, await workTree.discardGenerated(tree)]).toEqual([{ 'data.bin': 'it is over 50 MB' }, []]);
  await run('truncate -s 1K data.bin');
  expect(await take()).toMatchObject({ changed: ['data.bin'], leftOut: {} });
});

test.each([
  [
    "echo '*.u working-tree-encoding=UTF-16' > .git-x; mv .git-x .gitattributes; printf odd > x.u",
    ['.gitattributes'],
    'x.u',
    /git cannot add it.*BOM/,
  ],
  ['mkdir .GIT; touch .GIT/x', [], '.GIT/x', /does not allow its name/],
  ['ln -s a.txt .gitmodules', [], '.gitmodules', /git (?:cannot add|does not allow)/],
  ['mkfifo .gitignore', [], '.gitignore', /named pipe/],
  ['mkdir sub; mkfifo sub/.gitattributes; touch sub/x', ['sub/x'], 'sub/.gitattributes', /named pipe/],
  ['rm .git/HEAD; mkfifo .git/HEAD', [], '.git/HEAD', /named pipe/],
  ['rm b.txt; mkfifo b.txt', [], 'b.txt', /not a readable file/],
  ['mkdir out; for n in $(seq 12); do truncate -s 45M out/$n.bin; done', [], 'out/7.bin', /come to over 200 MB/],
  ['mkdir out; truncate -s 1M $(seq -f out/%g 540)', [], 'out/7', /come to over 200 MB/],
])('after `%s`, the rest is saved and the cause is named', async (command, others, path, why) => {
  const { run, take } = await open({ 'b.txt': 'b' });
  await run(`echo more >> a.txt; echo new > z.txt; ${command}`);
  const { changed, leftOut } = await take();
  expect([changed, leftOut[path]]).toEqual([
    [...others, 'a.txt', 'z.txt'].toSorted((a, b) => (a < b ? -1 : 1)),
    expect.stringMatching(why),
  ]);
});

test('what a command closed is opened, and saved', async () => {
  const { run, take } = await open({ 'src/b.txt': 'b' });
  await run('echo more | tee -a a.txt src/b.txt src/c.txt; chmod 0 a.txt src .');
  expect(await take()).toMatchObject({ changed: ['a.txt', 'src/b.txt', 'src/c.txt'], leftOut: {} });
});

test('a snapshot beside a running command tracks nothing, and can be abandoned while git waits', async () => {
  const { workTree, run, take } = await open();
  await run('touch scratch.log');
  await workTree.liveSnapshot(new AbortController().signal);
  await run('mkfifo .gitignore');
  await expect(workTree.liveSnapshot(AbortSignal.timeout(300))).rejects.toThrow(/timeout/);
  await run("rm .gitignore; echo '*.log' > .gitignore");
  expect((await take()).changed).toEqual(['.gitignore']);
});
