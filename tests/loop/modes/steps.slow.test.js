import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bareWorld } from '../../support/bare-world.js';
import { localLoop } from '../../support/local-loop.js';
import { bash, blocked, complete, roles } from '../../support/model/script.js';
import { writeFiles } from '../../support/scratch.js';
import { sharedRun } from '../../support/shared-run.js';
import { plan, serveDispatches, stepOf, stepScript, stepWorker } from '../../support/steps.js';
import { Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';

const BRANCH = 'goal/1-do-the-parts';
const files = { 'README.md': 'A shop\n', 'list.txt': 'start\n' };
const part = (id) => `mkdir -p parts; echo ${id} > parts/${id}`;
const INPUTS = { checks: 'test ! -e BROKEN', 'max-minutes': '1000' };
const open = (script, { inputs, ...options } = {}) =>
  localLoop({ files, script, inputs: { ...INPUTS, ...inputs }, ...options });
const partsOf = (world) => world.git.files(BRANCH).flatMap((path) => /^parts\/(.*)/.exec(path)?.[1] ?? []);
const states = (world) => world.goal().steps.list.map(({ state }) => state);
const asked = (world, id) => world.model.requestsBy('worker').filter((request) => stepOf(request) === id);

async function approve(loop) {
  expect(await loop.say('/goal Do the parts\nParallel: 2')).toMatchObject({ status: 'blocked', reason: 'plan_ready' });
  return loop.say('/goal approve');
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
      await until(() => arrived.size >= 3 && (id === 'a' || loop.git.tip(BRANCH)));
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
    const loop = await open(roles(stepWorker(meet), undefined, { planner }), { inputs: { checks: CHECK } });
    await loop.say('/goal Do the parts\nParallel: 3\nCheck: `test -e parts/last`');
    const { reason } = await loop.say('/goal resume split it further');
    const planned = { reason, card: loop.card, branches: loop.git.branches(), calls: [...loop.model.requests] };
    const outputs = await loop.say('/goal approve');
    await loop.idle();
    return { loop, planned, outputs };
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
    const { loop, outputs } = await played();
    // Four steps, two of them again, and the whole.
    expect(outputs).toMatchObject({ reason: 'proven', turns: 7, commit: loop.git.tip(BRANCH) });
    expect([partsOf(loop), loop.git.branches().sort()]).toEqual([
      ['a', 'b', 'c', 'last'],
      [BRANCH, 'main'],
    ]);
    expect(loop.git.git('for-each-ref', '--format=%(refname)', 'refs/goals/')).toBe('refs/goals/1');
    expect(outputs.tokens).toBe(loop.model.billed.tokens);
    expect(loop.goal().charges.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(loop.model.billed.cost, 9);
    expect(asked(loop, 'a')[0].text).toContain('# Goal\nDo part a.\n');
    expect(loop.model.requests.at(-1).text).toMatch(/# Goal\nDo the parts[^]*parts\/a[^]*parts\/last/);
  });

  test("a step's worker resolves a conflict, and repairs what fails only once it is merged", async () => {
    const { loop } = await played();
    expect(loop.git.read(BRANCH, 'list.txt').split('\n').sort()).toEqual(['first', 'start', 'text']);
    expect(asked(loop, 'c').at(-1).text).toContain(`Together with the other steps' work, \`${CHECK}\` fails.`);
    const onTheBranch = loop.git.git('rev-list', '--first-parent', BRANCH).split('\n');
    expect(
      onTheBranch.filter((commit) => ['one', 'two'].every((name) => loop.git.files(commit).includes(name))),
    ).toEqual([]);
  });
});

test('a blocked step asks once and holds up only those after it, even on a single runner', async () => {
  const queued = [];
  const command = async (id, { text }) => {
    if (id !== 'a' || text.includes('use blue')) return bash(`${part(id)}; echo ran`);
    // The job that was asked for stays in its queue for longer than the goal's run waits.
    await until(() => queued.length > 0);
    loop.clock.skipped += 61_000;
    return blocked('Which colour?');
  };
  await using loop = await open(stepScript({ a: [], b: [], c: ['a'] }, command));
  loop.dispatch = (id) => queued.push(id);
  expect((await approve(loop)).reason).toBe('worker_blocked');
  expect([states(loop), partsOf(loop)]).toEqual([['held', 'merged', 'waiting'], ['b']]);
  expect(loop.shown.notices.filter((body) => body.includes('Which colour?'))).toHaveLength(1);

  expect((await loop.say('/goal resume use blue')).status).toBe('complete');
  expect(partsOf(loop)).toEqual(['a', 'b', 'c']);
});

