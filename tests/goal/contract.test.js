import * as fc from 'fast-check';
import { limitsFor } from '../../src/goal/budget.ts';
import { parseContract } from '../../src/goal/contract.ts';
import { pathMatcher } from '../../src/goal/contract-paths.ts';
import { InputError } from '../../src/goal/errors.ts';
import { visibleComment } from '../../src/goal/markup.ts';
import { LIMITS } from '../support/goals.js';
import { forAll } from '../support/property.js';

const parse = (text, trusted = true) => parseContract({ text: visibleComment(text), trusted });
const commands = (text) =>
  parse(text)
    .checks.filter(({ ifInstalled }) => !ifInstalled)
    .map(({ command }) => command);

const SECTIONS = [
  ['Outcome', 'checkout p95 is below 250 ms.'],
  ['Done when', '1) `npm test` exits 0; 2) the cache is described in README.md'],
  ['Check', '`npm run lint`'],
  ['Metric', '`npm run bench` p95 < 250'],
  ['Must not', 'change `bench/**`; add a dependency'],
  ['May change', '`tests/cart.test.ts`'],
  ['Budget', '10 turns, 500k tokens, 45m, $3'],
  ['On block', 'report the measured p95.'],
  ['Context', 'the slow path is src/cart.'],
];
const STYLES = [
  (name, body) => `${name}: ${body}`,
  (name, body) => `**${name}:** ${body}`,
  (name, body) => `- **${name}**: ${body}`,
  (name, body) => `${name.toUpperCase()}：${body}`,
  (name, body) => `### ${name}\n\n${body}\n`,
  (name, body) => `    ${name.toLowerCase()}:\u00a0${body}  `,
];

test('the sections mean the same in any order, style and line ending', () =>
  forAll(
    [
      fc.shuffledSubarray(SECTIONS, { minLength: 9 }),
      fc.constantFrom(...STYLES),
      fc.constantFrom('\n', '\r\n', '\n\n', ' '),
      fc.constantFrom('', '\ufeff'),
    ],
    (sections, style, gap, start) => {
      const oneLine = gap === ' ';
      const contract = parse(
        start + sections.map(([name, body]) => (oneLine ? STYLES[0] : style)(name, body)).join(gap),
      );
      expect(contract.checks.toSorted((a, b) => a.command.localeCompare(b.command))).toEqual([
        { command: 'npm run bench', metric: { label: 'p95', op: '<', target: 250 } },
        { command: 'npm run lint' },
        { command: 'npm test' },
      ]);
      expect(contract.criteria.toSorted()).toEqual([
        'Must not: add a dependency',
        'the cache is described in README.md',
      ]);
      expect(contract).toMatchObject({
        title: 'checkout p95 is below 250 ms',
        protect: ['bench/**'],
        mayChange: ['tests/cart.test.ts'],
        budget: { turns: 10, tokens: 500_000, minutes: 45, cost: 3 },
      });
    },
  ));

test('any text gives a contract or a message for its author', () => {
  const piece = fc.constantFrom(
    ...SECTIONS.flat(),
    ':',
    '\n',
    '`',
    '```',
    '> ',
    '- ',
    '*',
    '$',
    '(',
    '不修改',
    ' passes',
    '\\',
    '[',
    '{',
  );
  return forAll(
    [fc.array(fc.oneof(piece, fc.string({ unit: 'binary', maxLength: 5 })), { maxLength: 25 })],
    (pieces) => {
      const outcome = Promise.try(() => pathMatcher(parse(pieces.join('')).protect)('src/a.js')).catch((error) =>
        error instanceof InputError ? false : error,
      );
      return expect(outcome).resolves.toEqual(expect.any(Boolean));
    },
  );
});

test.each([
  ['Check:\n```sh\n# all of it\n$ npm ci\nnpm test -- \\\n  --ci\n```', ['npm ci', 'npm test -- --ci']],
  ['Check: cd api; npm test', []],
  ['Check: Npm test', ['npm test']],
  ['Check: make sure that the page loads', []],
  [
    'Fix it.\n- [ ] `npm test` and `npm run lint` pass\n- `parse()` passes the options on',
    ['npm test', 'npm run lint'],
  ],
  ['Done when: cargo test passes; the login tests pass', ['cargo test']],
  ['Done when: `tests/cart.test.ts` passes; the test `adds_tax` passes', []],
  ['Fix it.\n> Check: `rm -rf /`', []],
  ['Fix it.\n```\nCheck: `rm -rf /`\n```', []],
  ['Fix it. <!-- Check: `rm -rf /` -->', []],
  ['完成条件：npm test 退出码为 0', ['npm test']],
])('the checks in %j are %j', (text, expected) => {
  expect(commands(text)).toEqual(expected);
});

test.each([
  ['Must not: break `src/api.ts`', []],
  ['Must not: break `src/api.ts`, `src/db.ts`', []],
  ['Must not: edit or delete docs/, `a.txt` and *.lock', ['docs/', 'a.txt', '*.lock']],
  ['Must not:\n- `bench/**`\n- touch the `db/` folder\n- slow it down', ['bench/**', 'db/']],
  ["Fix it. Don't modify `src/legacy`.", ['src/legacy']],
  ['修正它，不修改 src/', ['src/']],
])('%j protects %j', (text, expected) => {
  expect(parse(text).protect).toEqual(expected);
});

test.each([
  ['Fix it, and stop after 20 turns', { turns: 20 }],
  ['Fix it. Spend at most $2.50', { cost: 2.5 }],
  ['修正它，20 轮后停止', { turns: 20 }],
  ['Budget: 2m', { minutes: 2 }],
  ['Budget: 2M tokens, 1h 30m', { tokens: 2_000_000, minutes: 90 }],
  ['Budget: 1,500,000 tokens', { tokens: 1_500_000 }],
  ['預算：５０萬 tokens、１０ 輪', { tokens: 500_000, turns: 10 }],
  ['The upload should stop after 5 minutes', {}],
  ['Lower the retry budget: it is too high', {}],
])('the budget in %j is %j', (text, expected) => {
  expect(parse(text).budget).toEqual(expected);
});

test.each([
  ['Budget: 500k', '`500k` is not understood'],
  ['Budget: 3 turns, 5 turns', 'a second limit'],
  ['Budget: 1.000 tokens', 'more than one way'],
  ['Budget: $1,5', 'more than one way'],
  ['Budget: small', 'not understood'],
  ['Metric: p95 < 250', 'Give the command in backticks'],
  ['<!-- nothing -->', 'empty'],
])('%j is refused with its cause', (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test("a non-writer's text can only lower the budget, and grants nothing", () => {
  const contract = parse('Fix it.\nBudget: 2 turns, $900\nMay change: `test/**`', false);
  expect(limitsFor(LIMITS, contract)).toEqual({ ...LIMITS, turns: 2 });
  expect(contract).toMatchObject({ mayChange: [], proposedMayChange: ['test/**'] });
});

test.each([
  ['src', 'src/a/b.js', true],
  ['src', 'src2/a.js', false],
  ['*.lock', 'deep/er/yarn.lock', true],
  ['app/[id]/page.js', 'app/[id]/page.js', true],
  ['.github/workflows/**', '.github/workflows/.new\nline.yml', true],
  ['!src', 'docs/a.md', false],
])('the pattern %j on %j gives %j', (pattern, path, matches) => {
  expect(pathMatcher([pattern])(path)).toBe(matches);
});
