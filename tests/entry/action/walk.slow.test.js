import { seed } from '../../support/property.js';
import { expectFinished } from '../../support/walk/rules.js';
import { Walk } from '../../support/walk/walk.js';

const seeds = (count, kind) => Array.from({ length: Number(count) }, (_, index) => [kind, seed + index]);
const { WALKS = 3, PARALLEL_WALKS = 1 } = process.env;

test.each([...seeds(WALKS, 'a goal'), ...seeds(PARALLEL_WALKS, 'a parallel goal')])(
  '%s loses nothing among commands, pushes, odd trees, faults and kills (%d)',
  async (kind, own) => {
    const walk = await Walk.start(own, { isParallel: kind !== 'a goal' });
    using _world = walk.world;
    try {
      await walk.run();
      expectFinished(walk);
    } catch (error) {
      const story = [...walk.log, walk.lastLog, JSON.stringify(walk.world.goal()?.stop)].join('\n');
      throw new Error(`${error.stack}\n\nThe walk of SEED=${own}:\n${story}`, { cause: error });
    }
  },
  600_000,
);
