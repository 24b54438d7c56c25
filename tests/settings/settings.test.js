import { resolveSettings } from '../../src/settings/settings.ts';

test('the defaults', () => {
  expect(resolveSettings({})).toMatchObject({
    model: 'gpt-6.2-sol',
    'max-turns': 20,
    'max-tokens': 2_000_000,
    'max-minutes': 120,
    'max-cost': 10,
    sandbox: true,
    costIsExplicit: false,
  });
});

test('inputs outrank the file', () => {
  expect(resolveSettings({ 'max-turns': '3' }, 'max-turns: 9\nmax-cost: 2')).toMatchObject({
    'max-turns': 3,
    'max-cost': 2,
    costIsExplicit: true,
  });
});

test('a BOM, CRLF, letter case and blank lines change nothing', () => {
  const clean = 'checks: |\n  npm test\n  npm run lint\nnetwork: off\ncomments: card\nmax-cost: none\n';
  const typed =
    '\ufeff---\r\n\r\nChecks: |\r\n  npm test\r\n\r\n  npm run lint\r\nNETWORK: Off\r\ncomments: Card\r\nmax-cost: None\r\nprotect:\r\n';
  expect(resolveSettings({}, typed)).toEqual(resolveSettings({}, clean));
  expect(resolveSettings({}, clean)).toMatchObject({
    checks: ['npm test', 'npm run lint'],
    network: false,
    'max-cost': null,
  });
});

test('no-break spaces are spaces, unless they are written as escapes', () => {
  const copied = 'setup: npm ci\nchecks:\n  - npm test\n  - "grep 1\\u00a0000 total"\n'.replaceAll(' ', '\u00a0');
  expect(resolveSettings({}, copied)).toMatchObject({ setup: 'npm ci', checks: ['npm test', 'grep 1\u00a0000 total'] });
});

test.each(['', '# nothing yet\n', '\ufeff', '---\n'])('%j is an empty file', (file) => {
  expect(resolveSettings({}, file)).toEqual(resolveSettings({}));
});

test.each([
  ['max-tokens', '500k', 500_000],
  ['max-tokens', '2,000,000', 2_000_000],
  ['max-minutes', '45m', 45],
  ['max-cost', '$2.50', 2.5],
])('%s: %s is %d', (key, text, value) => {
  expect(resolveSettings({ [key]: text })[key]).toBe(value);
});

test.each([
  ['modle: x', '`modle` is not a setting. Did you mean `model`?'],
  ['max_turns: 3', 'Did you mean `max-turns`?'],
  ['comments: cards', 'not `cards`. Did you mean `card`?'],
  ['max-turns: 0', '`max-turns` must be a whole number above zero'],
  ['max-turns: three', 'not `three`'],
  ['max-minutes: none', '`max-minutes` must be'],
  ['sandbox: off', '`sandbox` can only be set as an input'],
  ['env: [INPUT_API_KEY]', '`env` must be'],
  ['base: --upload-pack=x y', '`base` must be'],
  ['state-refs: refs/heads/', '`state-refs` must be'],
  ['model: a\nModel: b', 'sets `model` twice'],
  ['- a\n- b', 'one list of `key: value` lines'],
  ['checks:\n\t- a', 'line 2'],
])('%j is refused with its cause', (file, cause) => {
  expect(() => resolveSettings({}, file)).toThrow(cause);
});

test('an alias bomb is refused by name', () => {
  const levels = Array.from(
    { length: 30 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`).join()}]`,
  );
  expect(() => resolveSettings({}, ['l0: &l0 [x]', ...levels].join('\n'))).toThrow(/goal\.yml.*alias/i);
});
