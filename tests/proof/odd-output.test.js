import { excerptOf } from '../../src/ecosystems/failure-excerpt.ts';
import { readTests } from '../../src/ecosystems/read-tests.ts';
import { logText } from '../../src/lib/markdown/escape.ts';
import { missingProgram } from '../../src/proof/checks/run.ts';

// A pattern that backtracks on any of these blocks the process for hours, deaf to its budget and to pause.
test.each([
  ['blank lines', '\n'.repeat(1_000_000)],
  ['lines of spaces', ' \t\n'.repeat(300_000)],
  ['one line of spaces', ' '.repeat(1_000_000)],
  ['one line of paths', 'node_modules/a'.repeat(100_000)],
  ['one number', '7'.repeat(1_000_000)],
  ['rows of numbers', `${'10 200 3000 '.repeat(80)}\n`.repeat(100)],
  ['rows of hashes', `1 ${'a1 b2 '.repeat(100)}\n`.repeat(100)],
])('a summary is found after %s', (_, noise) => {
  const output = `start\n${noise}\n2 failed, 5 passed in 0.12s\n`;
  expect(readTests(output)).toMatchObject({ failed: 2, passed: 5 });
  expect(excerptOf(output)).toContain('2 failed, 5 passed');
  expect(logText(output)).toContain('2 failed, 5 passed');
});

test('a subcommand that Cargo lacks is a missing program', () => {
  const excerpt =
    'error: no such command: `hack`\n\nhelp: find a package to install `hack` with `cargo search cargo-hack`';
  expect(missingProgram({ outcome: 'failed', excerpt })).toBe('cargo-hack');
});

test("Maven's downloads are left out of a failure", () => {
  const download = 'Downloading from central: https://example.com/a.jar\nProgress (1): 1.6/1.7 MB\n[INFO] \n';
  expect(excerptOf(`${download.repeat(100)}[ERROR] No\n`)).toBe('[ERROR] No');
});

test('a failure that starts a second run of node:test is read, and no failure is read twice', () => {
  const run = (name) =>
    `✖ ${name} (1.5ms)\nℹ tests 1\nℹ pass 0\nℹ fail 1\n\n✖ failing tests:\n\ntest at a.js:5:1\n✖ ${name} (1.5ms)\n  Error\n`;
  expect(readTests(run('first') + run('second')).cases).toEqual([
    { name: 'first', status: 'failed' },
    { name: 'second', status: 'failed' },
  ]);
});

test.each([
  ['Vitest', ''],
  ['Jest', '    '],
])("Testing Library's errors are shown without the page, as %s indents them", (_, indent) => {
  const rows = '  <a\n    href="/p"\n  >\n    Mug\n  </a>\n'.repeat(200);
  const roles = `Here are the accessible roles:\n\n  link:\n\n${'  Name "Mug":\n  <a />\n\n'.repeat(200)}`;
  const page = `Ignored nodes: comments, script, style\n<body>\n${rows}`;
  const output = `Unable to find role "button"\n\n${roles}${page}</body>\n ❯ a.test.js:4:33\nexpected 1 to be 2\n\n${page}...\n\n- Expected\n`;
  expect(excerptOf(output.replace(/^(?=.)/gm, indent)).split(/\s*\n\s*/)).toEqual([
    'Unable to find role "button"',
    '❯ a.test.js:4:33',
    'expected 1 to be 2',
    '- Expected',
  ]);
});
