import { failingPart } from '../../src/host/github/references/ci-log.ts';
import { ciLog } from '../support/ci-log.js';

const inChunks = (text, size) => {
  const bytes = Buffer.from(text);
  return ReadableStream.from(
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    ),
  );
};

test.each([997, 65_536, 1e7])('only the failing step is kept, in chunks of %d bytes', async (size) => {
  expect(await failingPart(inChunks(ciLog('npm run e2e', '合計 is wrong'), size))).toBe(
    '$ npm run e2e\n合計 is wrong\nerror: Process completed with exit code 1.',
  );
});

test('an action that fails by an error line alone is found', async () => {
  expect(await failingPart(inChunks(ciLog('some/action@v1', 'Checking', '##[error]No licence'), 4096))).toBe(
    '$ some/action@v1\nChecking\nerror: No licence',
  );
});

test('a huge step keeps its first failure and its end', async () => {
  const part = await failingPart(inChunks(ciLog('make', `FAIL first\n${'noise\n'.repeat(200_000)}the end`), 65_536));
  expect(part).toMatch(/^\$ make\nFAIL first[\s\S]*the end\nerror/);
  expect(part.length).toBeLessThan(4100);
});
