import { withoutTerminalCodes } from '../../src/lib/text/terminal-codes.ts';

test.each([
  '\u001b[1;31mred\u001b[0m',
  '\u001b[38:2::255:0:0mred\u001b(B\u001b[m',
  '\u001b[?25l\u001b[2K\u001b[1Gred',
  '\u001b]8;;https://example.com\u0007red\u001b]8;;\u001b\\',
])('%j is plain text', (text) => {
  expect(withoutTerminalCodes(text)).toBe('red');
});

test('megabytes of unfinished codes are read to the end', () => {
  const unfinished = '\u001b]'.repeat(2_000_000);
  expect(withoutTerminalCodes(`${unfinished}\u001b[0mend`) === `${unfinished}end`).toBe(true);
});
