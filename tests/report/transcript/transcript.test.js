import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { Transcript } from '../../../src/report/transcript/transcript.ts';
import { aGoal } from '../../support/goals.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

function open(folder = scratchFolder()) {
  const seen = { warnings: [] };
  const transcript = new Transcript({
    folder,
    secrets: new Secrets([]),
    onOpen: (path) => (seen.path = path),
    warn: (text) => seen.warnings.push(text),
  });
  transcript.record({ type: 'goal', goal: aGoal() });
  return { transcript, seen };
}

test('each call is on disk once it has its result, and 200 long turns stay a page that a browser can open', async () => {
  const { transcript, seen } = open();
  for (let turn = 1; turn <= 200; turn++) {
    transcript.record({ type: 'step', text: `Turn ${turn}`, opens: true });
    for (let call = 0; call < 10; call++) {
      const before = statSync(seen.path).size;
      transcript.record({
        type: 'agent',
        by: 'worker',
        event: { type: 'call', name: 'bash', arguments: '{"command":"ls"}' },
      });
      transcript.record({
        type: 'agent',
        by: 'worker',
        event: { type: 'result', text: `${'x'.repeat(24_000)} end of ${turn}` },
      });
      expect(statSync(seen.path).size).toBeGreaterThan(before);
    }
  }
  const page = readFileSync(await transcript.close(), 'utf8');
  expect(page.length).toBeLessThan(15 * 2 ** 20);
  expect([page.match(/<li><a href="#part-/g).length, page.includes('end of 200')]).toEqual([201, true]);
});

test('a page that cannot be written costs one warning', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { taken: 'x' });
  const { transcript, seen } = open(join(folder, 'taken/below'));
  transcript.record({ type: 'step', text: 'Turn 1' });
  expect([await transcript.close(), seen.warnings]).toEqual([
    undefined,
    [expect.stringContaining('could not be written')],
  ]);
});
