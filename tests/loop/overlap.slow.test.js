import { existsSync, globSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { ONE_PROCESS } from '../support/example.js';
import * as js from '../support/green.js';
import { localLoop } from '../support/local-loop.js';
import { bash, call, complete, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { hasSandbox, scratchFolder } from '../support/scratch.js';
import { fix, fixedCart, reproduce, SUITE, shop, testOf } from '../support/shell-shop.js';
import { until } from '../support/until.js';
import { ciWith } from '../support/workflow.js';

/** Nothing in the sandbox reaches the test, so a command leaves a file in its home and exits with what the test writes there. */
const ask = (name) =>
  `f=$HOME/${name}.asked; : > "$f"; until [ -s "$f" ]; do sleep 0.2; done; code=$(cat "$f"); rm "$f"; exit "$code"\n`;
const files = {
  ...shop,
  'install.sh': ask('install'),
  'worker.sh': ask('worker'),
  'old-suite.sh': `[ ! -e test/quantity.sh ] || exit 0\n${ask('suite')}`,
};
const CHECK = `sh old-suite.sh && ${SUITE}`;
const RESULTS = 'The checks have now run on the original code';
const baselineOf = ({ git }) => JSON.parse(git.read('refs/goals/1', 'baseline.json'));
const NEVER = new Promise(() => {});

/** A loop in the sandbox. `answers` give the exit code for each time that a command asks, and `asked` lists those times. */
async function open({ worker, repairer, answers = {}, more, inputs, seconds = '0' }) {
  const temp = scratchFolder();
  const loop = await localLoop({
    files: { ...files, ...more },
    script: roles(worker, undefined, repairer && { repairer }),
    speed: 1,
    inputs: { sandbox: '', setup: 'sh install.sh', checks: CHECK, ...inputs },
  });
  const asked = [];
  const count = (name) => asked.filter((one) => one === name).length;
  const waiting = new Set();
  const answer = async (path) => {
    const name = basename(path, '.asked');
    asked.push(name);
    waiting.add(path);
    const code = (await answers[name]?.(count(name))) ?? 0;
    if (existsSync(path)) writeFileSync(path, `${code}`);
    waiting.delete(path);
  };
  const poll = setInterval(() => {
    for (const path of globSync(`${temp}/*/checkout-*/home/*.asked`))
      if (!waiting.has(path) && statSync(path, { throwIfNoEntry: false })?.size === 0) void answer(path);
  }, 200);
  const say = (words) => loop.say(words, { env: { RUNNER_TEMP: temp, GOALKEEPER_OVERLAP_SECONDS: seconds } });
  const close = () => loop.close().finally(() => clearInterval(poll));
  return { loop, temp, asked, count, say, [Symbol.asyncDispose]: close };
}

(hasSandbox() ? describe : describe.skip)('with a slow baseline,', () => {
  test('the worker starts beside it and is told its results once, and the clean room installs meanwhile', async () => {
    const begun = Promise.withResolvers();
    let stored;
    const first = async () => {
      stored = job.loop.goal().work;
      // Those of the baseline, the worker, the clean room and the original tests.
      await until(() => job.count('install') === 4);
      begun.resolve();
      // The baseline's checkout is closed once its results are in.
      await until(() => globSync(`${job.temp}/*/checkout-1`).length === 0);
      return reproduce;
    };
    const worker = [first, fix, complete()];
    await using job = await open({ worker, answers: { suite: () => begun.promise } });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'proven', turns: 1 });
    expect(stored).toEqual({ kind: 'opened', head: job.loop.base, pushed: false, conflicts: [] });
    const requests = job.loop.model.requestsBy('worker');
    expect(requests[0].text).toContain(`You will be told the results, so do not wait:\n$ ${CHECK}`);
    expect(requests.at(-1).text.split(RESULTS)).toEqual([expect.any(String), expect.stringContaining(': 2 passed')]);
    expect(job.count('install')).toBe(4);
  });

  test('a check that fails beside the worker is tried again once that rests, and the failure does not count', async () => {
    const working = Promise.withResolvers();
    const failed = Promise.withResolvers();
    const suite = async (time) => {
      if (time > 1) return 0;
      await working.promise;
      failed.resolve();
      return 1;
    };
    const worker = async () => {
      working.resolve();
      await failed.promise;
    };
    await using job = await open({
      worker: [inOneReply(bash('sh worker.sh'), reproduce, fix, bash('sh worker.sh && true'), complete())],
      answers: { suite, worker },
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'proven', turns: 1 });
    expect(
      job.asked
        .filter((name) => name !== 'install')
        .slice(0, 4)
        .at(-1),
    ).toBe('suite');
    expect(baselineOf(job.loop).checks[0].outcome).toBe('passed');
  });

  test("a check that turns out to lack its program ends the worker's command, and the work is kept", async () => {
    const working = Promise.withResolvers();
    await using job = await open({
      worker: [inOneReply(fix, bash('sh worker.sh', 600))],
      inputs: { checks: 'sh old-suite.sh && no-such-runner' },
      answers: { suite: () => working.promise, worker: () => (working.resolve(), NEVER) },
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'check_not_installed' });
    expect(job.loop.model.requestsBy('worker')).toHaveLength(1);
    expect(job.loop.git.read(job.loop.goal().branch, 'src/cart.sh').trim()).toBe(fixedCart.trim());
  });

  test('a recipe that has to be repaired ends the turn, and the next one carries on under the new recipe', async () => {
    const working = Promise.withResolvers();
    await using job = await open({
      worker: [() => (working.resolve(), inOneReply(reproduce, fix, complete())), complete()],
      repairer: [call('repair', { setup: ['touch ~/money'] })],
      more: {
        Makefile: `test:\n\t@${CHECK}\n.PHONY: test\n`,
        'test/money.sh': testOf('has money', `[ -e ~/money ] || ! echo "Cannot find package 'money'"`),
      },
      inputs: { setup: '', checks: '' },
      answers: { suite: () => working.promise },
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'proven' });
    expect(job.loop.goal().journal.map(({ phase }) => phase)).toEqual(['cut_short', 'judged']);
  });

  test("the minutes' end keeps the work and stores no baseline, and the next run takes one", async () => {
    const asked = Promise.withResolvers();
    const useUp = async () => {
      await asked.promise;
      job.loop.clock.skipped += 60 * 60_000;
      return bash('sh worker.sh', 600);
    };
    await using job = await open({
      worker: [inOneReply(reproduce, fix), useUp, complete()],
      inputs: { 'max-minutes': '60' },
      answers: { suite: (time) => (time === 1 ? (asked.resolve(), NEVER) : 0), worker: () => NEVER },
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'max_minutes' });
    expect(job.loop.goal().work).toMatchObject({ kind: 'opened', pushed: true });
    expect(await job.say('/goal resume')).toMatchObject({ reason: 'proven' });
    expect(baselineOf(job.loop).checks).toMatchObject([{ tests: { passed: 2 } }]);
  });

  test('a pause while the finished turn waits for it costs no further turn', async () => {
    const untilTurnEnds = call('bash', {
      command: "trap ': > ~/ended.asked; exit' TERM; while :; do sleep 600 & wait; done",
      background: true,
    });
    await using job = await open({
      worker: [inOneReply(reproduce, fix, untilTurnEnds, complete())],
      answers: { suite: (time) => (time === 1 ? NEVER : 0), ended: () => job.loop.comment('/goal pause') },
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'requested' });
    expect(await job.say('/goal resume')).toMatchObject({ reason: 'proven', turns: 1 });
  });

  test('the original tests run beside the clean room, and a failure there is tried again alone', async () => {
    const both = Promise.withResolvers();
    const suite = (time) => (time === 2 ? (both.resolve(), until(() => job.count('new') === 1).then(() => 1)) : 0);
    await using job = await open({
      worker: [inOneReply(reproduce, fix, complete())],
      more: { 'old-suite.sh': `if [ -e test/quantity.sh ]; then ${ask('new')} fi\n${ask('suite')}` },
      inputs: { 'max-turns': '1' },
      answers: { suite, new: () => both.promise },
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'proven' });
    expect([job.count('suite'), job.count('install')]).toEqual([3, 3]);
  });

  test("a first goal takes the run of CI's only job as its baseline, and the worker gets that checkout", async () => {
    let before;
    await using job = await open({
      worker: [() => ((before = [...job.asked]), inOneReply(reproduce, fix, complete()))],
      more: { ...ciWith(['sh install.sh', 'sh suite.sh']), 'suite.sh': CHECK, '.github/goal.yml': 'network: setup' },
      inputs: { setup: '', checks: '' },
      seconds: '3600',
    });
    expect(await job.say('/goal Count quantities')).toMatchObject({ reason: 'proven' });
    expect(before).toEqual(['install', 'suite']);
    expect(job.loop.model.requestsBy('worker')[0].text).toContain('$ sh suite.sh: 2 passed');
  });
});

