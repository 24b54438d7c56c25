import type { Background, Reference } from '../../../goal/state/background.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { GitHub } from '../api/github.ts';
import { BackgroundReader } from './background.ts';
import type { ReadingRules } from './discussion.ts';

/** One look-up costs several requests, and a repository has a thousand an hour. */
const MOST_LOOK_UPS = 30;

/** Reads what a model asks for during a run, by the rules of the goal's background. */
export function referenceReader(
  github: GitHub,
  rules: Pick<ReadingRules, 'command' | 'isWriter'>,
): (goal: Goal, reference: Reference) => Promise<Background> {
  let left = MOST_LOOK_UPS;
  return async (goal, reference) => {
    if (left-- <= 0) throw new Error(`This run has had its ${MOST_LOOK_UPS} look-ups.`);
    const { discussions = [], at = goal.inbox.since } = goal.background ?? {};
    const named = discussions.filter(({ kind, isWritersOnly }) => kind !== 'run' && !isWritersOnly);
    const reader = new BackgroundReader(github, { ...rules, at, isLive: true, text: writersWords(goal) });
    return reader.lookUp(
      reference,
      named.map(({ number }) => number),
    );
  };
}

/** What writers have said to the goal or in its background. What they link to may be read in full. */
function writersWords({ contract, parent, steering, requests, background }: Goal): string {
  const posts = background?.discussions.flatMap((discussion) => discussion.posts) ?? [];
  const said = [
    // A model wrote a step's text.
    ...(parent ? [] : [contract]),
    ...steering,
    // A request with no place may be CI's log.
    ...requests.filter(({ place }) => place),
    ...posts.filter(({ role }) => role === 'maintainer'),
  ];
  // The lines of code that a review quotes, and a finding that it answers, are nobody's word.
  return said.map(({ text }) => text.replace(/^[|>] .*/gm, '')).join('\n\n');
}
