import type { Contract } from '../goal/contract/contract.ts';
import type { Placement } from '../goal/state/new-goal.ts';
import { branchName } from '../lib/text/branch-name.ts';
import type { Settings } from './settings.ts';

const TURNS_PER_STORY = 3;

/** A new goal's branch and limits, as far as the settings decide them. */
export function placementFor(settings: Settings, contract: Contract, id: string, base: string): Placement {
  const stories = contract.stories?.filter(({ passes }) => !passes).length ?? 0;
  const turns = settings['max-turns'];
  return {
    id,
    base,
    branch: contract.branch ?? branchName(settings['branch-prefix'], id, contract.title),
    limits: {
      turns: settings.turnsAreExplicit ? turns : Math.max(turns ?? 0, stories * TURNS_PER_STORY),
      tokens: settings['max-tokens'],
      minutes: settings['max-minutes'],
      cost: settings['max-cost'],
    },
  };
}
