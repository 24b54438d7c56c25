// Twelve independent steps on one job and on four, through the built action, on a real clock.
import { setTimeout as sleep } from 'node:timers/promises';
import { bash, complete, roles } from '../../tests/support/model/script.js';
import { plan, serveDispatches, stepOf } from '../../tests/support/steps.js';
import { World } from '../../tests/support/world.js';
import { printTable, withEachBundle } from './measure.js';

const STEPS = 12;
const SECONDS_TO_ANSWER = 5;
const COMMANDS = 3;

function worker(request) {
  const done = Number(/^done (\d)$/m.exec(request.last)?.[1] ?? 0);
  const id = stepOf(request);
  return id && done < COMMANDS ? bash(`echo ${done} >> ${id}.txt; echo done ${done + 1}`) : complete();
}

async function measure(jobs) {
  const steps = Object.fromEntries(Array.from({ length: STEPS }, (_, index) => [`module-${index}`, []]));
  const script = roles(worker, undefined, { planner: [plan(steps)] });
  using world = await World.create({
    files: { 'README.md': 'A project\n' },
    script: (request) => sleep(SECONDS_TO_ANSWER * 1000).then(() => script(request)),
    inputs: { checks: 'test ! -e BROKEN' },
    speed: 1,
    ownProcess: true,
  });
  using runners = serveDispatches(world);
  await world.say(`/goal Port the modules\nParallel: ${jobs}`);
  await sleep(1000);
  const started = performance.now();
  const before = world.hub.requests.length;
  const { outputs, log } = await world.say('/goal approve');
  const minutes = (performance.now() - started) / 60_000;
  await runners.idle();
  if (outputs.status !== 'complete') throw new Error(log);
  const requests = world.hub.requests.slice(before);
  const pushes = requests.filter(({ name }) => name === 'git/push').length;
  const writes = requests.filter(({ name, isWrite }) => isWrite && !name.startsWith('git/')).length;
  return [`${jobs}`, minutes * 60, pushes, pushes / STEPS, pushes / minutes, writes, writes / minutes];
}

export async function compareJobs(before) {
  const bundles = await withEachBundle(before, async () => ({ four: await measure(4), one: await measure(1) }));
  printTable(
    ['Bundle', 'Jobs', 'Seconds', 'Pushes', 'A step', 'A minute', 'API writes', 'A minute'],
    bundles.flatMap(({ bundle, one, four }) => [one, four].map((row) => [bundle, ...row])),
  );
  for (const { bundle, one, four } of bundles)
    console.log(`${bundle}, four jobs take ${(four[1] / one[1]).toFixed(2)} of the time of one.`);
}
