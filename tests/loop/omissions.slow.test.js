import { KNOWN_FAILURES } from '../../src/goal/state/proof/evidence.ts';
import { transition } from '../../src/goal/state/transition.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { rememberApproval } from '../../src/loop/checkpoint/remember.ts';
import { checkStatus, proofStatus } from '../../src/report/commit-status.ts';
import { goalReport } from '../../src/report/terminal/reports.ts';
import { bareWorld } from '../support/bare-world.js';
import { cardOf, commentOf, pullBodyOf } from '../support/goal-reports.js';
import { sharedGoal } from '../support/local-goal.js';
import { complete, reject, roles } from '../support/model/script.js';
import { FIXED, fix, reproduce, SUITE, shop, TESTED, testOf } from '../support/shell-shop.js';

const CLOCK = 'knows the time zone';
const red = { ...shop, 'test/clock.sh': testOf(CLOCK, 'false') };
const inputs = { checks: SUITE };

const withPlan = (goal, change) => ({ ...goal, work: { ...goal.work, plan: { ...goal.work.plan, ...change } } });
const verifierBrief = ({ model }) => model.requestsBy('verifier').at(-1).text;

function expectInEveryReport(goal, text) {
  for (const report of [cardOf, commentOf, pullBodyOf, goalReport]) expect(report(goal)).toContain(text);
}

async function approve(local, before) {
  const goal = transition(before, { type: 'approve', by: 'ann', at: Date.now() });
  const memory = { update: async (change) => (local.memory = change(local.memory)) };
  await rememberApproval({ state: { goal }, memory, secrets: new Secrets([]) }, before);
  return goal;
}

test('known failures that were approved on one goal hold for the next, and for `/goal check`', async () => {
  const script = roles([reproduce, fix, complete(), complete(), reproduce, fix, complete()]);
  using world = await bareWorld({ files: red, script, inputs });
  expect((await world.say('/goal fix the cart')).outputs).toMatchObject({ reason: 'needs_approval', turns: '2' });
  expect((await world.say('/goal approve')).outputs.reason).toBe('approved');
  const next = await world.run(world.hub.comment(world.hub.openIssue().number, '/goal fix the cart'));
  expect(next.outputs).toMatchObject({ reason: 'proven', turns: '1' });
  expect(next.summary).toContain(`Known failures, which a writer approved earlier: \`${CLOCK}\``);

  world.git.push('topic', FIXED, { onto: world.base });
  const { number } = world.hub.openPull({ branch: 'topic' });
  await world.run(world.hub.comment(number, '/goal check'));
  expect(world.posted(/./, number)).toEqual([expect.stringMatching(/☑️ Checked[^]*Approved earlier by maintainer/)]);
});

describe('a failure that a writer has approved', () => {
  const shared = sharedGoal({ files: red, inputs }, 'Fix the cart\nBudget: 1 turn');
  const knownFailures = [{ name: CLOCK, check: SUITE, by: 'ann' }];
  beforeEach(() => {
    shared.local.memory = { knownFailures };
  });

  test('needs no witness, and is named in every report', async () => {
    const goal = await shared.local.claim(shared.start, FIXED);
    expect(goal.stop.reason).toBe('checked');
    expect(goal.sentBack).not.toContain(KNOWN_FAILURES);
    expectInEveryReport(goal, `approved earlier: \`${CLOCK}\``);
    expect(pullBodyOf(goal)).not.toContain('found no gap');
  });

  test('has to be fixed if the verifier finds that the goal covers it', async () => {
    shared.local.model.script = roles([], [reject('It is in scope.')]);
    expect((await shared.local.claim(shared.start, FIXED)).stop.reason).toBe('max_turns');
    expect(verifierBrief(shared.local)).toContain('If the goal covers it, reject.');
    expect(verifierBrief(shared.local)).not.toContain('What is marked approved');
  });

  test('is forgotten once the base has the fix, and not before', async () => {
    const { local, start } = shared;
    const work = { 'test/clock.sh': testOf(CLOCK, 'true'), 'test/other.sh': testOf('other', 'false') };
    const goal = await local.claim(start, work, { proposal: 'continue' });
    expect(local.memory).toEqual({ knownFailures });
    local.base = goal.work.head;
    await local.start();
    expect(local.memory).toEqual({ knownFailures: [] });
  });
});

describe('tests that are left to CI', () => {
  const shared = sharedGoal({ files: shop, inputs });
  const leaving = (goal, testsLeftToCi) => withPlan(goal, { recipe: { ...goal.work.plan.recipe, testsLeftToCi } });
  const claim = (names) => shared.local.claim(leaving(shared.start, names), FIXED);

  test('wait for one approval, which covers fewer and not more, and are always named', async () => {
    const held = await claim(['e2e/pay.js', 'a` <img src=x> `b']);
    expect([held.stop.reason, held.spent.turns, held.sentBack]).toEqual(['needs_approval', 1, []]);
    expectInEveryReport(held, '`e2e/pay.js`');
    expect(cardOf(held)).not.toContain(' <img');
    const approved = await approve(shared.local, held);
    expect(approved.stop.reason).toBe('approved');
    expectInEveryReport(approved, '`e2e/pay.js`');

    const fewer = await claim(['e2e/pay.js']);
    expect(fewer.stop.reason).toBe('checked');
    expectInEveryReport(fewer, '`e2e/pay.js`');
    expect((await claim(['e2e/pay.js', 'e2e/mail.js'])).stop.reason).toBe('needs_approval');
  });
});

describe('a check with a filter of paths', () => {
  const OTHER = 'sh other/check.sh';
  const files = { ...shop, 'other/check.sh': 'exit 1\n' };
  const shared = sharedGoal({ files, inputs: { checks: `${SUITE}\n${OTHER}` } }, 'Fix the cart\nBudget: 2 turns');
  const checks = [
    { command: SUITE, pathFilters: [['src/**', 'test/**']] },
    { command: OTHER, pathFilters: [['other/**']] },
  ];
  const claim = (work, turn) => shared.local.claim(withPlan(shared.start, { checks }), work, turn);
  const ran = (goal) => goal.checks.map(({ command }) => command);

  test('is skipped where CI would skip it, and the reports say so', async () => {
    const goal = await claim(TESTED);
    expect([goal.stop.reason, ran(goal)]).toEqual(['proven', [SUITE]]);
    expectInEveryReport(goal, `no changed file matches the workflow's \`paths:\`: \`${OTHER}\``);
    expect(verifierBrief(shared.local)).toContain('A skipped check shows nothing.');
  });

  test("runs for a file that any of the branch's commits changed", async () => {
    const first = await claim({ 'other/notes.txt': 'a' }, { proposal: 'continue' });
    expect(ran(first)).toEqual([OTHER]);
    const second = await shared.local.claim(first, FIXED);
    expect([second.stop.reason, ran(second)]).toEqual(['max_turns', [SUITE, OTHER]]);
  });

  test.each([[{}], [{ 'README.md': 'A shop.' }]])('is not said to pass when %j skips them all', async (work) => {
    const goal = await claim(work);
    expect([goal.stop.reason, ran(goal)]).toEqual(['checked', []]);
    expectInEveryReport(goal, 'Complete, judged by the verifier alone');
    expect(cardOf(goal)).not.toMatch(/Nothing broke|All pass|checks pass/);
    expect(proofStatus(goal)).toBe('Judged by the verifier alone: CI would skip every check');
    expect(checkStatus(goal.proof).state).toBe('pending');
  });
});
