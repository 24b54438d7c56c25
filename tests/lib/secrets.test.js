import { execFileSync } from 'node:child_process';
import { credentialsIn, Secrets } from '../../src/lib/text/secrets.ts';

const SECRET = String.raw`made\up "pass/word" <é&'42>`;
const secrets = new Secrets([SECRET]);
const printedBy = (script) =>
  execFileSync('bash', ['--norc', '-c', script], {
    env: { PATH: process.env.PATH, S: SECRET, LC_ALL: 'C.UTF-8' },
  }).toString();

test.each([
  ['JSON', JSON.stringify(SECRET)],
  ['JSON in JSON', JSON.stringify(JSON.stringify(SECRET))],
  ['JSON in ASCII', JSON.stringify(SECRET).replace('é', '\\u00e9')],
  ['a URL', encodeURIComponent(SECRET)],
  ['a form', String(new URLSearchParams({ a: SECRET }))],
  ['XML', "made\\up &quot;pass/word&quot; &lt;é&amp;'42&gt;"],
  ['a trace of the shell', printedBy('exec 2>&1; set -x; : "$S"')],
  ['hex', Buffer.from(SECRET).toString('hex')],
  ...['', 'a', 'ab', 'x-access-token:'].flatMap((before) =>
    ['base64', 'base64url'].map((kind) => [
      `${kind} after "${before}"`,
      Buffer.from(`${before}${SECRET}!`).toString(kind),
    ]),
  ),
])('a secret is masked in %s', (_, printed) => {
  expect(secrets.mask(printed)).toMatch(/^.{0,24}\*\*\*.{0,6}$/s);
});

test('a long secret is masked where `base64` breaks its lines', () => {
  const long = 'madeUp0123456789'.repeat(10);
  expect(new Secrets([long]).mask(execFileSync('base64', { input: long }).toString())).toMatch(
    /^(?:\*\*\*.{0,4}\n){3}$/,
  );
});

test.each([
  ['npm config set //registry.example/:_authToken npm_madeUp0123', ['npm_madeUp0123']],
  ['API_KEY="madeUp-0123" make', ['madeUp-0123']],
  ['pip install -i https://me:madeUpWord@example.com/simple x', ['madeUpWord']],
  ['curl -H "Authorization: Bearer madeUp0123" x', ['madeUp0123']],
  ['login --token $TOKEN --password-stdin; pytest -k token tests/test_v2.py; cat --api-key ./key2.txt', []],
])('the script %j spells out %j', (script, found) => {
  expect(credentialsIn(script)).toEqual(found);
});
