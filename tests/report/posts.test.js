import { reasons } from '../../src/lib/errors/reasons.ts';
import { commitMessage, wordsFromSummary } from '../../src/loop/checkpoint/commit-message.ts';
import { checkStatus, proofStatus } from '../../src/report/commit-status.ts';
import { checkReport } from '../../src/report/markdown/check.ts';
import { faultComment, helpComment, statusComment } from '../../src/report/markdown/comments.ts';
import { cardOf, commentOf, INSIDE_WORDS, pullBodyOf, site } from '../support/goal-reports.js';
import { aGoal, aProof, aRecipe, aTurn, workAt } from '../support/goals.js';

const PULL = { card: 5, pullRequest: { number: 2, url: 'https://github.com/a/b/pull/2' } };
const lint = { command: 'npm run lint', outcome: 'failed', advisory: true, exitCode: 1, seconds: 1, excerpt: '' };
const judged = (fields) => {
  const { gates } = aProof();
  const changes = { files: 1, added: 1, removed: 0 };
  return aTurn({ phase: 'judged', proposal: 'complete', checks: [], gates, changes, ...fields });
};

/** A goal that has stopped for `reason` after the last turn of `journal`. */
function stopped(reason, { journal = [judged()], ...fields } = {}) {
  const stop = { reason, detail: '' };
  const outbox = [{ kind: 'turn', turn: journal.at(-1).number, stop }];
  const { status } = reasons[reason];
  return aGoal({ status, stop, journal, outbox, work: workAt(), proof: aProof(), display: PULL, ...fields });
}
const postsOf = (goal) => ({ card: cardOf(goal), comment: commentOf(goal), pull: pullBodyOf(goal) });
const placesOf = (text, goal) =>
  Object.entries(postsOf(goal)).flatMap(([place, body]) => (body.includes(text) ? place : []));

test('no post in any state has a word that needs the manual, or an empty warning', () => {
  const { plan, baseline } = workAt();
  const leftToCi = [{ step: 'npm run e2e', why: 'It needs Docker.', from: 'ci.yml', kind: 'test' }];
  const work = workAt(undefined, {
    plan: { ...plan, checks: [lint], recipe: aRecipe({ leftToCi }) },
    baseline: { ...baseline, checks: [lint], setupFailure: 'No network' },
  });
  const proofs = [
    aProof({}, { checks: [lint] }),
    aProof({ witness: 'skipped' }, { witnesses: [] }),
    aProof({ tests: 'held', witness: 'held' }),
    aProof({ tests: 'held' }, { approvedBy: 'reviewer' }),
    aProof({ clean_room: 'failed' }, { verdict: undefined }),
  ];
  const goals = Object.keys(reasons).flatMap((reason) =>
    proofs.map((proof, index) => stopped(reason, { proof, work, checks: [lint], display: index % 2 ? {} : PULL })),
  );
  const posts = [
    ...goals.flatMap((goal) => [
      ...Object.values(postsOf(goal)),
      statusComment(goal, site, false),
      faultComment(goal.stop, site),
      proofStatus(goal),
    ]),
    ...[aGoal(), aGoal({ work, checks: [lint] })].flatMap((goal) => [cardOf(goal), pullBodyOf(goal)]),
    ...proofs.flatMap((proof) => [checkReport(proof, work.baseline, site), checkStatus(proof).description]),
    helpComment(site),
  ];
  const lines = new Set(posts.flatMap((post) => post.split('\n')));
  expect([...lines].filter((line) => INSIDE_WORDS.test(line) || line.trim() === '⚠️')).toEqual([]);
});

describe('a result is stated in full once:', () => {
  // The card's list of turns shows the start of each summary.
  const summary = `${'It is done. '.repeat(20)}THE END`;

  test('in the pull request, to which the card and the last comment link', () => {
    const leftOut = [{ path: 'ci.yml', why: 'it is protected', diff: '+THE PATCH\n' }];
    const goal = stopped('proven', { journal: [judged({ summary })], leftOut });
    expect([placesOf('THE END', goal), placesOf('THE PATCH', goal)]).toEqual([['pull'], ['pull']]);
    expect(placesOf('/pull/2), which describes the whole change', goal)).toEqual(['card', 'comment']);
    expect(placesOf('**Turn 1**', goal)).toEqual(['comment']);
  });

  test("a summary that the description stands for is only in the turn's comment", () => {
    const goal = stopped('proven', { journal: [judged({ summary, description: 'THE WHOLE' })] });
    expect([placesOf('THE END', goal), placesOf('THE WHOLE', goal)]).toEqual([['comment'], ['pull']]);
  });
});

test('a request for approval shows all that is to be approved, and calls no idle turn a change', () => {
  const note = `Known failures: ${'`tests/test_events.py::test_an_event_is_found_on_the_map`, '.repeat(19)}THE LAST`;
  const proof = aProof({ checks: 'held' });
  proof.gates = proof.gates.map((gate) => (gate.outcome === 'held' ? { ...gate, note } : gate));
  const journal = [judged({ description: 'Counts quantities.' }), judged({ number: 2, changes: undefined })];
  const body = pullBodyOf(stopped('needs_approval', { proof, journal }));
  expect(body).toContain('THE LAST');
  expect(body).not.toContain('Changed since');
});

describe('after a review has added a behaviour,', () => {
  const first = judged({ description: 'Counts quantities.' });
  const replies = [{ request: 'R1', outcome: 'done', text: 'An empty cart now costs nothing.' }];
  const bodyAfter = (fields) =>
    pullBodyOf(stopped('proven', { journal: [first, judged({ number: 2, summary: 'Done.', replies, ...fields })] }));

  test('a new description replaces the old', () => {
    const body = bodyAfter({ description: 'Totals are right, also for an empty cart.' });
    expect(body).toContain('Totals are right');
    expect(body).not.toMatch(/Counts quantities|Since that description/);
  });

  test('an old description is completed from the replies', () => {
    expect(bodyAfter()).toMatch(/Counts quantities[^]*Since that description.*\n\n> An empty cart now costs nothing/);
  });

  test.each([
    ['R1: Done', 'Address review comments'],
    ['**R1, R2:** fixed.', 'Address review comments'],
    ['R1: Handle an empty cart', 'Handle an empty cart'],
    ['Upload to R2: retry twice', 'Upload to R2: retry twice'],
  ])('the words %j title a commit %j', (words, subject) => {
    const messages = [words, wordsFromSummary(words, 'Fix the cart', [])].map((text) =>
      commitMessage(aGoal(), text, {}),
    );
    expect(messages.map((message) => message.split('\n')[0])).toEqual([subject, subject]);
  });
});

test('faults that were not tried are told among the gaps, and not also among what was shown', () => {
  const mutation = { caught: 8, survivors: [], discarded: 0, untried: 2, seconds: 1 };
  const gates = [{ gate: 'mutation', title: 'Faults', outcome: 'skipped', note: '', evidence: { mutation } }];
  const stop = { reason: 'proven', detail: '' };
  const body = pullBodyOf({ ...aGoal(), status: 'complete', stop, proof: aProof({}, { gates }) });
  expect(body.match(/(?:lack of|no) time/g)).toEqual(['no time']);
});
