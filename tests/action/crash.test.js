import * as fc from 'fast-check';
import { seed } from '../support/property.js';
import { expectFinishedOnce, threeTurns } from '../support/three-turns.js';
import { World } from '../support/world.js';

/** The API writes, pushes and model calls of a goal that meets no fault. */
const EFFECTS = 33;
const everyCrash = Array.from({ length: EFFECTS }, (_, index) =>
  ['before', 'after'].map((when) => [when, index + 1]),
).flat();
const crashes =
  process.env.CRASHES === 'all'
    ? everyCrash
    : (await fc.sample(fc.shuffledSubarray(everyCrash, { minLength: 3, maxLength: 3 }), { seed, numRuns: 1 }))[0];

/** Starts the goal, and kills its job at one outside effect. Resolves to the effects that it got to. */
async function runUntil(world, event, when, fatal) {
  const effects = [];
  const kill = async () => {
    job.child.kill('SIGKILL');
    await job.done;
  };
  const isFatal = (name) => effects.push(name) === fatal;
  world.hub.interfere = ({ isWrite, name }) => {
    if (!isWrite || !isFatal(name)) return undefined;
    return when === 'after' ? { after: kill } : kill().then(() => 'reset');
  };
  world.model.script = (request) => {
    if (!isFatal('model')) return threeTurns(request);
    return when === 'after' ? { ...threeTurns(request), cut: kill } : kill().then(() => ({ error: { status: 503 } }));
  };
  // On a slow clock no lease is renewed, so the effects are the same every time.
  const job = world.start(event);
  await job.done;
  world.hub.interfere = () => undefined;
  world.model.script = threeTurns;
  return effects;
}

test('the sweep covers every outside effect', async () => {
  using world = await World.quick({ speed: 2 });
  expect(await runUntil(world, world.hub.comment(1, '/goal Fix the cart'))).toHaveLength(EFFECTS);
  expectFinishedOnce(world);
});

test.concurrent.each(crashes)('killed %s effect %d, the goal is carried on by a new run', async (when, fatal) => {
  using world = await World.quick({ speed: 2 });
  const event = world.hub.comment(1, '/goal Fix the cart');
  expect((await runUntil(world, event, when, fatal)).length).toBeGreaterThanOrEqual(fatal);
  const pushed = world.git.tip('goal/1-fix-the-cart') ?? world.base;

  // Until the goal is stored, only a re-run of its own job can know of it.
  if (world.goal() && (fatal % 2 === 0) === (when === 'after')) {
    await world.run(world.hub.schedule());
    for (const dispatch of world.hub.dispatches) await world.run(dispatch);
  } else {
    await world.run(event, { run: 5000, attempt: 2 });
  }
  expectFinishedOnce(world);
  expect(world.git.git('merge-base', pushed, world.goal().branch)).toBe(pushed);
  expect(world.goal().lease).toBeUndefined();
});
