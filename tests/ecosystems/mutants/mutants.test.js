import { Script } from 'node:vm';
import * as fc from 'fast-check';
import { mutantsOf } from '../../../src/ecosystems/mutants/index.ts';
import { forAll } from '../../support/property.js';

const allOf = (path, source) => mutantsOf(path, source, new Set(source.split('\n').map((_, index) => index + 1)));
const edits = (mutants) => mutants.map(({ from, to }) => `${from} → ${to}`.trim());

// Each language has the code around line 2, and rows of that line with its mutants.
const TABLES = {
  'a.js': [
    'function f(a, b) {\n@\n}',
    [
      ['if (a < 5) b.c = 2;', 'a < 5 → a >= 5', 'a < 5 → a <= 5', 'b.c = 2; →', '2 → 3'],
      ['return a + b;', 'a + b → undefined', 'a + b → a - b'],
      ["return 'free';", "'free' → 'freeX'"],
      ["throw new Error('no ' + 1);", "throw new Error('no ' + 1); →"],
      ['const c = a < b ? a : b;', 'a < b → a >= b'],
      ["'use strict'; console.log(a + 1); // a + 1"],
    ],
  ],
  'a.tsx': [
    'function f(a: number): number {\n@\n}',
    [
      ['return g(a);', 'g(a) → g(a) + 1'],
      ["type A = 1 | 'a'; let b: 2;"],
      ['const b = <p>{/* 1 */}{a - 1}</p>;', 'a - 1 → a + 1', '1 → 2'],
    ],
  ],
  'a.py': [
    'def f(a, b):\n    @\n    yield\n',
    [
      ['if a is not None: return 0', 'a is not None → a is None', '0 → 1'],
      ['if a: raise ValueError("no")', 'a → not a', 'raise ValueError("no") →'],
      ['return max(a, b)', 'max(a, b) → None', 'max → min'],
      ['"""Adds 1."""'],
      ['logger.info("a %s", a + 1)'],
    ],
  ],
  'a.go': [
    'package a; func f(a int) (int, error) {\n@\nreturn 0, nil\n}\n',
    [
      ['b := true', 'true → false'],
      ['for range a { b := 1 }', '1 → 2'],
      ['if a == 1 { return 0, errors.New("no") }', 'a == 1 → a != 1', 'errors.New("no") → nil', '1 → 2'],
      ['a += g(a)', 'a += g(a) → a -= g(a)', 'a += g(a) →'],
      ['b := make([]int, 0, 8); log.Print(a + 1)'],
    ],
  ],
  'a.rs': [
    'fn f(a: u32) -> Option<u32> {\n@\n}',
    [
      ['Some(a * 2)', 'Some(a * 2) → None', 'a * 2 → a + 2', '2 → 3'],
      ['if a { panic!("no"); }', 'a → !a', 'panic!("no"); →'],
      ['#[cfg(test)] fn g() -> u32 { 1 + 2 }'],
      ['let b = Vec::with_capacity(8); println!("{}", 1);'],
    ],
  ],
  'A.java': [
    'record A(int b) { int f(int a) {\n@\n} }',
    [
      ['return a / 2;', 'a / 2 → (a / 2) + 1', 'a / 2 → a * 2', '2 → 3'],
      ['String b = "a" + a;', '"a" → "aX"'],
      ['throw new E("no");', 'throw new E("no"); → return 0;'],
      ['LOGGER.info("a" + 1);'],
    ],
  ],
};

describe.each(Object.entries(TABLES))('%s', (path, [around, rows]) => {
  test.each(rows.map(([line, ...expected]) => [line, expected]))('%s', async (line, expected) => {
    expect(edits(await mutantsOf(path, around.replace('@', line), new Set([2])))).toEqual(expected);
  });

  test('a BOM, CRLF and other scripts change nothing else', async () => {
    const comment = `${path.endsWith('.py') ? '#' : '//'} 日本語 😀\n`;
    const dress = (text) => `\uFEFF${(comment + text).replaceAll('\n', '\r\n')}`;
    const source = around.replace('@', rows[0][0]);
    const [plain, dressed] = [await allOf(path, source), await allOf(path, dress(source))];
    expect(dressed.map((one) => [one.line, one.source()])).toEqual(
      plain.map((one) => [one.line + 1, dress(one.source())]),
    );
  });
});

test.each([
  ['another language', 'a.rb', 'a = 1'],
  ['declarations', 'a.d.ts', 'export const a = 1;'],
  ['a file that does not parse', 'a.js', 'const a = 1; }{'],
  ['a very large file', 'a.js', 'a = 1;\n'.repeat(80_000)],
])('there are no mutants of %s', async (_, path, source) => {
  expect(await allOf(path, source)).toEqual([]);
});

test('only tokens on changed lines are mutated', async () => {
  expect(edits(await mutantsOf('a.js', 'const a = [\n1,\n2,\n];', new Set([3])))).toEqual(['2 → 3']);
});

test('mutants parse, differ from each other and are few', () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', '0', '0xff', '1.5', "'é'", '!a', '-b', 'true', 'f(a)', '`a\r\nb`'),
      fc
        .tuple(tie('expression'), fc.constantFrom('+', '*', '<', '===', '&&', '??'), tie('expression'))
        .map((all) => `(${all.join(' ')})`),
    ),
  }));
  return forAll([expression, expression], async (one, other) => {
    const source = `function g(a, b) {\r\nif (${one}) h(${other});\r\nelse return ${other};\r\n}`;
    const mutants = await allOf('a.js', source);
    const sources = mutants.map((mutant) => mutant.source());
    expect(new Set([source, ...sources]).size).toBe(mutants.length + 1);
    for (const text of sources) expect(() => new Script(text)).not.toThrow();
    for (const group of Map.groupBy(mutants, ({ line }) => line).values()) expect(group.length).toBeLessThan(5);
  });
});
