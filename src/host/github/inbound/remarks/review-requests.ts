import { remarkKind } from '../../../../goal/contract/remark-kind.ts';
import type { Reopening } from '../../../../goal/state/requests.ts';
import { clipMiddle } from '../../../../lib/text/clip.ts';
import { visibleComment } from '../../../../lib/text/markdown.ts';
import { markerOf } from '../../api/marker.ts';
import { describePlace, type LineComment, type Review, rootOf } from '../../api/pulls.ts';
import type { HostContext } from '../../context.ts';

const LONGEST_COMMENT = 8000;

export type NewRequest = Reopening['requests'][number];

/** A review thread up to `latest`, with its lines and what writers and Goalkeeper said there. */
export async function threadRequest(
  context: HostContext,
  pull: number,
  review: Review,
  latest: LineComment,
): Promise<NewRequest> {
  const root = rootOf(latest);
  const comments = (await context.poster.lineComments(pull, review)).filter(
    (comment) => rootOf(comment) === root && comment.id <= latest.id,
  );
  const said: { by?: string; text: string }[] = [];
  for (const { user, body } of comments) {
    const isOurs = markerOf(body) !== undefined && user?.login === 'github-actions[bot]';
    if (isOurs || (await context.writers.includes(user)))
      said.push({
        by: markerOf(body) ? 'You' : user?.login,
        text: clipMiddle(visibleComment(body ?? ''), LONGEST_COMMENT),
      });
  }
  const hasSuggestion = said.some(({ text }) => /^ *`{3,}suggestion/m.test(text));
  const hint = hasSuggestion
    ? ['A suggestion block is the exact replacement for those lines; an empty one deletes them.']
    : [];
  return {
    text: [describePlace(latest), ...said.map(({ by, text }) => `${by}: ${text}`), ...hint].join('\n'),
    place: { pull, comment: root, path: latest.path, commit: review.commit_id ?? latest.original_commit_id },
    isQuestion: remarkKind(visibleComment(latest.body ?? '')) === 'question',
  };
}

export function bodyRequest({ user }: Review, words: string): NewRequest {
  return {
    text: `The review by ${user?.login} as a whole:\n${clipMiddle(words, LONGEST_COMMENT)}`,
    isQuestion: remarkKind(words) === 'question',
  };
}
