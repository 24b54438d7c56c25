import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../../src/lib/programs.ts';
import { scratchFolder } from '../support/scratch.js';
import { until } from '../support/until.js';

/** The child keeps the output open, so a run ends only when the child has ended too. */
const WITH_CHILD = ['sh', '-c', 'sleep 600 & touch started; wait'];

test('a program gets its input, and gives its exit code and both outputs', async () => {
  const { stdout, ...rest } = await runProgram(['sh', '-c', 'cat; echo bad >&2; exit 3'], { input: 'text' });
  expect([String(stdout), rest]).toEqual(['text', { exitCode: 3, complaint: 'bad', isTooLarge: false }]);
});

test.each([
  ['ENOENT', ['no-such-program']],
  ['null bytes', ['echo', '\0']],
])('a program that cannot start has no exit code, and says why: %s', async (why, argv) => {
  const { exitCode, complaint } = await runProgram(argv);
  expect([exitCode, complaint]).toEqual([undefined, expect.stringContaining(why)]);
});

test('a signal stops a program and what it has started', async () => {
  const cwd = scratchFolder();
  const cancellation = new AbortController();
  const running = runProgram(WITH_CHILD, { cwd, signal: cancellation.signal });
  await until(() => existsSync(join(cwd, 'started')));
  cancellation.abort();
  expect((await running).exitCode).toBeUndefined();
});

test('a program is stopped when its time is up, or when it prints too much', async () => {
  expect((await runProgram(WITH_CHILD, { cwd: scratchFolder(), timeoutMs: 50 })).exitCode).toBeUndefined();
  expect(await runProgram(['yes'], { largest: 1000 })).toMatchObject({ exitCode: undefined, isTooLarge: true });
});
