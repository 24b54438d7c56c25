// The figures that only the action has.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bash, carryOn, roles } from '../../tests/support/model/script.js';
import { scratchFolder, writeFiles } from '../../tests/support/scratch.js';
import { until } from '../../tests/support/until.js';
import { World } from '../../tests/support/world.js';
import { median } from './measure.js';

/** The time for a comment that is no command, over the time for bare Node. */
export function ignoredEventRatio() {
  const folder = scratchFolder();
  writeFiles(folder, { 'event.json': JSON.stringify({ action: 'created', comment: { body: 'Thanks.' } }) });
  const env = {
    GITHUB_EVENT_NAME: 'issue_comment',
    GITHUB_EVENT_PATH: join(folder, 'event.json'),
    GITHUB_OUTPUT: join(folder, 'output'),
  };
  const time = (args) => {
    const started = performance.now();
    if (spawnSync(process.execPath, args, { env }).status !== 0) throw new Error(`node ${args.join(' ')} failed.`);
    return performance.now() - started;
  };
  const pairs = Array.from({ length: 41 }, () => [
    time([join(process.env.BUNDLE ?? 'dist', 'index.js')]),
    time(['-e', '0']),
  ]);
  return median(pairs.map(([ours]) => ours)) / median(pairs.map(([, bare]) => bare));
}

/** What one more turn costs on GitHub, and what a goal costs beside its turns. */
export async function gitHubCalls() {
  const count = async (turns) => {
    let step = 0;
    const script = roles(({ last }) =>
      last === 'stepped' ? carryOn() : bash(`touch ${++step}; sleep 6; echo stepped`),
    );
    using world = await World.create({
      script,
      speed: 1,
      ownProcess: true,
      inputs: { checks: 'false', 'max-turns': `${turns}` },
    });
    const started = performance.now();
    await world.say('/goal Make the checks pass');
    const api = world.hub.requests.filter(({ name, status }) => !name.startsWith('git/') && status !== 304);
    const pushes = world.hub.requests.filter(({ name }) => name === 'git/push');
    return {
      calls: api.length,
      writes: api.filter(({ isWrite }) => isWrite).length,
      pushes: pushes.length,
      firstRequest: world.model.requests[0].at - started,
    };
  };
  const few = await count(2);
  const more = await count(6);
  const split = (name) => {
    const perTurn = (more[name] - few[name]) / 4;
    return { perTurn, perGoal: few[name] - 2 * perTurn };
  };
  return { calls: split('calls'), writes: split('writes'), pushes: split('pushes'), firstRequest: few.firstRequest };
}

/** How long a running command outlives `/goal pause`, whose own job never starts, and a cancelled job. Both end with the work pushed. */
export async function stoppingSeconds() {
  const time = async (interrupt) => {
    using world = await World.quick({
      script: roles([bash('touch begun; sleep 600', 600)]),
      speed: 1,
      ownProcess: true,
    });
    const job = world.start(world.hub.comment(1, '/goal Make the checks pass'));
    await until(() => world.model.requests.length === 1);
    await sleep(500);
    const started = performance.now();
    interrupt(world, job);
    await until(() => world.goal().status === 'paused' && world.goal().work.pushed);
    const seconds = (performance.now() - started) / 1000;
    await job.done;
    return seconds;
  };
  return {
    pause: await time(({ hub }) => hub.comment(1, '/goal pause')),
    cancel: await time((_, { child }) => child.kill('SIGINT')),
  };
}
