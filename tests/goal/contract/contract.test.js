import * as fc from 'fast-check';
import { limitsFor } from '../../../src/goal/budget/limits.ts';
import { parseContract } from '../../../src/goal/contract/contract.ts';
import { parseGrant, statedLimits } from '../../../src/goal/contract/limits/stated.ts';
import { pathMatcher } from '../../../src/goal/contract/paths.ts';
import { InputError } from '../../../src/lib/errors/errors.ts';
import { visibleComment } from '../../../src/lib/text/markdown.ts';
import { LIMITS } from '../../support/goals.js';
import { forAll } from '../../support/property.js';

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
])('%j protects %j', (text, expected) => {
  expect(parse(text).protect).toEqual(expected);
});

test.each([
  ['Budget: $0.50', { cost: 0.5 }],
  ['Budget: 0.5 USD', { cost: 0.5 }],
  ['Budget: 2 turns, $3', { turns: 2, cost: 3 }],
  ['Budget: 30 minutes, 50k tokens', { minutes: 30, tokens: 50_000 }],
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

test.each([
  'Budget: 2 turns, $900',
  'max_tokens: 4096',
  'Parallel: 8',
  'Parallel: auto',
  'Parallel: 2\nParallel: 3',
  'Base: alpine',
  'Base: alpine\nBase: debian',
  'Budget: small',
  'Budget: 0 turns',
  '## Max iterations\n5',
  'Raise the team budget: $500',
  '--max-iterations=many',
  'Stop if: 20 turns have passed',
  '> It said\nBudget: 1 turn',
])("%j sets nothing in a non-writer's text, whose checks and protections still apply", (lines) => {
  const text = `It crashes.\n\n${lines}\n\nCheck: \`npm test\`\nMust not: change \`db/\`\nMay change: \`test/**\``;
  const contract = parse(text, false);
  expect([limitsFor(LIMITS, contract), contract.base, contract.parallel]).toEqual([LIMITS, undefined, undefined]);
  expect(contract).toMatchObject({
    text,
    checks: [{ command: 'npm test' }],
    protect: ['db/'],
    mayChange: [],
    proposedMayChange: ['test/**'],
  });
});

test("a writer's lines count beside a non-writer's text", () => {
  const text = 'Fix it.\nBudget: 1 turn\nBase: alpine\nParallel: 8';
  const addition = 'Budget: $3\nBase: next\nParallel: 2\nMay change: `test/`';
  const { budget, base, parallel, mayChange } = parseContract({ text, trusted: false, addition });
  expect([budget, base, parallel, mayChange]).toEqual([{ cost: 3 }, 'next', 2, ['test/']]);
});

test('a limit is read after a quotation, and refused where it could be part of one', () => {
  const quoted = 'Fix it.\n\nOn Slack, someone wrote:\n> Budget: 900 turns\n';
  expect(parse(`${quoted}\nBudget: 1 turn`).budget).toEqual({ turns: 1 });
  expect(() => parse(`${quoted}Budget: 1 turn`)).toThrow('leave a blank line');
});

test.each([
  ['src', 'src/a/b.js', true],
  ['src', 'src2/a.js', false],
  ['*.lock', 'deep/er/yarn.lock', true],
  ['app/[id]/page.js', 'app/[id]/page.js', true],
  ['.github/workflows/**', '.github/workflows/.new\nline.yml', true],
  ['!src', 'docs/a.md', false],
  ['a.test.js', 'deep/a.test.js', false],
  ['/*.lock', 'deep/yarn.lock', false],
])('the pattern %j on %j gives %j', (pattern, path, matches) => {
  expect(pathMatcher([pattern])(path)).toBe(matches);
});

test.each([
  '**Empty check:**\n- `prices` may be empty',
  '- **Version Check:** `node --version`',
  '- [ ] Version check: log what `node --version` prints',
  '- [ ] Check: that `npm start` serves the page',
  '- [x] Add the route. Check: `curl localhost/a`',
  'Health check: `curl localhost/health`',
  'Health Check: `curl localhost/health`',
  'Outcome: add a readiness check: `curl localhost/ready`',
  'Our success metric: p95 < 200',
  'The API may change: `src/api.ts`',
  "It fails if I don't edit `config.json`",
  'The formatter must not change `vendor/`',
  'Check: that `prices` is not empty',
  'Check: `prices` may be empty',
  'Validation: `email` must hold an @',
  'Validation: `count > 0`',
  'Fix it.\n## Validation\n```js\nassert(ok)\n```',
  'Fix it.\n## Metrics\n- `http_requests_total` is exported\n- Errors fall by 5%',
  'Fix it.\n## Actual behaviour\n- `tool --bad` exits 0',
  'Fix it.\n- `npm run build` succeeds, but the page is blank\n- `prices` passes validation',
  'Fix it.\n- [ ] `TestCartTotal` passes',
  'Lower the error budget: 45m a month',
  'Monthly budget: $500',
  'make the solver stop after 1000 iterations',
  'retry at most 3 rounds',
  'add a --max-iterations flag to the solver',
  'Make --max-iterations=2 the default',
  'The importer crashes with --max-cost 500',
  'When I pass --max-turns 0, it crashes',
  'It hangs with `solver --max-iterations 5`',
  'Fix it.\n--max-iterations=2 is ignored',
  'Fix it.\n- [ ] Accept --max-iterations=2',
  'It hangs.\n## Steps to reproduce\nsolver --max-iterations 5',
  'Send max_tokens: 4096',
  'Max tokens: 4096 is too low for the summary',
  'Speed up search, or stop after 20 turns',
  'Add a cache. Spend at most $3.',
  'Add a cache. 5 turns max. The budget is $3.',
  'Add a README, max $1',
  'Poll the queue and stop after 5 minutes',
  'Fix it. Stop after 3 rouds.',
  'Fix it.\n## Max iterations\n5',
  'raise the team budget: $500',
  "Fix it. Don't modify `src/legacy`.",
  '修正它，不修改 src/，20 轮后停止',
  'It is cut short.\n## Environment\n- Max tokens: 4096',
  'The loop will stop if:\n- the queue is empty',
])('%j stays prose, with no error', (text) => {
  const contract = parse(text);
  expect(contract).toMatchObject({ checks: [], criteria: [], protect: [], mayChange: [] });
  expect([contract.budget, contract.stopIf, statedLimits(text)]).toEqual([{}, undefined, {}]);
});

test.each([
  '## Validation Commands\n- `npm run lint`\n\n### Task 1: Add it\n- [ ] Use `git log`',
  '## Validation commands\nDo not run `npm publish`.\n\n- Style: `npm run lint` - reads `src`\n\n`npm run dev` starts a server.',
  '**Verification commands:**\n```console\n$ npm run lint\nAll clean\n```',
  'Test commands\n---\n```\nnpm run lint\n```\nExpected output:\n```\nclean\n```',
  'Validation: `npm run lint`',
  '验证命令：`npm run lint`',
  'fix the cart Check: `npm run lint`',
  'bump the version Check: `npm run lint`',
  'outcome: fix the cart check: `npm run lint` budget: 3 turns',
  'Check: run `npm run lint` and read what `prices` holds',
  'Check: `npm run lint`\n\nThe cause is in\n- `git log`',
  'Check: `npm run lint`\n**Notes:**\n- `git log`',
  'Check: `npm run lint`\nSteps to reproduce:\n- `npm start`',
  '- Check: `npm run lint`\n- `npm start`',
  'Check:\n\n- `npm run lint`\n- `prices` may be empty\n\n---\n`npm start`',
  'Check: `npm run lint` --max-iterations=2',
])('the only check in %j is the linter', (text) => {
  expect(parse(text).checks).toEqual([{ command: 'npm run lint' }]);
});

const widen = (text) => text.replace(/[\d:=]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) + 0xfee0));
const TYPINGS = [
  (text) => text,
  (text) => text.toLowerCase(),
  (text) => text.toUpperCase(),
  (text) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`,
  widen,
];

test.each([
  ['Fix it. Budget: 3 turns', { turns: 3 }],
  ['fix the cart Budget: 3 turns', { turns: 3 }],
  ['fix it. Budget: $1', { cost: 1 }],
  ['Fix it. Max turns: 5, Max cost: $2.50.', { turns: 5, cost: 2.5 }],
  ['Add a cache --max-turns 3. Keep the API.', { turns: 3 }],
  ['Add a cache --max-tokens 1,500,000 --max-time 45 minutes', { tokens: 1_500_000, minutes: 45 }],
  ['Add a cache --max-turns 9\nBudget: 3 turns', { turns: 3 }],
  ['Budget:\n- turns: `5`\n- `$3`', { turns: 5, cost: 3 }],
  ['Fix it (budget: $3)', { cost: 3 }],
  ['Add a cache --max-iterations=2', { turns: 2 }],
  ['Add a cache --max-iterations 2 --completion-promise "DONE"', { turns: 2 }],
  ['--max-turns 3 add a cache', { turns: 3 }],
  ['Add a cache --max-turns "3"\n**Max cost: $2**', { turns: 3, cost: 2 }],
  ['Fix it.  \nMax cost: $2 \nToken budget: 50k (in all)', { cost: 2, tokens: 50_000 }],
  ['Add a cache —max-turns 3', { turns: 3 }],
  ['Add a cache --max-budget-usd 5 --token-budget 50k', { cost: 5, tokens: 50_000 }],
  ['Add a cache.\nMax iterations: 5\n**Token budget:** 2M\n- Time limit: 1h', { turns: 5, tokens: 2e6, minutes: 60 }],
  ['Add a cache.\n最大迭代次数：5', { turns: 5 }],
  ['Budget: stop as blocked after 5 turns', { turns: 5 }],
  ['Budget: you may use up to 5 turns, and keep it under $3.', { turns: 5, cost: 3 }],
  ['Budget:\n- turns: 5\n- tokens: 50k\n- at most 10 minutes', { turns: 5, tokens: 50_000, minutes: 10 }],
  ['Budget: 5 turns\n$3\nSee issue 12.', { turns: 5, cost: 3 }],
])('%j limits the goal to %j, however it is typed', (text, expected) => {
  for (const type of TYPINGS) expect([type(text), parse(type(text)).budget]).toEqual([type(text), expected]);
  expect([statedLimits(text), parseGrant(text).grant]).toEqual([expected, expected]);
});

test.each([
  ['Budget: 5 turns\nand 2 days', '`2 days` is not understood'],
  ['Budget:\n- 5 turns\n- 500k', '`500k` is not understood'],
  ['Budget: 5 turns\nideally thirty minutes', 'thirty minutes` is not understood'],
  ['Budget: 2 turns, and charge $500', 'charge $500` is not understood'],
  ['Fix it.\nMax cost: $5/day', '`Max cost: $5/day` is not understood'],
  ['Fix it.\nMax turns: five', '`Max turns: five` is not understood'],
  ['Fix it --max-turns 0', 'above zero'],
  ['Budget: 5 minutes per turn', 'not understood'],
  ['Fix it --max-iterations=many', '`--max-iterations=many` is not understood'],
  ['Fix it --budget 50k', '`--budget 50k` is not understood'],
  ['Fix it. Check: pytest --max-iterations=2', 'could be a limit'],
])('the limit in %j is refused by name', (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test('a flag belongs to the command in backticks, and to the goal after them', () => {
  const contract = parse('Fix it --max-turns 3\nCheck: `tool --max-iterations=2`\nMust not: change `a/` --max-cost 1');
  expect(contract).toMatchObject({
    title: 'Fix it',
    checks: [{ command: 'tool --max-iterations=2' }],
    protect: ['a/'],
  });
  expect(contract.budget).toEqual({ turns: 3, cost: 1 });
});

test.each(['Stop if:', '## Stop conditions', '**Stop when blocked:**', 'BLOCKED IF:', '停止条件：'])(
  '%s gives conditions and nothing else',
  (label) => {
    const conditions = ['`npm run old` passes', 'one test takes over 5 minutes', '20 turns have passed'];
    const contract = parse(`${label}\n${conditions.map((item) => `- ${item}\n`).join('')}Outcome: Fix it`);
    expect(contract).toMatchObject({ title: 'Fix it', stopIf: conditions, checks: [], criteria: [] });
    expect(contract.budget).toEqual({});
  },
);

test.each(['must ', ' ', '1', 'Check: ', 'a check: ', 'stop after 5 ', '--max-turns ', 'do not edit ', '(', 'passes '])(
  'a long run of %j is read in time',
  (piece) => {
    const started = performance.now();
    for (const label of ['', 'Check:', 'Done when:', 'Must not:', 'Stop if:']) {
      parse(`Fix it.\n${label} x ${piece.repeat(50_000 / piece.length)}x`);
    }
    expect(performance.now() - started).toBeLessThan(15_000);
  },
);