test('the verifier reads the change while mutants run, and its reply stands only once none survives', async () => {
  const testWith = (body) => write('test/quantity.test.js', js.testOf('counts quantities', body));
  const weak = testWith('assert.ok(total([{ price: 250, quantity: 3 }]) !== 250);');
  const strong = testWith('assert.equal(total([{ price: 250, quantity: 3 }, { price: 7 }]), 757);');
  await using loop = await localLoop({
    files: js.green,
    script: roles([inOneReply(weak, js.fix, complete()), inOneReply(strong, complete())]),
    speed: 1,
    inputs: { checks: ONE_PROCESS, 'mutation-minutes': '5' },
  });
  const summary = await loop.say('/goal Count quantities', { env: { GOALKEEPER_OVERLAP_SECONDS: '0' } });
  expect(summary).toMatchObject({ reason: 'proven', turns: 2 });
  expect(loop.model.requestsBy('worker').at(-1).last).toContain('Your tests still pass with each of these edits');
  const early = expect.not.stringContaining('Deliberate small faults');
  expect(loop.model.requestsBy('verifier').map(({ text }) => text)).toEqual([early, early]);
  expect(loop.goal().proof.gates.slice(-2)).toMatchObject([
    { gate: 'mutation', outcome: 'passed' },
    { gate: 'verifier', outcome: 'passed' },
  ]);
});
