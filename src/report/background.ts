import { checkLabel } from '../goal/contract/check.ts';
import { backgroundLimit, type Discussion, shownDiscussions } from '../goal/state/background.ts';
import { isPassing } from '../goal/state/checks.ts';
import type { Goal } from '../goal/state/goal.ts';
import { isKept, LEFT_OUT } from '../goal/state/images/thread-images.ts';
import { count, listSome } from '../lib/text/clip.ts';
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
  const { discussions, withheld, unread, missing = [] } = background;
  const read = discussions.map(describeDiscussion);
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
    missing.length > 0 && `Left out: ${missing.join('; ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeDiscussion({ number, kind, link, posts }: Discussion): string {
  const comments = posts.filter((post) => post.kind === 'comment' || post.kind === 'review').length;
  const parts = [
    comments > 0 && count(comments, 'comment'),
    posts.some((post) => post.kind === 'diff') && 'its diff',
    posts.some((post) => post.kind === 'failed check') && 'its failed checks',
  ].filter((part) => part !== false);
  const name = `${kind === 'run' ? 'run ' : '#'}${number}${link ? ` (${link})` : ''}`;
  return parts.length > 0 ? `${name} with ${new Intl.ListFormat('en-GB').format(parts)}` : name;
}

export function otherPullsCaution({ background, parent }: Goal): string | undefined {
  const others = parent ? [] : (background?.otherPulls ?? []).slice(0, 10).map((number) => `#${number}`);
  if (others.length === 0) return undefined;
  return `Other work on the same issue was open when this goal was set: ${others.join(', ')}.`;
}

/** Whether CI's failure on the goal's pull request was seen here too. It holds names, so it has to be escaped. */
export function failedCiSentence({ background, work, isQuestion }: Goal): string | undefined {
  if (!background?.failedCi || !work.baseline || isQuestion) return undefined;
  const { commit, names, here } = background.failedCi;
  const failure = `CI failed on ${commit.slice(0, 7)}, in ${listSome(names, 5)}.`;
  if (here?.length) return `${failure} That commit fails here too, in ${listSome(here, 5)}.`;
  const why = here ? 'no check fails here on that commit' : 'the checks were not run here on that very commit';
  return `${failure} That was not reproduced: ${why}. Only CI can show whether it is fixed.`;
}

/** CI was red, and no check was seen to go from failing on that commit to passing. */
export function isCiInDoubt({ background, checks }: Goal): boolean {
  if (!background?.failedCi) return false;
  const { here = [] } = background.failedCi;
  return here.length === 0 || checks.some((result) => !isPassing(result) && here.includes(checkLabel(result)));
}
