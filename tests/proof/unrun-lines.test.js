import { describeUnrunLines } from '../../src/proof/gates/witness/unrun-lines.ts';

test('of a change to very many files, the report says how many were measured', async () => {
  const source = Array.from({ length: 201 }, (_, index) => ({ path: `${index}.js`, after: { mode: '100644' } }));
  // The suite is too slow to be run, and the files are empty.
  const originals = { restore: { source }, testing: [], added: [{ seconds: 100 }] };
  const repository = Object.fromEntries(['git', 'read', 'blobAt', 'writeBlob'].map((name) => [name, async () => '']));
  const once = (key, make) => (key === 'originals' ? originals : make());
  const candidate = { once, repository, baseline: {}, options: { mutationSeconds: 1 }, buildsBefore: () => [] };
  expect(await describeUnrunLines(candidate)).toEqual([
    expect.stringContaining('only for the first 200 changed files'),
  ]);
});
