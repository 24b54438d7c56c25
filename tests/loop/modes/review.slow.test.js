import { CI, job as jobOf, workflow } from '../../recipe/workflows.js';
import { LEAN } from '../../support/cart-world.js';
import { people } from '../../support/github/hub.js';
import { accept, call, complete, inOrder, roles, write } from '../../support/model/script.js';
import { hasSandbox } from '../../support/scratch.js';
import { cartWith, SUITE, shop, TESTED, testOf } from '../../support/shell-shop.js';
import { Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';
import { World } from '../../support/world.js';

/** The change counts quantities, and breaks the call that gives none. */
const NO_QUANTITY = '. src/cart.sh; total 350 2>/dev/null; [ "$(total 350)" = 350 ]';
const NO_RECEIPT = 'sh src/receipt.sh 2>/dev/null';
const RIGHT = cartWith('$1 * ${2:-1}');
const files = { ...shop, 'src/receipt.sh': '. src/cart.sh\ntotal 5\n' };

const compare = (command) => call('compare', { command });
const verdict = (findings, more) => call('verdict', { decision: 'reject', reason: 'It breaks.', findings, ...more });
const inCart = { text: 'With no quantity, `total` fails. @maintainer', path: 'src/cart.sh', line: 1, comparison: 1 };
const finds = (finding) => [compare(NO_QUANTITY), verdict([{ ...inCart, ...finding }])];

/** The test in a terminal, and that of a fork, review in the sandbox. */
async function worldWithPull(script) {
  const world = await World.create({ files, script, speed: 4, inputs: { ...LEAN, checks: SUITE, sandbox: 'off' } });
  const head = world.git.push('theirs', TESTED, { onto: world.base });
  world.hub.issues.get(1).body = 'Three of a thing cost as much as one.';
  world.hub.openPull({ branch: 'theirs', title: 'Count quantities', body: 'Fixes #1' });
  return Object.assign(world, { head });
}

test('a review is posted once and changes nothing, the next tells only what is new, and a finding binds its fix', async () => {
  const concern = { text: 'The name says nothing of quantities.', path: 'src/cart.sh', line: 1 };
  const first = verdict([
    { ...inCart, suggestion: RIGHT },
    { text: 'The receipt fails.', path: 'src/receipt.sh', line: 2, comparison: 2, suggestion: 'true' },
    concern,
  ]);
  using world = await worldWithPull(roles([], [compare(NO_QUANTITY), compare(NO_RECEIPT), first]));
  const { hub, git, model, head } = world;
  hub.interfere = ({ name }) => (name === 'pulls/create-review' ? { after: () => {} } : undefined);

  const job = await world.run(hub.comment(2, '/goal review this PR'));
  expect(job.outputs).toMatchObject({ status: 'complete', reason: 'reviewed', commit: head, 'pull-request': '2' });
  expect(model.triaged).toEqual([]);
  expect(model.requests[0].text).toMatch(/review someone's pull request.*Three of a thing cost as much as one/s);
  expect(hub.reviews).toMatchObject([{ state: 'COMMENTED', commit_id: head }]);
  const [{ body }] = hub.reviews;
  expect(body).toMatch(/2 faults reproduced.*counts quantities.*F2: Regression\*\* in `src\/receipt.sh:2`.*Concerns/s);
  expect(body).not.toContain('With these lines');
  expect(hub.lineComments).toMatchObject([{ path: 'src/cart.sh', line: 1 }]);
  const [thread] = hub.lineComments;
  expect(thread.body).toContain(`\`\`\`suggestion\n${RIGHT}\`\`\``);
  expect(thread.body).not.toContain('@maintainer');
  expect([git.tip('theirs'), git.branches().length, world.pull.labels, hub.thread(2).length]).toEqual([head, 2, [], 1]);
  expect(git.git('rev-list', 'refs/goals/review.2')).not.toContain(head);
  expect(world.goal('2')).toBeUndefined();
  expect(world.goal('review.2').spent.cost).toBeCloseTo(model.billed.cost);

  await world.run(hub.review(2, 'COMMENTED', { body: 'I would rename this.' }));
  await world.run(hub.schedule());
  await world.run(hub.comment(2, '/goal check'));
  expect([model.requests.length, model.triaged, hub.dispatches]).toEqual([3, [], []]);
  expect(hub.statuses).toMatchObject(Array.from({ length: 2 }, () => ({ sha: head, state: 'failure' })));
  expect(world.posted(/./, 2)).toEqual([expect.stringMatching(/Not proven.*still fails\. F1/s)]);

  // A force-push puts the receipt right, and leaves the other fault.
  const receipt = { 'src/receipt.sh': '. src/cart.sh\ntotal 5 1\n' };
  git.push('theirs', { ...TESTED, ...receipt }, { onto: world.base, message: 'Again' });
  model.script = inOrder([compare(NO_QUANTITY), verdict([inCart, { ...concern, text: 'An odd name.' }])]);
  await world.run(hub.comment(2, '/goal review'));
  expect(model.requests.at(-1).text).toContain('New in the diff: `src/receipt.sh:1-2`.');
  const second = hub.reviews.at(-1).body;
  expect(second).toMatch(/1 earlier fault not fixed.*Fixed: F2\. Not fixed: F1\./s);
  expect([second.includes('Concerns'), hub.lineComments.length, hub.resolved.size]).toEqual([false, 1, 0]);

  model.script = roles([complete('Nothing to do.'), write('src/cart.sh', RIGHT), complete()]);
  const reply = { user: people.maintainer, comments: [{ in_reply_to_id: thread.id, body: '/goal fix this' }] };
  await world.run(hub.review(2, 'COMMENTED', reply));
  const { status, journal, findings } = world.goal('2');
  expect(journal[0].gates.at(-1)).toMatchObject({ gate: 'findings', outcome: 'failed' });
  expect([status, findings]).toMatchObject(['complete', [{ reproduction: { command: NO_QUANTITY, isFixed: true } }]]);

  hub.resolved.clear();
  model.script = inOrder([compare(NO_QUANTITY), accept()]);
  await world.run(hub.comment(2, '/goal review'));
  const last = hub.reviews.at(-1).body;
  expect(last.split('\n').filter(Boolean).slice(1)).toEqual([
    '### ✅ Review: nothing new to report',
    expect.stringContaining('Fixed: F1.'),
    expect.stringMatching(/^<sub>/),
  ]);
  expect([...hub.resolved]).toEqual([thread.id]);
});

test('words that ask for a review get one, which survives a crash, a stop and the end of its budget', async () => {
  using world = await worldWithPull(inOrder(finds({ suggestion: cartWith('350') })));
  const { hub, model } = world;
  model.readings = [{ intent: 'review' }, { intent: 'review' }];
  await world.run(hub.comment(2, '/goal is this safe to merge?'));
  // The suggestion makes the command pass, and breaks the tests.
  expect(hub.lineComments).toMatchObject([{ body: expect.not.stringContaining('With these lines') }]);
  expect([world.posted(/./, 2), world.pull.labels]).toEqual([[], []]);
  expect(world.goal('2').status).toBe('cleared');
  expect(world.goal('2').spent.cost + world.goal('review.2').spent.cost).toBeCloseTo(model.billed.cost, 6);

  const asked = model.requests.length;
  model.script = () => ({ text: 'Thinking', cut: 'stall' });
  const killed = world.start(hub.comment(2, '/goal review'), { ownProcess: true });
  await until(() => model.requests.length > asked);
  killed.stop();
  await killed.done;
  await world.run(hub.schedule());
  const running = world.start(hub.dispatches[0]);
  await until(() => model.requests.length > asked + 1);
  await world.run(hub.comment(2, '/goal stop'));
  expect((await running.done).outputs).toMatchObject({ status: 'cleared' });
  expect([hub.reviews.length, world.posted(/./, 2)]).toEqual([1, [expect.stringContaining('The review is stopped.')]]);

  model.script = () => ({ ...compare('echo x'), thinking: 3000 });
  const job = await world.run(hub.comment(2, '/goal review\nBudget: 2500 tokens'));
  expect(job.outputs).toMatchObject({ reason: 'max_tokens' });
  expect(hub.reviews.at(-1).body).toMatch(/Not fixed: F1.*No model has read the change.*ended early\. Out of tokens/s);
});

test('in a terminal, a broken check hides nothing else, and a failure of the base is not laid on the author', async () => {
  const red = {
    'test/old.sh': testOf('was red before', 'false'),
    'test/one.sh': testOf('one', '[ "$(total 1)" = 1 ]'),
  };
  const old = { ...files, ...red, 'test/flat.sh': testOf('is flat', '[ "$(total 7 2)" = 7 ]') };
  using terminal = await Terminal.create({ files: old, script: inOrder(finds({ suggestion: RIGHT })) });
  const flags = ['--checks', SUITE, '--setup', 'none', ...(hasSandbox() ? [] : ['--sandbox', 'off'])];
  terminal.git('switch', '--create', 'theirs');
  terminal.commit({ ...TESTED, 'test/flat.sh': testOf('is flat', 'true') });

  const { stdout, exitCode } = await terminal.run(['review', 'theirs', ...flags]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /1 fault reproduced, the checks fail.*counts quantities.*F1: src\/cart.sh:1.*With these lines/s,
  );
  expect(stdout).toContain('with these new failures: `one`.');
  expect(stdout).toMatch(/weakened or changed:\n- .*test\/flat.sh/);

  terminal.commit({ 'src/cart.sh': RIGHT });
  terminal.model.script = inOrder([compare(NO_QUANTITY), accept()]);
  const result = await terminal.json(['review', 'theirs', 'the', 'defaults', ...flags]);
  expect(result).toMatchObject({ exitCode: 0, reason: 'reviewed', review: { outcome: 'open', findings: [] } });
  expect(result.review.summary).toContain('fail only as they do on the merge base');
  expect(terminal.model.requests.at(-1).text).toContain('who asked for this review: the defaults');
  expect(terminal.git('branch', '--format=%(refname:short)').split('\n')).toEqual(['main', 'theirs']);
});

(hasSandbox() ? describe : describe.skip)("where CI's steps can be tried,", () => {
  test('a review keeps the recipe for the next', async () => {
    const ci = { [CI]: JSON.stringify(workflow({ test: jobOf([SUITE]) })) };
    using terminal = await Terminal.create({
      files: { ...files, ...ci },
      script: inOrder([compare('true'), accept()]),
    });
    terminal.git('switch', '--create', 'theirs');
    terminal.commit({ 'README.md': 'A shop.\n' });
    await terminal.run(['review', 'theirs']);
    expect(terminal.git('show', 'refs/goals/repository.memory:memory.json')).toContain(SUITE);
  });
});
