import * as z from 'zod';
import { defineTool } from '../../src/agents/tool.ts';
import { briefSections } from '../../src/agents/verifier/brief.ts';
import { verdictTool } from '../../src/agents/verifier/verdict.ts';
import { verify } from '../../src/agents/verifier/verify.ts';
import { fitClaim } from '../../src/agents/worker/worker.ts';
import { applyEvent } from '../../src/goal/state/events.ts';
import { newGoal } from '../../src/goal/state/new-goal.ts';
import { CONTESTED, describeOpenFindings, withAdded } from '../../src/goal/state/proof/findings.ts';
import { transition } from '../../src/goal/state/transition.ts';
import { fitSections } from '../../src/lib/text/fit.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { claimFor } from '../../src/loop/checkpoint/claim.ts';
import { applyStepEvent } from '../../src/loop/modes/steps/events.ts';
import { pairLines } from '../../src/proof/gates/verifier/comparison.ts';
import { renderVerifier } from '../../src/proof/gates/verifier/evidence.ts';
import { filesCutFrom, inOrderOfInterest } from '../../src/proof/gates/verifier/subject.ts';
import { describeComparison } from '../../src/proof/gates/verifier/tools.ts';
import { aGoal, aProof, LIMITS, message, workAt } from '../support/goals.js';
import { meteredModel } from '../support/metered.js';
import { accept, call } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';

const numbered = (length, lineOf) => Array.from({ length }, (_, index) => lineOf(index));

const briefing = {
  ...Object.fromEntries(['requests', 'comments', 'boxes', 'remarks', 'leftOut'].map((name) => [name, []])),
  claim: { proposal: 'complete', summary: 'Done.' },
  onGates: () => ({ facts: '', guidance: '' }),
};
const subject = {
  intent: 'Fix',
  baseline: { commit: 'a', checks: [] },
  proof: aProof(),
  diffs: [],
  guides: [],
  changesCode: true,
};

function shown(before, after, limit = 12_000) {
  const pairs = pairLines(before.join('\n'), after.join('\n'));
  const differences = pairs.filter((pair) => pair.before !== pair.after);
  const [old, now] = [before, after].map((lines) => ({ outcome: 'passed', output: lines.join('\n') }));
  return describeComparison({ old, now, differences, same: pairs.length - differences.length }, 1, limit);
}

describe('a comparison shows', () => {
  const lines = numbered(5000, (index) => `f(${index}) => ${index}`);

  test('only the lines that differ, however many are the same', () => {
    expect(shown(lines, lines.with(2500, 'f(2500) => null')).split('\n')).toEqual([
      'Comparison 1 passes on the old code and passes on the new. Lines that are the same: 4999. Lines that differ: 1.',
      '1. f(2500) | old: 2500 | new: null',
    ]);
  });

  test('an added line by itself, and not all that follow it', () => {
    expect(shown(lines, lines.toSpliced(3, 0, 'A warning'))).toMatch(/differ: 1\.\n1\. new: A warning$/);
  });

  test('the place where a long line differs', () => {
    const start = `f(1) => ${'x'.repeat(2000)}`;
    expect(shown([`${start}old`], [`${start}new`])).toMatch(/f\(1\) \| old: x+…x+old \| new: x+…x+new$/);
  });

  test('a sample from all over, if too many differ', () => {
    const changed = lines.map((line) => `${line}!`);
    const text = shown(lines, changed, 3000);
    const rows = text.match(/^\d+/gm).map(Number);
    expect(text).toContain(`Only ${rows.length} rows are shown`);
    expect(rows.at(-1)).toBeGreaterThan(4800);
    for (const step of [2, 3, 4]) expect(new Set(rows.map((row) => row % step)).size).toBe(step);
    expect(text.length).toBeLessThan(3400);
  });
});