test('a step takes four pushes with its merge, and one more if the server wants its state alone', async () => {
  // The clock stands almost still, so that no lease is renewed.
  await using loop = await open(stepScript({ a: [], b: ['a'], c: ['b'] }), { speed: 0.001 });
  writeFiles(loop.git.folder, {
    'hooks/pre-receive': `#!/bin/sh
refs=$(cut -d ' ' -f 2,3 | grep -v '^0* ')
echo "$refs" | grep -q 'goals/1$' && echo "$refs" | grep -q 'goals/1--.*-3$' && exit 1
echo $refs >> pushes
`,
  });
  expect((await approve(loop)).status).toBe('complete');
  const describePush = (line) =>
    [...line.matchAll(/(\w+) refs\/(\w+)\/(\S+)/g)].map(([, commit, kind, name]) => {
      if (kind === 'heads') return name === BRANCH ? 'merge' : 'work';
      if (name === '1') return 'whole';
      const { status, lease, spent } = JSON.parse(loop.git.read(commit, 'goal.json'));
      return `${name.at(-1)} ${status}, turns ${spent.turns} of ${lease?.ceiling.turns ?? 'no lease'}`;
    });
  const pushes = readFileSync(join(loop.git.folder, 'pushes'), 'utf8')
    .split('\n')
    .map((line) => describePush(line).sort().join(' + '))
    // A proof that is slow on a busy machine also saves its runs.
    .filter((push) => !/^\d active, turns 1 of 1$/.test(push));
  const own = (step) => [
    `${step} active, turns 0 of 1`,
    `${step} active, turns 1 of 1 + work`,
    `${step} complete, turns 1 of no lease`,
  ];
  const first = pushes.findIndex((push) => push.startsWith('1 '));
  expect(pushes.slice(first, first + 14)).toEqual([
    ...['1 active, turns 0 of no lease + whole', ...own(1)],
    ...['2 active, turns 0 of no lease + merge + whole', ...own(2)],
    ...['merge + whole', '3 active, turns 0 of no lease', ...own(3)],
    'merge + whole',
  ]);
});

test('steering, pause, resume and clear reach every step', async () => {
  await using loop = await open(
    stepScript({ a: [], b: [] }, (id) => bash(`${part(id)}; sleep 1`, 60 + loop.model.requests.length)),
  );
  const hear = (words) => until(() => ['a', 'b'].every((id) => asked(loop, id).at(-1)?.text.includes(words)));
  const first = approve(loop);
  await hear('Do part');
  loop.comment('Mind the gap.');
  await hear('Mind the gap.');
  loop.comment('/goal pause');
  const outputs = await first;
  expect([outputs.reason, states(loop)]).toEqual(['requested', ['waiting', 'waiting']]);
  expect(outputs.tokens).toBeGreaterThanOrEqual(loop.model.billed.tokens);
  expect(loop.git.files(`${BRANCH}-step-2`)).toContain('parts/b');

  const again = loop.say('/goal resume go on now');
  await hear('go on now');
  loop.comment('/goal clear');
  expect((await again).status).toBe('cleared');
  const calls = loop.model.requests.length;
  await loop.idle();
  expect([loop.model.requests.length, states(loop)]).toEqual([calls, ['waiting', 'waiting']]);
  expect(loop.lastComment).toContain(`stays on \`${BRANCH}-step-1\`, \`${BRANCH}-step-2\`.`);
});

