// What a goal costs beyond the two installs and the two runs of the suite that any proof needs.
import { execFileSync } from 'node:child_process';
import { bugReport, fix, green, reproduce, testOf } from '../../tests/support/green.js';
import { complete, roles } from '../../tests/support/model/script.js';
import { scratchFolder, writeFiles } from '../../tests/support/scratch.js';
import { World } from '../../tests/support/world.js';

const SLOW_SECONDS = 20;
const files = {
  ...green,
  'install.sh': `sleep ${SLOW_SECONDS}\n`,
  'test/slow.test.js': testOf(
    'is slow',
    `return new Promise((resolve) => setTimeout(resolve, ${SLOW_SECONDS * 1000}));`,
  ),
};

async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** A one-turn goal of the built action on a real clock, and the same commands twice by hand. */
export async function proofSeconds() {
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  const byHand = await seconds(() =>
    execFileSync('sh', ['-ec', 'for _ in 1 2; do sh install.sh; npm test; done'], { cwd }),
  );
  using world = await World.create({
    files,
    issue: bugReport,
    speed: 1,
    ownProcess: true,
    script: roles([reproduce, fix, complete()]),
    inputs: { setup: 'sh install.sh', 'mutation-minutes': '0' },
  });
  const goal = await seconds(() => world.say('/goal fix this'));
  if (world.goal().stop?.reason !== 'proven') throw new Error('The goal was not proven.');
  return { byHand, goal };
}
