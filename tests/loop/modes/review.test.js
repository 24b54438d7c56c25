import { applyEvent } from '../../../src/goal/state/events.ts';
import { applyMessage } from '../../../src/goal/state/orders.ts';
import { modes } from '../../../src/loop/modes/index.ts';
import { hunksIn, isInDiff } from '../../../src/loop/modes/review/hunks.ts';
import { reviewOrder } from '../../../src/loop/modes/review/index.ts';
import { resultOf } from '../../../src/loop/modes/review/result.ts';
import { findingComment, reviewBody } from '../../../src/report/markdown/review.ts';
import { resolveSettings } from '../../../src/settings/settings.ts';
import { site } from '../../support/goal-reports.js';
import { aGoal, aProof, message, workAt } from '../../support/goals.js';

const diffAt = (line) => `diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/old.js b/new.js
similarity index 100%
rename from old.js
rename to new.js
diff --git a/my cart.js b/my cart.js
--- a/my cart.js\t
+++ b/my cart.js\t
@@ -${line},2 +${line},2 @@
 a
--- b
+++ c
@@ -40 +40,2 @@
 d
+e
\\ No newline at end of file
diff --git a/gone.js b/gone.js
deleted file mode 100644
--- a/gone.js
+++ /dev/null
@@ -1 +0,0 @@
-f
`;
const hunks = hunksIn(diffAt(10));

test.each([
  [{ line: 10, endLine: 11 }, true],
  [{ line: 41 }, true],
  [{ line: 12 }, false],
  [{ line: 11, endLine: 40 }, false],
  [{}, false],
  [{ path: 'gone.js', line: 1 }, false],
])('a comment on %j can be made: %s', (place, wanted) => {
  expect(isInDiff(hunks, { path: 'my cart.js', ...place })).toBe(wanted);
});

test('a hunk that has only moved is the same hunk', () => {
  expect(hunksIn(diffAt(20)).map(({ digest }) => digest)).toEqual(hunks.map(({ digest }) => digest));
  expect(new Set(hunks.map(({ digest }) => digest)).size).toBe(3);
});

const review = { commit: 'c'.repeat(40), text: '', pull: 2 };
const reviewed = { reason: 'reviewed', detail: '' };
const reproduction = { command: 'false', output: { before: 'a', after: 'b' }, isRegression: true };
const fault = { label: 'F1', text: 'It breaks.', path: 'my cart.js', line: 10, reproduction };

function resultWith(proof, earlier, tested = []) {
  const { plan, baseline } = workAt();
  const seen = { proof, plan, baseline, results: [], hunks, tested };
  return resultOf({ ...seen, goal: { findings: earlier?.findings }, review: { ...review, history: earlier?.history } });
}

test("a finding on a fork's pull request asks for no reply, which would start no job", () => {
  expect(findingComment(fault, site)).toContain('Reply `/goal fix this`');
  expect(findingComment(fault, site, true)).toMatch(/<sub>For a patch, .* as an ordinary comment\.<\/sub>$/);
});