test('on GitHub the steps are jobs, and the wall holds with most of the budget used, whichever of them die', async () => {
  let calls = 0;
  const spend = () => {
    if (++calls === 3) world.jobs.at(-1).stop();
    if (calls === 7) world.jobs[1].stop();
    return { ...bash(`echo ${calls} >> notes-${calls}`), thinking: 16_000 };
  };
  using world = await bareWorld({ files, script: stepScript({ a: [], b: [] }, spend), speed: 2, inputs: INPUTS });
  using runners = serveDispatches(world);
  await world.say('/goal Do the parts\nParallel: 2\nBudget: $4, 100 turns, 20M tokens');
  world.clock.skipped += 2000;
  await world.say('/goal approve');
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
  const earlier = world.jobs.length;
  const { key } = world.goal().steps;
  await world.say('/goal resume');
  const jobs = (await runners.idle()).slice(earlier);
  expect([world.goal().status, partsOf(world)]).toEqual(['complete', ['a', 'b']]);
  expect(jobs.map(({ exitCode }) => exitCode)).toEqual(jobs.map(() => 0));
  expect(jobs.filter(({ outputs }) => outputs.status === 'complete')).toHaveLength(1);
  expect([world.hub.pulls.length, world.posted(/^card/).length, world.pull.draft]).toEqual([1, 1, false]);

  // A job that was asked for may leave its queue only now.
  const late = world.hub.event('workflow_dispatch', undefined, { inputs: { goal: `1--${key}-2` } });
  expect(await world.run(late)).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
});

describe('a followed checklist, where no other job can be started, with a key that is refused at first', () => {
  const tasks = '# Do the parts\n- [ ] T1 [P] one\n- [ ] T2 [P] two\n- [ ] T3 [P] three\n- [x] T4 four\n';
  const played = sharedRun(async () => {
    const refusal = { error: { status: 401, body: { error: { message: 'Incorrect API key' } } } };
    const loop = await open(
      stepScript({}, () => refusal),
      { files: { ...files, 'tasks.md': tasks } },
    );
    loop.dispatch = () => {
      throw new Error("Workflow does not have 'workflow_dispatch' trigger");
    };
    const refused = await loop.say('/goal follow tasks.md\nParallel: 2');
    const tried = loop.model.requestsBy('worker').map(stepOf);
    loop.model.script = stepScript({});
    return { loop, refused, tried, resumed: await loop.say('/goal resume') };
  });

  test('a fault that every step would meet stops the goal', async () => {
    const { refused, tried } = await played();
    expect([refused.reason, tried[0], tried.includes('three')]).toEqual(['model_auth', 'one', false]);
  });

  test('the steps run one at a time', async () => {
    const { loop, resumed } = await played();
    expect([resumed.status, partsOf(loop)]).toEqual(['complete', ['one', 'three', 'two']]);
    expect(loop.card).toContain('the steps run one at a time');
  });

  test('the checklist is a plan already, and its boxes are ticked', async () => {
    const { loop } = await played();
    expect(loop.model.requestsBy('planner')).toEqual([]);
    expect(loop.git.read(BRANCH, 'tasks.md')).toBe(tasks.replaceAll('[ ]', '[x]').trim());
  });
});

describe("one step changes a test, and the base's workflows change during the next", () => {
  const played = sharedRun(async () => {
    const workflow = (text) => ({ '.github/workflows/ci.yml': text });
    const worker = (request) => {
      const id = stepOf(request);
      if (!id || /^ran$/m.test(request.last)) return complete('Renamed.', 'The name changes.');
      if (id === 'a') return bash('sed -i s/shop/store/ README.md test/name.sh; echo ran');
      loop.git.push('main', workflow('new'));
      return bash(`${part(id)}; echo ran`);
    };
    const loop = await open(roles(worker, undefined, { planner: [plan({ a: [], b: ['a'] })] }), {
      files: { ...files, ...workflow('old'), 'test/name.sh': 'grep -q shop README.md\n' },
      inputs: { checks: 'sh test/name.sh' },
    });
    loop.git.refuse('workflows');
    const outputs = await approve(loop);
    const asking = loop.goal();
    return { loop, outputs, asking, approval: await loop.say('/goal approve') };
  });

  test('the step is merged, and the approval is asked for once, with the whole', async () => {
    const { loop, outputs, asking } = await played();
    expect([outputs.reason, asking.proof.commit]).toEqual(['needs_approval', loop.git.tip(BRANCH)]);
    expect(asking.steps.list.map(({ state }) => state)).toEqual(['merged', 'merged']);
  });

  test('the steps catch up with the workflows', async () => {
    const { loop, approval } = await played();
    expect(approval.status).toBe('complete');
    expect(loop.git.git('diff', '--name-only', 'main', BRANCH)).toBe('README.md\nparts/b\ntest/name.sh');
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
