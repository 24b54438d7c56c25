import { markerOf } from '../../../github/marker.ts';
import type { LineComment, Review } from '../../../github/pulls.ts';
import { rootOf } from '../../../github/review-threads.ts';
import type { Account, Comment } from '../../../github/threads.ts';
import type { Bot } from '../../context.ts';

/** Submitting a review touches its comments, a moment after the review's own time. */
const SUBMISSION_MS = 2000;

/** A comment, a review's body or a line comment: anything that can hold a command. */
export interface Remark {
  key: string;
  thread: number;
  body: string;
  user: Account;
  at: string;
  /** Its id, if it is a comment. */
  comment?: number;
  /** The review that it is part of. */
  review?: Review;
  line?: LineComment;
  wasEdited: () => Promise<boolean>;
}

export function commentRemark(thread: number, { id, body, user, created_at, updated_at }: Comment): Remark {
  const wasEdited = async (): Promise<boolean> => updated_at !== created_at;
  return { key: `comment-${id}`, thread, body: body ?? '', user, at: created_at, comment: id, wasEdited };
}

/** A review's body and its line comments, without Goalkeeper's own. A pending review has said nothing yet. */
export function reviewRemarks({ github }: Bot, thread: number, review: Review, all: readonly LineComment[]): Remark[] {
  const { id, user, submitted_at: at } = review;
  if (!at) return [];
  const whole: Remark = {
    ...{ key: `review-${id}/body`, thread, body: review.body ?? '', user, at, review },
    wasEdited: async () => Date.parse((await github.pulls.reviewEdits(thread)).get(id) ?? '') > Date.parse(at),
  };
  const lines = all
    .filter(({ pull_request_review_id }) => pull_request_review_id === id)
    .map((line): Remark => {
      const wasEdited = async (): Promise<boolean> => Date.parse(line.updated_at) > Date.parse(at) + SUBMISSION_MS;
      return { ...whole, key: `line-${line.id}`, body: line.body ?? '', line, wasEdited };
    });
  return [whole, ...lines].filter(({ body }) => body !== '' && markerOf(body) === undefined);
}

export function reviewThreadOf({ line }: Remark): number | undefined {
  return line && rootOf(line);
}

/** Shows that a command was seen. A review's body takes no reaction. */
export async function react({ github }: Bot, { comment, line }: Remark, content: 'eyes' | 'confused'): Promise<void> {
  const target = line ? { line: line.id } : comment !== undefined && { comment };
  if (target) await github.threads.react(target, content).catch(() => {});
}
