import { fixBoth } from '../../support/example.js';
import { localLoop } from '../../support/local-loop.js';
import { accept, bash, blocked, call, complete, reject, roles, write } from '../../support/model/script.js';

const answered = (summary) => call('update_goal', { status: 'answered', summary });
const branchesOf = (loop) => loop.git.git('for-each-ref', '--format=%(refname:short)', 'refs/heads');

async function asked(worker, inputs) {
  const loop = await localLoop({ script: roles(worker), inputs });
  loop.model.readings = [{ intent: 'question' }];
  return loop;
}

test('a question is answered in prose although `setup` fails, and no check runs', async () => {
  await using loop = await asked([bash('ls'), { text: 'It sums prices.' }], {
    setup: 'echo no such registry; exit 1',
    checks: 'touch checked',
  });
  expect(await loop.say('/goal What does the cart do?')).toMatchObject({
    status: 'complete',
    reason: 'answered',
    answer: 'It sums prices.',
    turns: 1,
  });
  expect(loop.model.requests.map(({ role }) => role)).toEqual(['worker', 'worker']);
  expect(loop.model.requests[0].text).toMatch(/is a question.*`setup` fails.*no such registry/s);
  expect(loop.model.requests[1].last).not.toContain('checked');
  expect(loop.card).not.toContain('verifier');
});

test('a question that is asked back goes on with the reply, and a comment that overtakes an answer is heard', async () => {
  const overtaken = () => {
    loop.comment('Count the tests too.');
    return answered('One file.');
  };
  await using loop = await asked([write('a.txt', 'x'), blocked('Which folder?'), overtaken, answered('Two files.')]);
  expect(await loop.say('/goal How many files are there?')).toMatchObject({ reason: 'worker_blocked' });
  expect(loop.goal().work.patch).toBeUndefined();
  expect(await loop.say('/goal resume All of them')).toMatchObject({ reason: 'answered', answer: 'Two files.' });
  expect([branchesOf(loop), loop.model.requestsBy('verifier')]).toEqual(['main', []]);
});

test('a goal that needs no change ends as answered once no file is changed and the verifier agrees', async () => {
  const worker = [
    ...[write('try.js', '1'), answered('Fine.')],
    ...[bash('rm try.js'), answered('Still fine.')],
    answered('`total([])` gives 0.'),
  ];
  await using loop = await localLoop({ script: roles(worker, [reject('Nothing shows it.'), accept('I get 0 too.')]) });
  expect(await loop.say('/goal Fix the crash on an empty cart')).toMatchObject({
    status: 'complete',
    reason: 'answered',
    answer: '`total([])` gives 0.',
    turns: 3,
  });
  const { requests } = loop.model;
  expect(requests[2].last).toContain('files have changed, so they were not pushed');
  expect(loop.model.requestsBy('verifier')[0].text).toMatch(/Still fine.*needs no change/s);
  expect(loop.model.requestsBy('worker').at(-1).last).toContain('Nothing shows it.');
  expect([branchesOf(loop), loop.goal().proof]).toEqual(['main', undefined]);
  expect(loop.card).toMatch(/Answered.*the verifier agrees: I get 0 too/s);
});

test('a vague request is asked about, a guess leads the pull request, and work on the branch is never only answered', async () => {
  const guessed = call('update_goal', {
    status: 'continue',
    summary: 'Fixed.',
    assumptions: ['Discounts are in percent.'],
  });
  await using loop = await localLoop({
    script: roles([
      blocked('Which total? I propose the net one.'),
      fixBoth,
      guessed,
      answered('It is done.'),
      complete(),
    ]),
  });
  expect(await loop.say('/goal Make the total better')).toMatchObject({ reason: 'worker_blocked' });
  expect(loop.shown.notices).toEqual([expect.stringContaining('I propose the net one.')]);
  expect(await loop.say('/goal resume Yes')).toMatchObject({ reason: 'proven', turns: 3 });
  expect(loop.pull.body).toMatch(/^### .*\n\n\*\*Assumptions to check\*\*\n\n- Discounts are in percent\./);
});

test('a goal whose own check fails is never only answered', async () => {
  await using loop = await localLoop({ script: roles([answered('It is the machine.')]) });
  expect((await loop.say('/goal Make it pass\nCheck: `test -f done`\nBudget: 1 turn')).reason).toBe('max_turns');
});
