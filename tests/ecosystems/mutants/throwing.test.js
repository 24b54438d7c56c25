import { runInNewContext } from 'node:vm';
import { addedComments } from '../../../src/ecosystems/mutants/comments.ts';
import { madeToThrow, THROWN } from '../../../src/ecosystems/mutants/throwing.ts';

const INSERTED =
  /Object\.constructor\('.*?'\)\(\);?|exec\(".*?", \{\}\)|func\(\) \{ println.*?\}\(\);|if \(?true\)? \{.*?\}/g;

function change(path, before, after) {
  const old = new Set(before?.split('\n'));
  const lines = after.split('\n').flatMap((line, index) => (old.has(line) ? [] : [index + 1]));
  return madeToThrow(path, before, after, new Set(lines));
}

// In a row, `«old|new»` is the change. The result has `!` for each throw.
const versions = (row) => ['$1', '$2'].map((side) => row.replace(/«([^|»]*)\|([^»]*)»/g, side));

test.each([
  ['a.js', 'function f() {\n  a();\n  return «1|2»;\n}', 'function f() {\n  a();\n  ! return 2;\n}'],
  ['a.js', 'function f() { if (a) b(«|1»); else c() }', 'function f() { if (a) { ! b(1); } else c() }'],
  ['a.js', 'function f() { if («a|b») { c() } }', 'function f() { ! if (b) { c() } }'],
  ['a.js', 'function f(«|a») { "use strict"; b() }', 'function f(a) { "use strict"; ! b() }'],
  ['a.js', 'function f() { a(); «b(); |»}', 'function f() { ! a(); }'],
  ['a.js', 'function f() { «a(); b();|b(); a();» }', 'function f() { ! b(); a(); }'],
  ['a.js', 'function f() { a(); «|/* c */» b(«|1») }', 'function f() { a(); /* c */ ! b(1) }'],
  ['a.js', '«|function f() {}»\nmodule.exports = { a«|, f» };', 'function f() {!}\nmodule.exports = { a, f };'],
  ['a.js', '«|import a from "a"; export const f = () => a;»', 'import a from "a"; export const f = () => (!, a);'],
  ['a.js', '«|export class A { m() {} }»', 'export class A { m() {!} }'],
  ['a.js', 'app.get("/", (q) => { a(«|1») });', 'app.get("/", (q) => { ! a(1) });'],
  ['a.js', '(function () { «|function f() {}» })();', '(function () { function f() {!} })();'],
  ['a.ts', '\uFEFFfunction f(): 1 {\r\n  return «a|b»;\r\n}', '\uFEFFfunction f(): 1 {\r\n  ! return b;\r\n}'],
  ['a.py', '«|def f(): pass\n»', 'def f(): !; pass\n'],
  ['a.py', '«|def f():\n  "Doc."\n»', 'def f():\n  "Doc."; !\n'],
  ['a.py', 'def f():\n\tif «a|b»:\n\t\tc()\n', 'def f():\n\t!\n\tif b:\n\t\tc()\n'],
  ['a.py', 'def f():\n  if a:\n    b()\n«  |»  c()\n', 'def f():\n  !\n  if a:\n    b()\n  c()\n'],
  ['a.py', 'f = lambda: «1|2»\n', 'f = lambda: (!, 2)[1]\n'],
  ['a.go', 'package a\n«|import "b"\nfunc F() {}»\n', 'package a\nimport "b"\nfunc F() {!}\n'],
  ['a.go', 'package a\nfunc F() { if a := «1|2»; a {} }', 'package a\nfunc F() { ! if a := 2; a {} }'],
  ['a.rs', 'fn f() -> u8 { a(); «1|2» }', 'fn f() -> u8 { a(); ! 2 }'],
  ['a.rs', 'fn f() { match a { 1 => «b|c», _ => d } }', 'fn f() { match a { 1 => { ! c }, _ => d } }'],
  ['A.java', 'class A { A() { super(«1|2»); } }', 'class A { A() { super(2); ! } }'],
  ['A.java', 'class A { «|@Override void f() {}» }', 'class A { @Override void f() {!} }'],
])('changed code in a function throws: %s %j', async (path, row, expected) => {
  const { source, isPartial } = await change(path, ...versions(row));
  expect(source.replace(INSERTED, '!')).toBe(expected);
  expect(isPartial).toBe(false);
});

