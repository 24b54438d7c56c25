import { selectsAny } from '../../src/recipe/ci/filters.ts';
import { makePlan } from '../../src/recipe/plan.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { aGoal, aRecipe } from '../support/goals.js';

test.each([
  [['*'], 'README.md', true],
  [['*'], 'docs/a.md', false],
  [['**'], '.github/a\nb', true],
  [['**.js'], 'src/js/app.js', true],
  [['**.js'], 'src/appjs', false],
  [['*.jsx?'], 'page.js', true],
  [['*.jsx?'], 'page.jsxx', false],
  [['v[0-9]+/**'], 'v12/a', true],
  [['docs/**/*.md'], 'docs/README.md', true],
  [['**/README.md'], 'README.md', true],
  [['**/README.md'], 'NOT-README.md', false],
  [['app/(shop)/\\[id\\]/é😀.ts'], 'app/(shop)/[id]/é😀.ts', true],
  [['**', '!docs/**'], 'docs/a.md', false],
  [['*.md', '!README.md', 'README*'], 'README.md', true],
  [['+unreadable'], 'a', true],
])('%j selects %j: %s', (patterns, file, expected) => {
  expect(selectsAny(patterns, [file])).toBe(expected);
});

test('a plan keeps the filter of each workflow, unless one has none or the goal states the check', async () => {
  const check = (command, paths) => ({ command, kind: 'test', paths, from: 'ci.yml' });
  const checks = [
    check('make both', ['a/**']),
    check('make both', ['b/**']),
    check('make always'),
    check('make always', ['a/**']),
    check('make stated', ['a/**']),
  ];
  const { contract } = aGoal({ text: 'Fix it\nCheck: `make stated`' });
  const plan = await makePlan(contract, resolveSettings({}), aRecipe({ checks }));
  expect(plan.checks.map(({ command, pathFilters }) => [command, pathFilters])).toEqual([
    ['make both', [['a/**'], ['b/**']]],
    ['make always', undefined],
    ['make stated', undefined],
  ]);
});
