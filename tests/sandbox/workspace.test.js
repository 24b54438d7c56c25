import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeAll } from '../../src/sandbox/workspace.ts';
import { readFiles, scratchFolder, writeFiles } from '../support/scratch.js';
import { openWorkspace } from '../support/workspace.js';

test('the run goes on while a checkout is being deleted, and waits for that only at its end', async () => {
  const { workspace, commit } = await openWorkspace({ isolate: false });
  const checkout = await workspace.openCheckout(commit({ 'a.txt': 'a' }), 'main');
  const programs = scratchFolder();
  const release = join(programs, 'release');
  const { PATH } = process.env;
  const heldRm = `#!/bin/sh\nuntil [ -e '${release}' ]; do sleep 0.05; done\nPATH='${PATH}' exec rm "$@"\n`;
  writeFileSync(join(programs, 'rm'), heldRm, { mode: 0o755 });
  process.env.PATH = `${programs}:${PATH}`;
  try {
    await workspace.closeCheckout(checkout);
    expect(existsSync(checkout.folders.checkout)).toBe(true);
  } finally {
    process.env.PATH = PATH;
    writeFileSync(release, '');
  }
  await workspace.close();
  expect(existsSync(checkout.folders.checkout)).toBe(false);
});

test('more paths than one command line holds are deleted, and no others', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'first/a': '', last: '', kept: '' });
  const gone = Array.from({ length: 3000 }, (_, index) => join(folder, `${'x/'.repeat(1200)}${index}`));
  await removeAll([join(folder, 'first'), ...gone, join(folder, 'last')]);
  expect(Object.keys(readFiles(folder))).toEqual(['kept']);
});
