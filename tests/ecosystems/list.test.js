import { readdirSync } from 'node:fs';
import { ECOSYSTEMS } from '../../src/ecosystems/index.ts';

test('every folder is in the list, once and under its own name', () => {
  const folders = readdirSync('src/ecosystems', { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && entry.name !== 'mutants',
  );
  expect(ECOSYSTEMS.map(({ name }) => name).sort()).toEqual(folders.map(({ name }) => name).sort());
});

test('no pattern remembers its last match', () => {
  const rules = ECOSYSTEMS.flatMap((ecosystem) => Object.values(ecosystem).flatMap(Object.values));
  expect(rules.filter((rule) => rule instanceof RegExp && (rule.global || rule.sticky))).toEqual([]);
});
