import type { Goal } from '../../goal/state/goal.ts';
import { code, inline } from '../../lib/markdown/escape.ts';
import { type Block, list, titled } from '../../lib/markdown/layout.ts';
import { ROUND_OUTCOMES, shownRounds } from '../rounds.ts';
import { commitLink, type Site } from './site.ts';

const MOST_SHOWN = 60;

/** Each round that was accepted before the present one, with its own evidence. */
export function earlierRounds(goal: Goal, site: Site): Block {
  const lines = shownRounds(goal).map(
    ({ outcome, title = '', commit, note }) =>
      `${ROUND_OUTCOMES[outcome]} at ${commitLink(commit, site)}: ${inline(title, 120)}<br>${inline(note, 600)}`,
  );
  return titled('Accepted earlier, each by its own proof', list(lines.slice(-MOST_SHOWN), MOST_SHOWN));
}

export function olderBase({ proof, base }: Goal, site: Site): Block {
  return (
    proof?.forkPoint &&
    `${code(base)} has gained commits since ${commitLink(proof.forkPoint, site)}, so the evidence is for an older base.`
  );
}
