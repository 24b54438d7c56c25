import { bareWorld } from '../../support/bare-world.js';
import { bash, blocked, complete, roles } from '../../support/model/script.js';
import { sharedRun } from '../../support/shared-run.js';
import { plan, serveDispatches, stepOf, stepScript, stepWorker } from '../../support/steps.js';
import { Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';

const BRANCH = 'goal/1-do-the-parts';
const files = { 'README.md': 'A shop\n', 'list.txt': 'start\n' };
const part = (id) => `mkdir -p parts; echo ${id} > parts/${id}`;
const open = (script, { inputs, ...options } = {}) =>
  bareWorld({
    files,
    script,
    speed: 2,
    inputs: { checks: 'test ! -e BROKEN', 'max-minutes': '1000', ...inputs },
    ...options,
  });
const partsOf = (world) => world.git.files(BRANCH).flatMap((path) => /^parts\/(.*)/.exec(path)?.[1] ?? []);
const states = (world) => world.goal().steps.list.map(({ state }) => state);
const asked = (world, id) => world.model.requestsBy('worker').filter((request) => stepOf(request) === id);

async function approved(world, lines = 'Parallel: 2') {
  expect((await world.say(`/goal Do the parts\n${lines}`)).outputs).toMatchObject({
    status: 'blocked',
    reason: 'plan_ready',
  });
  world.clock.skipped += 2000;
  return world.hub.comment(1, '/goal approve');
}

describe('three steps that run side by side and collide, and a fourth after two of them', () => {
  const CHECK = 'test ! -e one -o ! -e two';
  const RESOLVE = "sed -i -E '/^(<{7}|={7}|>{7})/d' list.txt; rm -f two";
  const WORK = {
    a: 'echo first >> list.txt; touch one',
    b: 'echo text >> list.txt',
    c: 'touch two',
    last: 'test -e parts/a -a -e parts/b',
  };
  const played = sharedRun(async () => {
    const arrived = new Set();
    const meet = async (id, { text }) => {
      arrived.add(id);
      // The goal's branch appears when the first step is merged.
      await until(() => arrived.size >= 3 && (id === 'a' || world.git.tip(BRANCH)));
      const command = text.includes('could not be merged') || text.includes('conflict markers') ? RESOLVE : WORK[id];
      return bash(`${command} && { ${part(id)}; }\necho ran`);
    };
    const planner = [
      plan({ a: ['b'], b: ['a'] }),
      plan({ a: ['nothing'] }),
      plan(Object.fromEntries(Array.from({ length: 51 }, (_, index) => [index, []]))),
      plan({ everything: [] }),
      plan({ a: [], b: [], c: [], last: ['a', 'b'] }),
    ];
    const world = await open(roles(stepWorker(meet), undefined, { planner }), { inputs: { checks: CHECK } });
    using runners = serveDispatches(world);
    await world.say('/goal Do the parts\nParallel: 3\nCheck: `test -e parts/last`');
    const { reason } = (await world.say('/goal resume split it further')).outputs;
    const planned = { reason, card: world.card, branches: world.git.branches(), calls: [...world.model.requests] };
    world.clock.skipped += 2000;
    const { outputs } = await world.say('/goal approve');
    return { world, planned, outputs, jobs: await runners.idle() };
  });

  test('a faulty plan is sent back, and no work starts before a plan is approved', async () => {
    const { reason, card, branches, calls } = (await played()).planned;
    expect(calls.slice(1, -1).map(({ last }) => last)).toEqual(
      ['cycle: a, b', 'id "nothing"', 'the most is 50'].map((words) => expect.stringContaining(words)),
    );
    expect(calls.at(-1).text).toMatch(/Your last plan[^]*everything[^]*split it further/);
    expect(card).toMatch(/`last` Do part last. \(after a, b\)[^]*```mermaid[^]*s1 --> s4/);
    expect([reason, branches, calls.filter(({ role }) => role === 'worker')]).toEqual(['plan_ready', ['main'], []]);
  });

  test('the steps keep their order, and the whole is proven', async () => {
    const { world, outputs, jobs } = await played();
    // Four steps, two of them again, and the whole.
    expect(outputs).toMatchObject({ reason: 'proven', turns: '7', commit: world.git.tip(BRANCH) });
    expect(jobs.map(({ exitCode }) => exitCode)).toEqual(jobs.map(() => 0));
    expect(jobs.filter((job) => job.outputs.status === 'complete')).toHaveLength(1);
    expect([partsOf(world), world.git.branches().sort()]).toEqual([
      ['a', 'b', 'c', 'last'],
      [BRANCH, 'main'],
    ]);
    expect(world.git.git('for-each-ref', '--format=%(refname)', 'refs/goals/')).toBe('refs/goals/1');
    expect([world.hub.pulls.length, world.posted(/^card/).length, world.pull.draft]).toEqual([1, 1, false]);
    expect(Number(outputs.tokens)).toBe(world.model.billed.tokens);
    expect(world.goal().charges.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(world.model.billed.cost, 9);
    expect(asked(world, 'a')[0].text).toContain('# Goal\nDo part a.\n');
    expect(world.model.requests.at(-1).text).toMatch(/# Goal\nDo the parts[^]*parts\/a[^]*parts\/last/);
  });

  test("a step's worker resolves a conflict, and repairs what fails only once it is merged", async () => {
    const { world } = await played();
    expect(world.git.read(BRANCH, 'list.txt').split('\n').sort()).toEqual(['first', 'start', 'text']);
    expect(asked(world, 'c').at(-1).text).toContain(`Together with the other steps' work, \`${CHECK}\` fails.`);
    const onTheBranch = world.git.git('rev-list', '--first-parent', BRANCH).split('\n');
    expect(
      onTheBranch.filter((commit) => ['one', 'two'].every((name) => world.git.files(commit).includes(name))),
    ).toEqual([]);
  });
});

test('a blocked step asks once and holds up only those after it, even on a single runner', async () => {
  const command = async (id, { text }) => {
    if (id !== 'a' || text.includes('use blue')) return bash(`${part(id)}; echo ran`);
    // The job that was asked for stays in its queue for longer than the goal's run waits.
    await until(() => world.hub.dispatches.length > 0);
    world.clock.skipped += 61_000;
    return blocked('Which colour?');
  };
  using world = await open(stepScript({ a: [], b: [], c: ['a'] }, command));
  expect((await world.run(await approved(world))).outputs.reason).toBe('worker_blocked');
  expect([states(world), partsOf(world)]).toEqual([['held', 'merged', 'waiting'], ['b']]);
  expect(world.posted(/^(?!card)/).filter((body) => body.includes('Which colour?'))).toHaveLength(1);

  expect((await world.say('/goal resume use blue')).outputs.status).toBe('complete');
  expect(partsOf(world)).toEqual(['a', 'b', 'c']);
  // The jobs that were asked for leave their queue at last.
  expect(await world.run(world.hub.dispatches[0])).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
});

test('steering, pause, resume and clear reach every step', async () => {
  using world = await open(
    stepScript({ a: [], b: [] }, (id) => bash(`${part(id)}; sleep 1`, 60 + world.model.requests.length)),
    { speed: 4 },
  );
  using runners = serveDispatches(world);
  const hear = (words) => until(() => ['a', 'b'].every((id) => asked(world, id).at(-1)?.text.includes(words)));
  const job = world.start(await approved(world));
  await hear('Do part');
  world.hub.comment(1, 'Mind the gap.');
  await hear('Mind the gap.');
  world.hub.comment(1, '/goal pause');
  const { outputs } = await job.done;
  expect([outputs.reason, states(world)]).toEqual(['requested', ['waiting', 'waiting']]);
  expect(Number(outputs.tokens)).toBeGreaterThanOrEqual(world.model.billed.tokens);
  expect(world.git.files(`${BRANCH}-step-2`)).toContain('parts/b');

  const again = world.start(world.hub.comment(1, '/goal resume go on now'));
  await hear('go on now');
  world.hub.comment(1, '/goal clear');
  expect((await again.done).outputs.status).toBe('cleared');
  const calls = world.model.requests.length;
  await runners.idle();
  expect([world.model.requests.length, states(world)]).toEqual([calls, ['waiting', 'waiting']]);
  expect(world.lastComment).toContain(`stays on \`${BRANCH}-step-1\`, \`${BRANCH}-step-2\`.`);
});

test('the wall holds, and most of the budget is used, whichever jobs die', async () => {
  let calls = 0;
  const spend = () => {
    if (++calls === 3) world.jobs.at(-1).stop();
    if (calls === 7) world.jobs[1].stop();
    return { ...bash(`echo ${calls} >> notes-${calls}`), thinking: 16_000 };
  };
  using world = await open(stepScript({ a: [], b: [] }, spend));
  using runners = serveDispatches(world);
  await world.run(await approved(world, 'Parallel: 2\nBudget: $4, 100 turns, 20M tokens'));
  await runners.idle();
  await world.run(world.hub.schedule());
  await runners.idle();
  const { stop, spent } = world.goal();
  expect([stop.reason, spent.cost <= 4 + 1e-9, spent.cost >= world.model.billed.cost]).toEqual([
    'max_cost',
    true,
    true,
  ]);
  expect(spent.cost).toBeGreaterThan(2.5);

  world.model.script = stepScript({});
  await world.say('/goal resume');
  await runners.idle();
  expect([world.goal().status, partsOf(world)]).toEqual(['complete', ['a', 'b']]);
});

describe('a followed checklist, in a workflow that cannot dispatch, with a key that is refused at first', () => {
  const tasks = '# Do the parts\n- [ ] T1 [P] one\n- [ ] T2 [P] two\n- [ ] T3 [P] three\n- [x] T4 four\n';
  const played = sharedRun(async () => {
    const refusal = { error: { status: 401, body: { error: { message: 'Incorrect API key' } } } };
    const world = await open(
      stepScript({}, () => refusal),
      { files: { ...files, 'tasks.md': tasks } },
    );
    world.git.push('main', { [`.github/workflows/${world.hub.workflow}`]: 'on: issue_comment\n' });
    const refused = await world.say('/goal follow tasks.md\nParallel: 2');
    const tried = world.model.requestsBy('worker').map(stepOf);
    world.model.script = stepScript({});
    return { world, refused, tried, resumed: await world.say('/goal resume') };
  });

  test('a fault that every step would meet stops the goal', async () => {
    const { refused, tried } = await played();
    expect([refused.outputs.reason, tried[0], tried.includes('three')]).toEqual(['model_auth', 'one', false]);
  });

  test('the steps run one at a time', async () => {
    const { world, resumed } = await played();
    expect([resumed.outputs.status, partsOf(world)]).toEqual(['complete', ['one', 'three', 'two']]);
    expect(world.card).toContain('the steps run one at a time');
  });

  test('the checklist is a plan already, and its boxes are ticked', async () => {
    const { world } = await played();
    expect(world.model.requestsBy('planner')).toEqual([]);
    expect(world.git.read(BRANCH, 'tasks.md')).toBe(tasks.replaceAll('[ ]', '[x]').trim());
  });
});

describe("one step changes a test, and the base's workflows change during the next", () => {
  const played = sharedRun(async () => {
    const workflow = (text) => ({ '.github/workflows/ci.yml': text });
    const worker = (request) => {
      const id = stepOf(request);
      if (!id || /^ran$/m.test(request.last)) return complete('Renamed.', 'The name changes.');
      if (id === 'a') return bash('sed -i s/shop/store/ README.md test/name.sh; echo ran');
      world.git.push('main', workflow('new'));
      return bash(`${part(id)}; echo ran`);
    };
    const world = await open(roles(worker, undefined, { planner: [plan({ a: [], b: ['a'] })] }), {
      files: { ...files, ...workflow('old'), 'test/name.sh': 'grep -q shop README.md\n' },
      inputs: { checks: 'sh test/name.sh' },
    });
    world.git.refuse('workflows');
    const { outputs } = await world.run(await approved(world));
    const asking = world.goal();
    return { world, outputs, asking, approval: await world.say('/goal approve') };
  });

  test('the step is merged, and the approval is asked for once, with the whole', async () => {
    const { world, outputs, asking } = await played();
    expect([outputs.reason, asking.proof.commit]).toEqual(['needs_approval', world.git.tip(BRANCH)]);
    expect(asking.steps.list.map(({ state }) => state)).toEqual(['merged', 'merged']);
  });

  test('the steps catch up with the workflows', async () => {
    const { world, approval } = await played();
    expect(approval.outputs.status).toBe('complete');
    expect(world.git.git('diff', '--name-only', 'main', BRANCH)).toBe('README.md\nparts/b\ntest/name.sh');
  });
});

test('in a terminal the steps are processes', async () => {
  const arrived = new Set();
  const meet = async (id) => {
    arrived.add(id);
    await until(() => arrived.size === 2);
    return bash(`${part(id)}; echo ran`);
  };
  using terminal = await Terminal.create({ files, script: stepScript({ a: [], b: [] }, meet) });
  const planned = await terminal.run(['run', 'Do the parts. Parallel: 2', '--checks', 'test ! -e BROKEN']);
  expect(planned.stdout).toMatch(/a: Do part a\.[^]*goalkeeper approve/);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const { status, branch, tokens, steps } = await terminal.json(['approve']);
  expect([status, steps.map(({ state }) => state), tokens]).toEqual([
    'complete',
    ['merged', 'merged'],
    terminal.model.billed.tokens,
  ]);
  expect(terminal.git('branch', '--format=%(refname:short)').split('\n')).toEqual([branch, 'main']);
});
