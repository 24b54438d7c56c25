import { visibleComment, visibleImages, visibleText } from '../../src/lib/text/markdown.ts';

const TAGS = Array.from('HIDDEN', (letter) => String.fromCodePoint(0xe0000 + letter.codePointAt(0))).join('');

test.each([
  'Shown <!-- HIDDEN -->',
  'Shown\n\n<!-- HIDDEN\n\nand never closed',
  'Shown ![HIDDEN](x.png)',
  'Shown <img src="x.png" alt="a > HIDDEN">',
  'Shown [link](https://example.com "HIDDEN")',
  'Shown\n\n[//]: # (HIDDEN)',
  'Shown\n\n```js HIDDEN\ncode\n```',
  'Shown <?HIDDEN ?>',
  'Shown\n\n> quoted <!-- HIDDEN -->',
  'Shown\n\n[^unused]: a HIDDEN footnote with several words',
  'Shown\n\n| a |\n| - |\n| b | HIDDEN |',
  `Shown${TAGS}`,
])('what rendering hides is dropped from %j', (text) => {
  expect(visibleText(text)).toContain('Shown');
  expect(visibleText(text)).not.toMatch(/HIDDEN|[\u{e0000}-\u{e007f}]/u);
});

test.each([
  'Keep `<!-- this -->` in the template',
  '```html\n<!-- this -->\n```',
  'a < b and c > d',
  'می‌خواهم 👩‍💻',
  '| a | b |\n| - | - |\n| `c` | d \\| e |',
  'See[^1]\n\n[^1]: the note',
])('%j stays as it is', (text) => {
  expect(visibleText(text)).toBe(text);
});

test.each([
  '\n\nOn Fri, 25 Dec 2026, someone\n<n@example.com> wrote:\n> old',
  '\n-- \nA signature',
  '\n\n-----Original Message-----\nold',
  '\n\nSent from my phone',
  '\n\nSent from my phone\n\n> On Dec 25, 2026, at 9:00, someone wrote:\n> \n> old',
  '\n\nOn 12/25/26, someone wrote:\n\n> old\n\n> older\n\n-- \nA signature',
  '\n\nAm 25.12.2026 schrieb jemand:\n> alt\n\nSent from my phone',
  '\n\n在 2026年12月25日，某人 写道：\n> 旧',
])('the mail tail %j is dropped', (tail) => {
  expect(visibleComment(`pause${tail}`)).toBe('pause');
});

test.each([
  'Fix it.\n\nOn Slack, someone wrote:\n> It is slow.',
  'Fix it.\n\nOn Slack, someone wrote:\n> It is slow.\n\nBudget: 1 turn',
  'On Fri, 25 Dec 2026, someone wrote:\n> Which one?\n\nThe first.',
  'Strip this:\n\nSent from my phone\n\nBudget: 1 turn',
  'Fix it.\n```sql\n-- \nselect 1\n```\nBudget: 1 turn',
])('%j has no mail tail', (text) => {
  expect(visibleComment(text)).toBe(text);
});

test('colour codes pasted from a terminal are dropped whole', () => {
  expect(visibleComment('Fix \u001b[1;31mthe cart\u001b[0m')).toBe('Fix the cart');
});

const ID = '0a1b2c3d-0000-4000-8000-0123456789ab';
const UPLOAD = `https://github.com/user-attachments/assets/${ID}`;

test.each([
  [`![Image](${UPLOAD})`, UPLOAD],
  [`<IMG alt="src=x" SRC='${UPLOAD}' src="y">`, UPLOAD],
  [`<p align=center><img src=${UPLOAD} width=50%></p>`, UPLOAD],
  [`[![HIDDEN](${UPLOAD})](https://example.com "title")`, UPLOAD],
  [`| a |\n| - |\n| ![][Shot] | ![](x) |\n\n[shot]: ${UPLOAD}\n[shot]: y`, UPLOAD],
  ...[`https://github.com/a/b/assets/12/${ID}`, `https://user-images.githubusercontent.com/12/34-${ID}.png`].map(
    (url) => [`![](${url})`, url],
  ),
])('the upload in %j gets a label', (text, url) => {
  expect(visibleText(text)).toContain('[image 0a1b2c3d]');
  expect(visibleText(text)).not.toContain('HIDDEN');
  expect(visibleImages(text, false).map((image) => image.url)).toEqual([url]);
});
