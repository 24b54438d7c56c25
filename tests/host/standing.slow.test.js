import { idForName } from '../../src/goal/state/goal-id.ts';
import { hostWorld } from '../support/cart-world.js';
import { people } from '../support/github/hub.js';
import { bash, blocked, carryOn, complete, roles, write } from '../support/model/script.js';

const files = { 'lint.txt': 'clean\n' };
const inputs = { objective: 'Lint is clean.\nCheck: `grep -qx clean lint.txt`', name: 'lint' };
const mends = () => roles([write('lint.txt', 'clean\n'), complete()]);

test('a standing goal works only on the nights that call for it', async () => {
  using world = await hostWorld({ files, inputs });
  const { hub, git, model } = world;
  const night = async (outputs) => expect((await world.run(hub.schedule())).outputs).toMatchObject(outputs);
  /** The second night meets whatever the first one stored. */
  const quietNights = async (outputs) => {
    const activity = () => [model.requests.length, hub.comments.length, hub.issues.size];
    const before = activity();
    await night(outputs);
    await night(outputs);
    expect(activity()).toEqual(before);
  };
  const breakIt = (text) => {
    model.script = mends();
    git.push('main', { 'lint.txt': text });
  };
  const holds = { status: 'complete', reason: 'holds', goal: 'lint', tokens: '0' };

  await quietNights(holds);
  expect(git.git('for-each-ref', 'refs/goals')).toBe('');

  breakIt('dirty\n');
  await night({ reason: 'proven', branch: 'goal/lint-lint-is-clean', 'pull-request': '3' });
  expect(world.pull.body).toContain('Closes #2');
  await quietNights({ reason: 'proven', 'pull-request': '3' });

  git.push('main', files);
  hub.close(3, { merged: true });
  hub.close(2);
  await quietNights(holds);

  breakIt('dirty again\n');
  await night({ reason: 'proven', branch: 'goal/lint-lint-is-clean-2', 'pull-request': '4', turns: '1' });
  expect(hub.issues.get(2).state).toBe('open');
  git.push('main', { 'other.txt': 'Before the rejection' });
  await world.run(hub.close(4));
  await quietNights({ status: 'complete' });

  // The times of a commit and of a closing have whole seconds.
  world.clock.skipped += 2000;
  git.push('main', { 'other.txt': 'After the rejection' });
  model.script = roles([blocked('Which linter?')]);
  await night({ status: 'blocked', reason: 'worker_blocked' });
  await quietNights({ status: 'blocked' });

  git.push('main', files);
  await quietNights(holds);
  expect(world.posted(/^card/, 2)).toEqual([expect.stringContaining('the checks now pass on the base')]);
  expect(hub.issues.size - hub.pulls.length).toBe(2);
});

test('the same objective carries on with the same meters, and takes commands on its tracking issue', async () => {
  using world = await hostWorld({
    files: { 'lint.txt': 'dirty\n' },
    speed: 20,
    script: roles([write('a.txt', 'x'), carryOn()]),
  });
  const run = () => world.run(world.hub.schedule(), { inputs: { objective: inputs.objective, 'max-turns': '1' } });
  // The answer to opening the issue is lost.
  world.hub.interfere = ({ name }) => (name === 'issues/create' ? { after: () => {} } : undefined);
  const { goal } = (await run()).outputs;
  await world.run(world.hub.comment(2, `/goal edit ${inputs.objective}\nMust not: change \`docs/\``));
  expect((await run()).outputs).toMatchObject({ goal, status: 'budget_limited', turns: '1' });
  expect(world.goal(goal).contract.protect).toEqual(['docs/']);

  const forged = world.hub.openIssue({ body: world.hub.issues.get(2).body, user: people.stranger });
  expect((await world.run(world.hub.comment(forged.number, '/goal clear'))).outputs.status).toBe('none');
  world.model.script = mends();
  expect((await world.run(world.hub.comment(2, '/goal resume'))).outputs).toMatchObject({
    goal,
    status: 'complete',
    turns: '2',
    'pull-request': '3',
  });
});

test("an objective on a stranger's event, and a name alone, start nothing", async () => {
  using world = await hostWorld({ files });
  const opened = world.hub.event('issues', 'opened', { issue: world.hub.issues.get(1), sender: people.stranger });
  expect((await world.run(opened, { inputs: { objective: 'Fix it' } })).outputs.status).toBe('none');
  expect(await world.run(world.hub.schedule(), { inputs: { name: 'lint' } })).toMatchObject({
    exitCode: 1,
    log: expect.stringContaining('`name` needs an `objective`'),
  });
});

test("a matrix and other goals at once never touch each other's state", async () => {
  const names = ['lint (packages/a)', 'lint (packages-a)', '1'];
  const issues = Number(process.env.GOALS ?? 4) - names.length;
  const script = roles(({ items, text }) =>
    items.length === 2 ? bash(`touch ${/own-\d+/.exec(text)[0]}`) : complete(),
  );
  using world = await hostWorld({ files, script, speed: issues > 5 ? 1 : 4 });
  const objective = (index) => `Add a file.\nCheck: \`test -e own-${index}\``;
  while (world.hub.issues.size < issues) world.hub.openIssue();

  // The jobs of a matrix share their run's id.
  const jobs = await Promise.all([
    ...names.map((name, index) =>
      world.run(world.hub.schedule(), { run: 9, inputs: { name, objective: objective(index) } }),
    ),
    ...Array.from({ length: issues }, (_, index) =>
      world.run(world.hub.comment(index + 1, `/goal ${objective(names.length + index)}`)),
    ),
  ]);
  for (const [index, { outputs }] of jobs.entries()) {
    expect(outputs).toMatchObject({
      reason: 'proven',
      turns: '1',
      goal: index < names.length ? idForName(names[index]) : `${index - names.length + 1}`,
    });
    expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe(`own-${index}`);
  }
  const goals = jobs.map(({ outputs }) => world.goal(outputs.goal));
  for (const pick of [
    ({ thread }) => thread,
    ({ display }) => display.card,
    ({ display }) => display.pullRequest.number,
  ])
    expect(new Set(goals.map(pick)).size).toBe(jobs.length);
  expect(goals.reduce((sum, { spent }) => sum + spent.tokens, 0)).toBe(world.model.billed.tokens);
}, 900_000);
