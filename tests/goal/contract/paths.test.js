import { parseContract } from '../../../src/goal/contract/contract.ts';
import { protectionMatcher } from '../../../src/goal/contract/paths.ts';
import { visibleComment } from '../../../src/lib/text/markdown.ts';
import { resolveSettings } from '../../../src/settings/settings.ts';

const parse = (lines) => parseContract({ text: visibleComment(`Fix it.\n${lines}`), trusted: true });

test.each([
  'Must not: change: `db/`, `vendor/`',
  'Must not: change：db/、vendor/',
  'Must not: **change:** `db/` or `vendor/`',
  'Must not: **change** `db/` or `vendor/`',
  'Must not: change - `db/` `vendor/`',
  'Must not: edit these files: db/,vendor/',
  'Must not: change `db/,vendor/`',
  'Must not: change `db/ vendor/`',
  'Must not: change any of the following:\n- `db/`\n- `vendor/`',
  'Must not:\n- change:\n  - `db/`\n  - `vendor/`',
  'Must not: alter the contents of `db/` and `vendor/` in any way',
  'Must not: change `db/` or `vendor/` because they are generated',
  'Must not: change `db\\` or `.\\vendor\\`',
  'Must not change: `db/`, `vendor/`',
  '**Must not change:** `db/`, `vendor/`',
  'MUST NOT CHANGE:\r\n\r\n- db/\r\n- vendor/',
  'Please do not touch these folders:\n- `db/`\n- `vendor/`',
  '## Do not edit\n\n`db/`\n`vendor/`',
  'Protect: db/, vendor/',
  '不要修改：`db/`、`vendor/`',
])('%j protects both folders', (lines) => {
  expect(parse(lines)).toMatchObject({ protect: ['db/', 'vendor/'], criteria: [] });
});

test.each([
  ['Must not: change src/*.{js,ts}', ['src/*.{js,ts}']],
  ['Must not: change *.lock, **/gen/**, _site/', ['*.lock', '**/gen/**', '_site/']],
  ['Must not: change `./PLAN.md`, `/db/a.sql`', ['/PLAN.md', 'db/a.sql']],
  ['Must not: edit.js, change/', ['edit.js', 'change/']],
  ['Must not: change Makefile', ['Makefile']],
  ['Must not: change `My Docs/`', ['My Docs/']],
  ['Must not: change: the public API', []],
  ['The formatter must not change: `vendor/`', []],
])('%j protects %j', (lines, paths) => {
  expect(parse(lines).protect).toEqual(paths);
});

test.each([
  'db/,vendor/',
  'db/ , vendor/,',
  'db/ vendor/',
  'db/;vendor/',
  'db/，vendor/',
  'db/, `vendor/`',
  '["db/,vendor/"]',
  '|\n  # generated\n  - db/\n  - vendor/',
  '\n  db/\n  vendor/',
])('`protect: %s` names both folders', (value) => {
  expect(resolveSettings({}, `protect: ${value}`).protect).toEqual(['db/', 'vendor/']);
});

test('a comma between braces and a space in a name part nothing', () => {
  expect(resolveSettings({}, 'protect: src/*.{js,ts},My Docs/').protect).toEqual(['src/*.{js,ts}', 'My Docs/']);
});

test.each([
  ['schema.sql', 'schema.sql', true],
  ['schema.sql', 'db/schema.sql', true],
  ['schema.sql', 'db/old-schema.sql', false],
  ['vendor', 'web/vendor/a.js', true],
  ['[id].js', 'app/[id].js', true],
  ['v?.sql', 'db/v1.sql', true],
  ['/PLAN.md', 'PLAN.md', true],
  ['/PLAN.md', 'docs/PLAN.md', false],
  ['./prd.json', 'tests/prd.json', false],
  ['src/', 'web/src/a.js', false],
  ['.github/goal.yml', 'examples/.github/goal.yml', false],
])('protecting %j covers %j: %j', (pattern, path, isCovered) => {
  expect(protectionMatcher([pattern])(path)).toBe(isCovered);
});
