import { markerOf } from '../../api/marker.ts';
import { type LineComment, type Review, rootOf } from '../../api/reviews.ts';
import type { Account, Comment } from '../../api/threads.ts';
import type { HostContext } from '../../context.ts';

/** A comment, a review's body or a line comment: anything that can hold a command. */
export interface Remark {
  key: string;
  thread: number;
  body: string;
  user: Account;
  at: string;
  /** The comment's id, for an ordinary comment. */
  comment?: number;
  /** The review that the remark is part of. */
  review?: Review;
  line?: LineComment;
  wasEdited: () => Promise<boolean>;
}

export function commentRemark({ github }: HostContext, thread: number, comment: Comment): Remark {
  const { id, body, user, created_at } = comment;
  const wasEdited = async (): Promise<boolean> => (await github.threads.lastEdit(comment)) !== undefined;
  return { key: `comment-${id}`, thread, body: body ?? '', user, at: created_at, comment: id, wasEdited };
}

/** A review's body and its line comments, without Goalkeeper's own. A pending review has said nothing yet. */
export function reviewRemarks(
  { github }: HostContext,
  thread: number,
  review: Review,
  all: readonly LineComment[],
): Remark[] {
  const { id, user, submitted_at: at } = review;
  if (!at) return [];
  const whole: Remark = {
    key: `review-${id}/body`,
    thread,
    body: review.body ?? '',
    user,
    at,
    review,
    wasEdited: async () => Date.parse((await github.reviews.edits(thread)).get(id) ?? '') > Date.parse(at),
  };
  const lines = all
    .filter(({ pull_request_review_id }) => pull_request_review_id === id)
    .map((line): Remark => {
      // Until its review is submitted, a line comment is a draft that its author may change.
      const wasEdited = async (): Promise<boolean> =>
        Date.parse((await github.threads.lastEdit(line, at)) ?? '') > Date.parse(at);
      return { ...whole, key: `line-${line.id}`, body: line.body ?? '', line, wasEdited };
    });
  return [whole, ...lines].filter(({ body }) => body !== '' && markerOf(body) === undefined);
}

export function reviewThreadOf({ line }: Remark): number | undefined {
  return line && rootOf(line);
}

/** Shows that a command was seen. A review's body takes no reaction. */
export async function react(
  { github }: HostContext,
  { comment, line }: Remark,
  content: 'eyes' | 'confused',
): Promise<void> {
  const target = line ? { line: line.id } : comment !== undefined && { comment };
  if (target) await github.threads.react(target, content).catch(() => {});
}