test.each(['locales/N.json', 'app/locales/N/common.js'])('source is shown whole beside 3,000 of %s', (pattern) => {
  const fileOf = (path, text) => `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${text}\n`;
  const source = fileOf('src/cart.js', numbered(400, (index) => `+const line${index} = ${index};`).join('\n'));
  const locales = numbered(3000, (index) => fileOf(pattern.replace('N', index), '+"total": "Summe"'));
  const diffs = inOrderOfInterest([...locales, fileOf('package-lock.json', '+{}\n'.repeat(50_000)), source].join(''));
  const { text } = fitSections(briefSections(briefing, { ...subject, diffs }, 100_000), 40_000);
  expect(text).toContain(`)\n${source}diff --git`);
  expect(text).toContain('more files are left out');
});

test('the files whose diff the verifier was not given whole are named, but for a lock file', async () => {
  const fileOf = (path, lines) => `diff --git a/${path} b/${path}\n${'+a line\n'.repeat(lines)}`;
  const diffs = inOrderOfInterest(fileOf('a.js', 10) + fileOf('b.js', 20_000) + fileOf('package-lock.json', 20_000));
  using scripted = await ScriptedModel.start(() => accept());
  const { model } = await meteredModel(scripted);
  const means = { tools: [], comparisons: [], hasTried: () => true, signal: new AbortController().signal };
  const { brief } = await verify({ model, secrets: new Secrets([]), briefing }, { ...subject, diffs }, means);
  expect(filesCutFrom(brief, diffs)).toEqual(['b.js']);
  const { gaps } = renderVerifier({ evidence: { comparisons: [], cutFiles: '`b.js`' } }, aProof());
  expect(gaps).toEqual([expect.stringContaining('may not have read all of the change to `b.js`')]);
});

test('past eight findings, each that is the first to name a comparison is still kept', async () => {
  const findings = [...numbered(9, () => 0), 1, 1, 2].map((comparison, index) => ({ text: `${index}`, comparison }));
  const given = JSON.stringify({ decision: 'reject', reason: 'It breaks.', findings });
  const review = await verdictTool(briefing, subject, [{}, {}]).run(given, {});
  expect(review.findings.map(({ text }) => text).join(' ')).toBe('0 1 2 3 4 5 6 7 9 11');
});

test('a claim keeps its reply to each of 200 requests', () => {
  const replies = numbered(200, (index) => ({ request: `R${index + 1}`, outcome: 'done', text: 'Done.' }));
  expect(fitClaim({ summary: '', replies }).replies).toEqual(replies);
});

test('three concerns are shown, those of the latest verdict first, and the others are counted', () => {
  const concerns = (length) => numbered(length, () => ({ text: 'Odd.' }));
  const findings = withAdded(withAdded([], concerns(2)), concerns(2));
  const labelsIn = (some) => describeOpenFindings(some).map((sentence) => /F\d|\d more/.exec(sentence)[0]);
  expect(labelsIn(findings)).toEqual(['F3', 'F4', 'F1', '1 more']);
  expect(labelsIn(findings.with(1, { ...findings[1], isClosed: true }))).toEqual(['F3', 'F1', 'F2']);
});

