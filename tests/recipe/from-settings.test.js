import { execFileSync } from 'node:child_process';
import { dump } from 'js-yaml';
import { databaseFor } from '../../src/recipe/databases.ts';
import { asSettings, withSettings } from '../../src/recipe/from-settings.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { aRecipe } from '../support/goals.js';

const from = 'ci.yml';
const derived = aRecipe({
  tools: [
    { name: 'node', version: '>=20 <23', from },
    { name: 'rust', components: ['clippy', 'rust-src'], from },
  ],
  env: [{ name: 'PYTHON', value: '3.10', from }],
  setup: [
    { command: 'cd / && pwd # the root', from },
    { command: 'pwd', from },
  ],
  services: [{ command: 'npm start', from }],
  checks: [{ command: 'for word in \'a b\' c\\\\; do\n  echo "$word"\ndone', kind: 'test', from }],
});
const sh = (command) => execFileSync('bash', ['-ec', command], { cwd: '/usr', encoding: 'utf8' });

test('a recipe that is written as settings and read again does the same', () => {
  const read = withSettings(resolveSettings({}, dump(asSettings(derived))), aRecipe());
  const plain = (parts) => parts.map((part) => ({ ...part, from: undefined }));
  for (const part of ['tools', 'env', 'services']) expect(plain(read[part])).toEqual(plain(derived[part]));
  expect(read.setup.map(({ command }) => sh(command))).toEqual(['/\n/usr\n']);
  expect(read.checks.map(({ command }) => sh(command))).toEqual(['a b\nc\\\n']);
});

describe('with a database and a system package', () => {
  const database = databaseFor({ name: 'db', image: 'postgres:16', ports: [], env: { POSTGRES_DB: 'a b' } }, from);
  const recipe = aRecipe({ ...database, tools: [...database.tools, { name: 'libstdc++6', isPackage: true, from }] });
  const under = (file) => withSettings(resolveSettings({}, file), recipe);

  test('the recipe is written as settings that start the same server', () => {
    const written = asSettings(recipe);
    expect(written.tools).toEqual(['postgresql 16']);
    expect(under(dump(written))).toMatchObject({
      tools: [{ name: 'postgresql', version: '16' }, { name: 'libstdc++6' }],
      services: [{ command: database.services[0].command }],
    });
  });

  test.each([
    ['tools: [node 22]', ['node', 'postgresql', 'libstdc++6']],
    ['tools: [node 22]\nservices: none', ['node', 'libstdc++6']],
  ])('the settings %j keep the tools that are still needed', (file, names) => {
    expect(under(file).tools.map(({ name }) => name)).toEqual(names);
  });
});

test.each([
  ['', {}],
  ['checks: make check', { checks: [{ command: 'make check', from: 'the settings' }] }],
  ['setup: None', { setup: [], services: [] }],
  ['\ufeffServices: none\r\n', { services: [] }],
  ['tools: none', { tools: [] }],
  ['tools: [Node@22]', { tools: [{ name: 'node', version: '22' }] }],
  ['variables: { DEBUG: true }', { env: [{ name: 'DEBUG', value: 'true' }] }],
])('the settings %j replace only their own part', (file, parts) => {
  expect(withSettings(resolveSettings({}, file), derived)).toMatchObject({ ...derived, ...parts });
});

test.each(['tools: ["; rm"]', 'variables: [A]', 'variables: { "A B": c }'])('%s is refused by name', (file) => {
  expect(() => resolveSettings({}, file)).toThrow(`\`${file.split(':')[0]}\` must be`);
});
