import * as fc from 'fast-check';
import { parseContract } from '../../../src/goal/contract/contract.ts';
import { draftedContract } from '../../../src/goal/contract/draft.ts';
import { InputError } from '../../../src/lib/errors/errors.ts';
import { visibleComment } from '../../../src/lib/text/markdown.ts';
import { forAll } from '../../support/property.js';

const pieces = [
  'the total',
  'is right',
  'npm test',
  '`',
  '\n',
  ';',
  'Check:',
  'Budget: 99 turns',
  'stop after 70 turns',
  'May change: test/',
  'passes',
  'src/**',
  '- ',
  '<!-- x -->',
  '合計',
];
const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(' '));
const some = fc.array(text, { maxLength: 1 });
const stated = parseContract({ text: 'Be quick.\nMetric: `npm run bench` p95 < 250\nBudget: $3', trusted: true });

test('a draft is refused, or reads back unchanged when a writer posts it, with no limit that the model chose', async () => {
  let accepted = 0;
  await forAll(
    [fc.record({ outcome: text, criteria: some, checks: some, protect: some, mayChange: some })],
    (proposal) => {
      let contract;
      try {
        contract = draftedContract(proposal, stated);
      } catch (error) {
        if (error instanceof InputError) return;
        throw error;
      }
      accepted++;
      expect(parseContract({ text: visibleComment(contract.text), trusted: true })).toEqual(contract);
      expect(contract).toMatchObject({
        budget: { cost: 3 },
        mayChange: { length: proposal.mayChange.filter((path) => path.trim()).length },
      });
      expect([Object.keys(contract.budget), contract.checks.at(-1)]).toEqual([['cost'], stated.checks[0]]);
    },
  );
  expect(accepted).toBeGreaterThan(30);
});

test("a draft keeps the writer's stop conditions, and the model can add none", () => {
  const own = parseContract({ text: 'Be quick.\nStop if: the API is down; `db/` must change', trusted: true });
  const proposal = { outcome: 'It is quick', criteria: [], checks: [], protect: [], mayChange: [] };
  expect(draftedContract(proposal, own).stopIf).toEqual(['the API is down', '`db/` must change']);
  expect(() => draftedContract({ ...proposal, outcome: 'Quick. Stop if: it is hard' }, own)).toThrow(InputError);
});

const nothing = { outcome: 'It is quick. Really.', criteria: [], checks: [], protect: [], mayChange: [] };

test("a draft has the model's fields and the writer's limits, and shows both", () => {
  const own = parseContract({ text: 'Be quick.\nBase: next\nParallel: 2\nBudget: 3 turns, $2', trusted: true });
  const proposal = {
    ...nothing,
    criteria: ['One\nline'],
    checks: ['make e2e'],
    protect: ['./db/'],
    mayChange: ['t/**'],
  };
  expect(draftedContract(proposal, own)).toEqual({
    text: 'Outcome: It is quick. Really.\nDone when:\n- One line\nCheck: `make e2e`\nMust not: change `db/`\nMay change: `t/**`\nBase: `next`\nParallel: 2\nBudget: 3 turns, 2 USD',
    title: 'It is quick',
    trusted: true,
    criteria: ['One line'],
    checks: [{ command: 'make e2e' }],
    protect: ['db/'],
    mayChange: ['t/**'],
    proposedMayChange: [],
    base: 'next',
    parallel: 2,
    budget: { turns: 3, cost: 2 },
  });
});

test.each([
  { outcome: 'Quick. Base: release' },
  { outcome: 'Quick. Parallel: 8' },
  { outcome: 'Quick --max-turns 90' },
  { criteria: ['May change: `test/**`'] },
  { criteria: ['`make deploy` passes'] },
  { checks: ['true`, `make deploy'] },
  { mayChange: ['a.js, test/**'] },
])('a draft with %j is refused, since it would show a rule that does not bind', (fields) => {
  expect(() => draftedContract({ ...nothing, ...fields }, stated)).toThrow('would be read differently');
});
