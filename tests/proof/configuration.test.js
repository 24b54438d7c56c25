import { configurationGate } from '../../src/proof/gates/configuration/index.ts';

test('a move to another runner is told which path to allow', async () => {
  const check = { command: 'npm test', outcome: 'not_run', exitCode: 127, excerpt: 'sh: 1: mocha: not found' };
  const restore = { configuration: [{ path: 'package.json' }], tests: [], granted: [], approved: [] };
  const finding = await configurationGate.run({
    once: async (key, find) => (key === 'originals' ? { restore, checks: [check], testing: [] } : find()),
    cleanRoom: async () => ({ checks: [] }),
    runWith: async () => ({ checks: [check] }),
  });
  expect(finding).toMatchObject({
    outcome: 'held',
    note: expect.stringContaining('add `package.json` to `May change:`'),
  });
});
