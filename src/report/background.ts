import { backgroundLimit, shownDiscussions } from '../goal/state/background.ts';
import type { Goal } from '../goal/state/goal.ts';
import { isKept, LEFT_OUT } from '../goal/state/images/thread-images.ts';
import { count } from '../lib/text/clip.ts';
import { taskOf } from '../loop/modes/index.ts';

/** What the models were and were not given of the discussion, all in Goalkeeper's own words. */
export function backgroundSentence(goal: Goal): string | undefined {
  return [postsSentence(goal), ...imageSentences(goal)].filter(Boolean).join(' ') || undefined;
}

function imageSentences({ images = [], conditions }: Goal): string[] {
  const kept = images.filter(isKept).length;
  const reasons = images.flatMap((image) => (isKept(image) ? [] : [LEFT_OUT[image.leftOut]]));
  const isOutside = conditions !== undefined && conditions.engine !== 'builtin';
  return [
    kept === 0
      ? ''
      : `${count(kept, 'image')} ${were(kept)} read${isOutside ? ', for the verifier only: an outside engine gets no images' : ''}.`,
    ...[...Map.groupBy(reasons, String)].map(
      ([why, { length }]) => `${count(length, 'image')} ${were(length)} left out: ${why}.`,
    ),
  ];
}

function were(amount: number): string {
  return amount === 1 ? 'was' : 'were';
}

function postsSentence(goal: Goal): string | undefined {
  const { background, conditions } = goal;
  if (!background || background.discussions.length + background.unread.length === 0) return undefined;
  const { discussions, withheld, unread } = background;
  const read = discussions.map(({ number, posts }) => {
    const comments = posts.filter(({ kind }) => kind !== 'description').length;
    return comments > 0 ? `#${number} with ${count(comments, 'comment')}` : `#${number}`;
  });
  const shown = shownDiscussions(background, taskOf(goal).text, backgroundLimit(conditions?.window ?? Infinity));
  const cut = shown.reduce((sum, discussion) => sum + discussion.cut, 0);
  const named = unread.slice(0, 10).map((number) => `#${number}`);
  const { others, edited } = withheld;
  return [
    read.length > 0 && `${read.join(', ')}.`,
    others > 0 && `${count(others, 'comment')} ${were(others)} left out: only writers and the author are read.`,
    edited > 0 && `${count(edited, 'post')} ${were(edited)} edited after the command, and left out.`,
    cut > 0 && `The thread is long, so ${count(cut, 'post')} ${were(cut)} cut, the oldest comments first.`,
    named.length > 0 && `Named but not read: ${named.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
