import * as fc from 'fast-check';
import { isOurTitle, withOurPart } from '../../src/host/github/api/description.ts';
import { forAll } from '../support/property.js';

const written = (body, ours) => withOurPart(body, '1', 'Fix the cart', ours);
const shown = (body) =>
  body
    .replace(/<!--.*-->/g, '')
    .replaceAll('\r', '')
    .trim();
const first = written('', 'Working\n\nThe total counts quantities.\n\n- [ ] Tests');

test.each([
  ['above', (body) => `Mine\n\n${body}`, /^Mine\n+Proven/],
  ['below', (body) => `${body}\n\nMine`, /Tests\n+Mine$/],
  ['inside', (body) => body.replace('quantities.', '$&\nMine'), /quantities\.\nMine\n/],
  ['in place of a line', (body) => body.replace('The total counts quantities.', 'Mine'), /Mine\n\n- \[ \] Tests$/],
])("a person's line %s stays through every update, in a browser's CRLF too", (_, edit, result) => {
  const ours = 'Proven\n\nThe total counts quantities.\n\n- [ ] Tests';
  for (const body of [edit(first), edit(first).replaceAll('\n', '\r\n')]) {
    const updated = written(written(body, ours), ours);
    expect(shown(updated)).toMatch(result);
    expect(updated).not.toContain('Working');
  }
});

test('a line that a person deleted stays away, and a box that they ticked stays ticked', () => {
  const edited = first.replace('The total counts quantities.\n\n', '').replace('[ ]', '[x]');
  const ours = 'Proven\n\nThe total counts quantities.\n\n- [ ] Tests';
  expect(shown(written(written(edited, ours), ours))).toBe('Proven\n\n- [x] Tests');
});

test("a person's description is kept whole, above Goalkeeper's part", () => {
  expect(shown(written('My change\n- [x] Tests', 'Proven'))).toMatch(/^My change\n- \[x\] Tests\n+Proven$/);
});

test("the first release's description is replaced, and a person's lines in it and after it are kept", () => {
  const released = [
    '<!-- goalkeeper:pull:1 -->\n### ✅ Proven',
    'Closes #1. The evidence below is for abc and no other commit.',
    'Needed for the sale.',
    "**The worker's summary**\n\n> Fixed.",
    '<details><summary>The goal</summary>\n\n> Fix the cart\n\n</details>',
    '<sub>1 turn</sub>',
    'Thanks to all.',
  ];
  expect(shown(written(released.join('\n\n'), 'Working'))).toMatch(
    /^Working\n+Needed for the sale\.\n+Thanks to all\.$/,
  );
});

test('a title that a person edited is theirs', () => {
  expect([isOurTitle(first, 'Fix the cart'), isOurTitle(first, 'Fix the cart!')]).toEqual([true, false]);
});

test('whatever is written and edited in turn, no line of a person is lost and none of ours is left behind', () => {
  const ours = fc.shuffledSubarray(['a', 'b', 'c', 'd', 'e'], { minLength: 1 });
  return forAll(
    [fc.array(fc.tuple(fc.nat(), ours), { minLength: 1, maxLength: 5 })],
    (rounds) => {
      let body = written('', 'a');
      for (const [index, [place, lines]] of rounds.entries()) {
        const present = body.split('\n');
        body = written(
          present.toSpliced(place % (present.length + 1), 0, `mine ${index}`).join('\n'),
          lines.join('\n\n'),
        );
      }
      const lines = shown(body).split(/\n+/);
      expect(lines.filter((line) => line.startsWith('mine'))).toHaveLength(rounds.length);
      expect(lines.filter((line) => !line.startsWith('mine'))).toEqual(rounds.at(-1)[1]);
    },
    300,
  );
});