describe('a reproduced finding', () => {
  const reproduction = { command: 'false', output: { before: '', after: '' }, isRegression: false };
  const open = { label: 'F1', text: 'Odd.', reproduction };
  const contested = { ...open, contest: { why: 'It is meant.' } };
  const final = { ...open, contest: { ...contested.contest, isOverruled: true } };
  const proof = aProof({}, { gates: [{ gate: 'findings', outcome: 'held', code: CONTESTED }] });
  const held = aGoal({ status: 'blocked', work: workAt(), proof, findings: [contested] });
  const resumed = (goal) => transition(goal, { type: 'resume', grant: {} });

  test('is made final by a resume, unless the resume was the only way to go on', () => {
    const branch = { head: 'c', pushed: true, conflicts: [] };
    const push = { type: 'work_saved', branch, notes: [], push: { kind: 'push', parent: proof.commit, commit: 'c' } };
    expect(resumed(held).findings).toEqual([final]);
    expect(applyEvent(resumed(held), push).findings).toEqual([contested]);
    expect(applyEvent({ ...resumed(held), work: workAt('d') }, push).findings).toEqual([final]);
    expect(resumed({ ...held, requests: [{ state: 'new' }] }).findings).toEqual([contested]);
  });

  test.each([
    [true, [open]],
    [false, undefined],
  ])('goes with the commits to a new goal: %s', (reuseBranch, findings) => {
    const order = { kind: 'set', contract: held.contract, placement: { limits: LIMITS }, reuseBranch };
    expect(newGoal(message('m', order), order, { ...held, findings: [final] }).findings).toEqual(findings);
  });

  test('makes a claim that nothing needs to change go through the proof', async () => {
    const proposalWith = async (findings) => {
      const state = { goal: aGoal({ work: workAt('a', { pushed: false }), findings }), task: {} };
      const run = { state, repository: { changes: async () => [] } };
      return (await claimFor(run, { proposal: 'answered', summary: 'It works.' })).proposal;
    };
    expect([await proposalWith([]), await proposalWith([open])]).toEqual(['answered', 'complete']);
  });

  test("of a parallel step goes to its parent under a label of its own, with the worker's contest", () => {
    const parent = aGoal({ findings: [open], steps: { list: [] } });
    const { findings } = applyStepEvent(parent, { type: 'step_merged', id: 'S1', findings: [contested] });
    expect(findings).toEqual([{ ...contested, label: 'F2' }, open]);
  });
});

describe('with little budget,', () => {
  async function review(script) {
    using scripted = await ScriptedModel.start((request) => script(request, goal));
    const { model, goal } = await meteredModel(scripted, { limits: { tokens: 40_000 } });
    const tools = [defineTool('look', '', z.object({}), () => 'Nothing yet.')];
    const means = { tools, comparisons: [], hasTried: () => false, signal: new AbortController().signal };
    return {
      ...(await verify({ model, secrets: new Secrets([]), briefing }, subject, means)),
      repeated: scripted.repeated,
    };
  }

  test('a search that would use it all is stopped in time for the verdict', async () => {
    const script = ({ last, items }) =>
      last.includes('nearly spent') ? accept() : { ...call('look', { at: items.length }), thinking: 3000 };
    expect((await review(script)).verdict.decision).toBe('accept');
  });

  test('the findings of a verdict that is sent back are kept, once each', async () => {
    const verdictWith = (...findings) => call('verdict', { decision: 'accept', reason: 'Fine.', findings }).calls;
    const first = verdictWith({ text: 'Odd.' }, { text: 'Slow.', path: 'a.js', line: 2 });
    const { findings } = await review(() => ({
      calls: [...first, ...verdictWith({ text: 'Very slow.', path: 'a.js', line: 2 })],
    }));
    expect(findings.map(({ text }) => text)).toEqual(['Very slow.', 'Odd.']);
  });

  test('an acceptance stands if it cannot be asked for again', async () => {
    const script = (_, goal) => {
      goal.limits.tokens = 100;
      return accept();
    };
    expect(await review(script)).toMatchObject({ verdict: { decision: 'accept' }, isUntried: true, repeated: [] });
  });
});

test("the verifier is given only a glimpse of a lock file's diff", () => {
  const [, , generated] = inOrderOfInterest(`diff --git a/yarn.lock b/yarn.lock\n${'+hash\n'.repeat(5000)}`);
  expect(generated).toMatch(/^diff --git a\/yarn.lock/);
  expect(generated.length).toBeLessThan(3100);
});

test("the verifier hears the worker's reason for changing a test, though nothing needs approval", () => {
  const claim = { ...briefing.claim, changedTests: 'It depended on the order.' };
  expect(fitSections(briefSections({ ...briefing, claim }, subject, 100_000), 60_000).text).toContain(
    claim.changedTests,
  );
});