test('only a suggestion that was tested is shown, and only on lines of one hunk', () => {
  const suggested = (endLine, tested) => {
    const proof = aProof({}, { findings: [{ ...fault, suggestion: 'x = "```"', endLine }] });
    const [finding] = resultWith(proof, undefined, tested).report.findings;
    return [finding.isInDiff, finding.endLine, /^`{4}(\w+)\nx =/m.exec(findingComment(finding, site))?.[1]];
  };
  expect(suggested(11, ['F1'])).toEqual([true, 11, 'suggestion']);
  expect(suggested(40, ['F1'])).toEqual([false, 40, 'text']);
  expect(suggested(40, [])).toEqual([true, undefined, undefined]);
});

test('three concerns are told, and no note is told twice, even if its line has moved', () => {
  const proofAt = (line, findings) => {
    const mutation = {
      caught: 1,
      survivors: [{ path: 'a.js', line, from: '<', to: '>' }],
      discarded: 0,
      untried: 0,
      seconds: 1,
    };
    const gates = [{ gate: 'mutation', outcome: 'skipped', note: '', evidence: { mutation } }];
    return aProof({}, { gates, findings });
  };
  const concerns = [1, 2, 3, 4].map((number) => ({ label: `F${number}`, text: `Concern ${number}` }));
  const first = resultWith(proofAt(3, concerns));
  expect(first.report.sections.map(({ title, notes }) => [title, notes.length])).toEqual([
    ["Changed lines that the change's tests do not guard", 1],
    ['Concerns', 3],
  ]);
  expect(
    resultWith(proofAt(9, [{ label: 'F5', text: 'Concern 1' }, ...first.findings]), first).report.sections,
  ).toEqual([]);
});

test('a finding that was dismissed is not told again with another command', () => {
  const dismissed = { ...fault, isClosed: true };
  const again = { ...fault, label: 'F2', reproduction: { ...reproduction, command: 'exit 1' } };
  const { report } = resultWith(aProof({}, { findings: [again, dismissed] }), { findings: [dismissed] });
  expect(report).toMatchObject({ findings: [], outcome: 'open' });
});

test('a review in which the verifier ran nothing does not pass, and says so', () => {
  const { report } = resultWith(aProof());
  expect(report.outcome).toBe('open');
  expect(reviewBody(aGoal({ review }), report, reviewed, site)).toContain('only read the change, and ran nothing');
});

test('a review says which files the model was not given whole', () => {
  const evidence = { comparisons: [], cutFiles: '`b.js`' };
  const { report } = resultWith(aProof({}, { gates: [{ gate: 'verifier', outcome: 'passed', note: '', evidence }] }));
  expect(reviewBody(aGoal({ review }), report, reviewed, site)).toMatch(/with notes[^]*Not read[^]*too long.*`b.js`/);
});

test.each([8, 24])('%d of the longest findings all fit into one body', (length) => {
  const long = (size) => '`x'.repeat(size / 2);
  const huge = { command: long(12_000), output: { before: long(2000), after: long(2000) }, isRegression: true };
  const findings = Array.from({ length }, (_, index) => ({
    label: `F${index}`,
    text: 'x'.repeat(600),
    reproduction: huge,
  }));
  const body = reviewBody(aGoal({ review }), resultWith(aProof({}, { findings })).report, reviewed, site);
  expect([body.length < 65_000, body.match(/Regression/g).length]).toEqual([true, length]);
});

const orderFor = (text, inputs = {}) =>
  reviewOrder(
    resolveSettings(inputs, ''),
    { name: '2', title: 'Review', base: 'main', branch: 'theirs' },
    { ...review, text },
  );

test.each([
  ['', {}, 3],
  ['', { 'max-cost': '8' }, 8],
  ['--max-cost 1', { 'max-cost': '8' }, 1],
  ['the parser\nBudget: $5', {}, 5],
])('%j with %j may cost $%d', (text, inputs, cost) => {
  expect(applyMessage(aGoal({ review }), message('again', orderFor(text, inputs))).limits.cost).toBe(cost);
});

test('the next review keeps the findings and a report that is not posted yet, and starts with nothing spent', () => {
  const result = resultWith(aProof({}, { findings: [fault] }));
  const running = aGoal({ review: { ...review, result }, spent: { turns: 0, tokens: 9, minutes: 1, cost: 1 } });
  const stopped = applyEvent(running, { type: 'stopped', stop: reviewed, sent: [] }, modes);
  expect(applyMessage(stopped, message('again', orderFor('')))).toMatchObject({
    status: 'active',
    spent: { cost: 0 },
    findings: [fault],
    review: { history: { refuted: [review.commit] } },
    outbox: [{ kind: 'review', report: { findings: [fault] } }],
  });
});

test('the table of differences repeats no finding, and has two rows at most that the author asked for', () => {
  const row = (input, isAsked) => ({ input, before: 'a', after: 'b', isAsked });
  const differences = [row('f(1)', true), row('f(2)', true), row('f(3)', true), row('f(4)', false), row('f(5)', false)];
  const finding = { ...fault, reproduction: { ...reproduction, output: { before: 'f(4) => a', after: 'f(4) => b' } } };
  const { report } = resultWith(aProof({}, { findings: [finding] }));
  const body = reviewBody(aGoal({ review }), { ...report, differences }, reviewed, site);
  expect(body.match(/f\(\d\)/g)).toEqual(['f(5)', 'f(1)', 'f(2)']);
});

test.each([
  ['uncovered', 'Not run'],
  ['failing', 'Tests that were weakened or changed'],
])('an edited test that is %s is told under "%s"', (code, title) => {
  const gates = [{ gate: 'tests', outcome: 'held', code, note: 'It changed.', paths: ['a.test.js'] }];
  expect(resultWith(aProof({}, { gates })).report.sections.map((section) => section.title)).toEqual([title]);
});
