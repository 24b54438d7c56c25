import * as fc from 'fast-check';
import { branchName } from '../../src/lib/text/branch-name.ts';
import { forAll } from '../support/property.js';
import { git } from '../support/scratch.js';

test.each([
  ['Réparer l’été', 'goal/7-reparer-lete'],
  ['!!!', 'goal/7-goal'],
  ['Make the very long title of this issue fit into a branch', 'goal/7-make-the-very-long-title-of-this-issue'],
])('%j gives %j', (title, name) => {
  expect(branchName('goal/', '7', title)).toBe(name);
});

test('git accepts the name for any title', () =>
  forAll(
    [
      fc.string({
        unit: fc.oneof(
          fc.constantFrom('..', '.lock', '@{', '/', '\\', ' '),
          fc.string({ unit: 'binary', maxLength: 3 }),
        ),
      }),
    ],
    (title) => {
      const name = branchName('goal/', '7', title);
      expect(git('/', ['check-ref-format', '--branch', name])).toBe(name);
    },
    60,
  ));