test.each([
  ['a.js', 'const LIMIT = «1|2»;'],
  ['a.js', 'const A = "a« |  »b";'],
  ['a.js', 'import a from "«a|b»";'],
  ['a.js', '«function f() {}|»'],
  ['a.js', 'class A { a = «1|2»; m() {} }'],
  ['a.js', 'app.get("/«a|b»", () => { c() });'],
  ['a.js', 'const A = [1].map((a) => a + «1|2»);'],
  ['a.js', 'function f() { return «1|2» }\nconst A = f();'],
  ['a.js', '(function (f) { f() })(function () { a(«1|2») });'],
  ['a.ts', 'class A { @b(«1|2») m() {} }'],
  ['a.ts', 'type A = «1|2»;'],
  ['a.py', '@a(«1|2»)\ndef f(): pass\n'],
  ['a.py', 'def d(f): return «f|g»\n@d\ndef f(): pass\n'],
  ['a.go', 'package a\nfunc init() { a(«1|2») }'],
  ['a.rs', 'const fn f() -> u8 { «1|2» }'],
  ['A.java', 'class A { static { a(«1|2»); } }'],
  ['A.java', 'class A { @B(«1|2») void f() {} }'],
])('what runs at load, or is gone, cannot be made to throw: %s %j', async (path, row) => {
  const [before, after] = versions(row);
  expect(await change(path, before, after)).toMatchObject({ source: after, isPartial: true });
});

test.each([
  ['a.js', 'function f() {«|\n  // Why.\n » return 1; }'],
  ['a.js', 'const a = 1;«\n|\r\n»'],
  ['a.py', 'def f():\n«|  """Doc."""\n»  return 1«|  # Why.»\n'],
  ['a.rs', 'fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn t() { a(«1|2») } }'],
])('comments, white space and inline tests need no throw: %s %j', async (path, row) => {
  const [before, after] = versions(row);
  expect(await change(path, before, after)).toMatchObject({ source: after, isPartial: false });
});

test('a module loads, and its changed function prints the message and throws it', async () => {
  const { source, isPartial } = await change('a.js', undefined, 'const A = 1\nfunction f() {\n  return A\n}');
  const printed = [];
  const f = runInNewContext(`${source}; f`, { console: { error: (text) => printed.push(text) } });
  expect(printed).toEqual([]);
  expect(f).toThrow(THROWN);
  expect(printed).toEqual([THROWN]);
  expect(source).not.toContain(THROWN);
  expect(isPartial).toBe(true);
});

test.each([
  ['a.css', 'a {}'],
  ['a.js', 'function ('],
])('%s with %j is not parsed', async (path, source) => {
  expect(await change(path, '', source)).toBeUndefined();
  expect(await addedComments(path, '', source)).toBeUndefined();
});

// In these rows, `«|new»` is an added comment, with the white space that goes with it.
test.each([
  ['a.ts', '«|// @ts-nocheck\r\n»// Old.\r\nconst a = "// no";\r\n', 1],
  ['a.py', '#!/bin/python\na = 1«| # type: ignore»\nb = 2 # type: ignore\n', 2],
  ['a.tsx', 'const a = <p>\n«|{/* @ts-ignore */}\n»</p>;', 2],
  ['a.go', 'package a\nvar a = 1«| //nolint»\n', 2],
  ['a.rs', '«|#![allow(unused /* b */)]\n»#[inline]\nfn f() {}', 1],
  ['A.java', 'class A {\n«|@SuppressWarnings("all") »void f() {} }', 2],
])('added comments are found and taken out: %s %j', async (path, row, line) => {
  const [without, after] = versions(row);
  const text = /«\|([^»]*)»/.exec(row)[1].trim();
  expect(await addedComments(path, without, after)).toEqual({ comments: [{ line, text }], without });
});
