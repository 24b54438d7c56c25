import { seed } from '../../support/property.js';
import { KINDS } from '../../support/walk/kinds.js';
import { expectFinished } from '../../support/walk/rules.js';
import { Walk } from '../../support/walk/walk.js';

const { WALKS = 4 } = process.env;
const names = Object.keys(KINDS);
/** The seed picks the kind too, so `SEED=n WALKS=1` takes any walk again. */
const walks = Array.from({ length: Number(WALKS) }, (_, index) => [names[(seed + index) % names.length], seed + index]);

test.each(walks)(
  '%s keeps the three promises among commands, pushes, odd trees, faults and kills (%d)',
  async (kind, own) => {
    const walk = await Walk.start(own, kind);
    using _world = walk.world;
    try {
      await walk.run();
      expectFinished(walk);
    } catch (error) {
      const story = [...walk.log, walk.lastLog, JSON.stringify(walk.goal?.stop)].join('\n');
      throw new Error(`${error.stack}\n\nThe walk of SEED=${own}:\n${story}`, { cause: error });
    }
  },
  600_000,
);
