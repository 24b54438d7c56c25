import { seed } from '../support/property.js';
import { expectFinished } from '../support/walk/rules.js';
import { Walk } from '../support/walk/walk.js';

const seeds = Array.from({ length: Number(process.env.WALKS ?? 3) }, (_, index) => seed + index);

test.each(seeds)(
  'a goal loses nothing among commands, pushes, odd trees, faults and kills (%d)',
  async (own) => {
    const walk = await Walk.start(own);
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
