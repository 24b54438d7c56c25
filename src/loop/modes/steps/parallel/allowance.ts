import {
  type Amounts,
  availableTo,
  type Limits,
  mapAmounts,
  noAmounts,
  remaining,
} from '../../../../goal/budget/limits.ts';
import type { Goal } from '../../../../goal/state/goal.ts';
import type { Stop } from '../../../../goal/state/notice.ts';
import type { Step } from '../../../../goal/state/steps.ts';
import { stepsIn } from '../progress.ts';

/** Steps run at the same time, so minutes are the goal's own, and are not shared out. */
const SHARED = ['turns', 'tokens', 'cost'] as const;

/** What steps may still be given. A turn and the reserves stay, for side questions and the proof of the whole. */
function unreserved(goal: Goal): Amounts {
  const left = remaining(goal);
  return { ...left, ...availableTo('worker', goal), turns: left.turns - 1 };
}

/** An equal share for each job that could be started, or the limit that leaves the step too little. */
export function allowanceOf(goal: Goal, step: Step): Amounts | Stop['reason'] {
  const free = unreserved(goal);
  const running = stepsIn(goal, 'running').length;
  const jobs = Math.min((goal.contract.parallel ?? 1) - running, stepsIn(goal, 'waiting').length);
  const { unusable = noAmounts } = step;
  const offer = { ...free };
  for (const name of SHARED) {
    // A step that restarts with hardly more than it could not use would stop again at once.
    const wanted = Math.max(free[name] / jobs, name === 'turns' ? 1 : 2 * unusable[name]);
    offer[name] = Math.min(free[name], wanted);
    if (name !== 'cost') offer[name] = Math.floor(offer[name]);
    const isWorthWaiting = running > 0 && wanted > free[name];
    if (offer[name] <= 1.1 * unusable[name] || isWorthWaiting) return `max_${name}`;
  }
  return offer;
}

/** What the goal sets aside for an allowance. There is nothing to set aside of what has no limit. */
export function reservedFor(allowance: Amounts): Amounts {
  return mapAmounts((name) => (name === 'minutes' || allowance[name] === Infinity ? 0 : allowance[name]));
}

export function limitsWith(spent: Amounts, allowance: Amounts): Limits {
  const limit = (name: keyof Amounts): number | null =>
    allowance[name] === Infinity ? null : spent[name] + allowance[name];
  return {
    turns: limit('turns'),
    tokens: limit('tokens'),
    cost: limit('cost'),
    minutes: spent.minutes + allowance.minutes,
  };
}
