import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { watchReads } from '../../src/proof/setup/inputs.ts';
import { RestorePoint } from '../../src/sandbox/restore-point.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { openWorkspace } from '../support/workspace.js';

const files = { 'src/a.js': 'a', 'src/b.js': 'b', 'lib/c.js': 'c', '.gitignore': 'deps\n' };
let place;
beforeAll(async () => {
  place = await openWorkspace();
});

async function after(command) {
  const commit = place.commit(files);
  const checkout = await place.workspace.openCheckout(commit, 'topic');
  const sh = async (text) => (await checkout.run(text, { seconds: 60, strict: true })).output;
  await sh('mkdir deps; echo 1 > deps/x; git config shop.name kept');
  const point = new RestorePoint(checkout, { restorable: true });
  await sh(command);
  const isRestored = await point.restore(new Set(Object.keys(files)));
  await checkout.workTree.resetTo(commit);
  return { isRestored, sh };
}

test.each([
  'mkdir -p out/deep ~/.cache/new; touch out/deep/f deps/y $TMPDIR/f; chmod 500 out/deep',
  'cp -p src/a.js $TMPDIR/a; printf z > src/a.js; touch -r $TMPDIR/a src/a.js',
  'rm -r src',
])('a checkout is put back after `%s`', async (command) => {
  const { isRestored, sh } = await after(command);
  expect([isRestored, await sh('cat src/*; ls -d * deps/* ~/.cache/new $TMPDIR/[af] 2>/dev/null | xargs')]).toEqual([
    true,
    'abdeps deps/x lib src\n',
  ]);
});

test.each([
  'cp -p deps/x $TMPDIR/x; echo 2 > deps/x; touch -r $TMPDIR/x deps/x',
  'rm deps/x',
  'mv deps d; ln -s d deps',
])('only a fresh checkout can undo `%s`', async (command) => expect((await after(command)).isRestored).toBe(false));

test("git's settings go back to what they were", async () => {
  const { sh } = await after('git config shop.name changed');
  expect(await sh('git config shop.name')).toBe('kept\n');
});

test('a link that a command leaves is removed, and not followed', async () => {
  const outside = scratchFolder();
  writeFiles(outside, { kept: 'x' });
  expect((await after(`ln -s ${outside} link`)).isRestored).toBe(true);
  expect(existsSync(join(outside, 'kept'))).toBe(true);
});

test('a file that was read, and a folder that was listed, are never missed', async () => {
  const checkout = await place.workspace.openCheckout(place.commit(files), 'topic');
  const reads = await watchReads(checkout, ['src/a.js', 'src/b.js', 'src', 'lib']);
  await checkout.run('cat src/a.js; ls lib', { seconds: 60 });
  expect([...reads()]).toEqual(['src/a.js', 'lib']);
});
