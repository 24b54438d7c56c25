import { delimiter } from 'node:path';
import { runCommand } from '../../src/sandbox/shell.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const run = (script, env = process.env) =>
  runCommand({ argv: ['bash', '-c', script], cwd: scratchFolder(), env, isIsolated: false }, { seconds: 100 });

test('output is whole though a busy machine passes it on late', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { cat: '#!/bin/sh\nsleep 1; exec /bin/cat' });
  const env = { ...process.env, PATH: [folder, process.env.PATH].join(delimiter) };
  expect(await run('echo 3 passed', env)).toMatchObject({ exitCode: 0, output: '3 passed\n' });
});

test('a command can be ended by SIGTERM, which the helpers beside it ignore', async () => {
  expect(await run('echo before; kill -TERM $$; echo after')).toMatchObject({
    exitCode: undefined,
    output: 'before\n',
  });
});
