import * as fc from 'fast-check';
import { LEAN } from '../../support/cart-world.js';
import { offlineWorld } from '../../support/offline.js';
import { seed } from '../../support/property.js';
import { expectFinishedOnce, threeTurns } from '../../support/three-turns.js';

/** Starts the goal, and kills its job at one outside effect. Resolves to the effects that it got to. */
async function runUntil(world, event, when, fatal) {
  const effects = [];
  const kill = async () => {
    job.stop();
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
  const job = world.start(event);
  await job.done;
  world.hub.interfere = () => undefined;
  world.model.script = threeTurns;
  return effects;
}

/** Resolves to whether the goal had that many effects. */
async function crashAndCarryOn(when, fatal) {
  // On a slow clock no lease is renewed, so each number means much the same effect every time.
  using world = await offlineWorld({ speed: 2, inputs: LEAN });
  const event = world.hub.comment(1, '/goal Fix the cart');
  const wasKilled = (await runUntil(world, event, when, fatal)).length >= fatal;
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
  return wasKilled;
}

/** A goal's API writes, pushes and model calls. A slow run has a few more, as the card's minutes change. */
const FEWEST_EFFECTS = 28;
const moments = ['before', 'after'];

if (process.env.CRASHES === 'all') {
  test.concurrent.each(moments.flatMap((when) => [1, 2].map((first) => [when, first])))(
    'killed %s every other effect from number %d to the last, the goal is carried on by a new run',
    async (when, first) => {
      let fatal = first;
      for (; await crashAndCarryOn(when, fatal); fatal += 2)
        process.stderr.write(`Survived: ${when} effect ${fatal}\n`);
      expect(fatal).toBeGreaterThan(FEWEST_EFFECTS);
    },
    3_600_000,
  );
} else {
  const crash = fc.tuple(fc.constantFrom(...moments), fc.integer({ min: 1, max: FEWEST_EFFECTS }));
  test.each(await fc.sample(fc.noBias(crash), { seed, numRuns: 3 }))(
    'killed %s effect %d, the goal is carried on by a new run',
    async (when, fatal) => expect(await crashAndCarryOn(when, fatal)).toBe(true),
  );
}
