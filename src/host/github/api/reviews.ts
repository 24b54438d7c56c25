import { clip } from '../../../lib/text/clip.ts';
import { ApiSection, ignoreStatuses } from './client.ts';
import { Feed, PAGE } from './feed.ts';
import type { Account, Comment } from './threads.ts';

export interface Review {
  id: number;
  user: Account;
  body: string | null;
  /** Upper case from the API, and lower case in an event. */
  state: string;
  commit_id: string | null;
  /** Absent while the review is pending. */
  submitted_at?: string | null;
}

export interface LineComment extends Comment {
  pull_request_review_id: number | null;
  in_reply_to_id?: number;
  path: string;
  diff_hunk: string;
  original_commit_id: string;
  /** Absent once the lines have changed. */
  line?: number | null;
  original_line?: number | null;
  original_start_line?: number | null;
  side?: 'LEFT' | 'RIGHT';
  subject_type?: 'line' | 'file';
}

export interface ReviewThread {
  id: string;
  /** The id of its first comment. */
  root: number;
  isResolved: boolean;
}

/** A review that only comments. Each comment is on lines of the new code. */
export interface NewReview {
  commit: string;
  body: string;
  comments: { path?: string; line?: number; endLine?: number; body: string }[];
}

const MOST_QUOTED_LINES = 40;

interface GraphqlPage<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string };
}

/** A pull request's reviews, with their line comments and threads. */
export class Reviews extends ApiSection {
  list(number: number): Feed<Review> {
    return new Feed(({ page, headers }) =>
      this.octokit.pulls.listReviews({ ...this.repo, pull_number: number, per_page: PAGE, page, headers }),
    );
  }

  lineComments(number: number): Feed<LineComment> {
    return new Feed(({ page, headers }) =>
      this.octokit.pulls.listReviewComments({ ...this.repo, pull_number: number, per_page: PAGE, page, headers }),
    );
  }

  async threads(number: number): Promise<ReviewThread[]> {
    const threads = await this.#nodes<
      Omit<ReviewThread, 'root'> & { comments: { nodes: { fullDatabaseId: string }[] } }
    >(number, 'reviewThreads', 'id isResolved comments(first: 1) { nodes { fullDatabaseId } }');
    return threads.map(({ comments, ...thread }) => ({ ...thread, root: Number(comments.nodes[0]?.fullDatabaseId) }));
  }

  async edits(number: number): Promise<Map<number, string | null>> {
    const reviews = await this.#nodes<{ fullDatabaseId: string; lastEditedAt: string | null }>(
      number,
      'reviews',
      'fullDatabaseId lastEditedAt',
    );
    return new Map(reviews.map(({ fullDatabaseId, lastEditedAt }) => [Number(fullDatabaseId), lastEditedAt]));
  }

  async setResolved({ id }: ReviewThread, isResolved: boolean): Promise<void> {
    const mutation = isResolved ? 'resolveReviewThread' : 'unresolveReviewThread';
    await this.graphql(`mutation($id: ID!) { ${mutation}(input: { threadId: $id }) { clientMutationId } }`, { id });
  }

  async #nodes<Node>(number: number, connection: string, fields: string): Promise<Node[]> {
    const nodes: Node[] = [];
    for (let after: string | undefined; ; ) {
      const { repository } = await this.graphql<{ repository: { pullRequest: { page: GraphqlPage<Node> | null } } }>(
        `query($owner: String!, $repo: String!, $number: Int!, $after: String) { repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
          page: ${connection}(first: ${PAGE}, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } } } } }`,
        { ...this.repo, number, after },
      );
      const { page } = repository.pullRequest;
      nodes.push(...(page?.nodes ?? []));
      if (!page?.pageInfo.hasNextPage) return nodes;
      after = page.pageInfo.endCursor;
    }
  }

  /** Never retried here: a reply whose answer was lost may exist. `undefined` if the thread was deleted. */
  async reply(number: number, comment: number, body: string): Promise<Comment | undefined> {
    const fields = { ...this.repo, pull_number: number, comment_id: comment, body, request: { retries: 0 } };
    return (await ignoreStatuses([404], this.octokit.pulls.createReplyForReviewComment(fields)))?.data;
  }

  /** Never retried here: a review whose answer was lost may exist. */
  async submit(number: number, { commit, body, comments }: NewReview): Promise<void> {
    await this.octokit.pulls.createReview({
      ...this.repo,
      pull_number: number,
      commit_id: commit,
      event: 'COMMENT',
      body,
      comments: comments.map(({ path = '', line, endLine, body: text }) => ({
        path,
        body: text,
        side: 'RIGHT',
        ...(endLine ? { start_line: line, start_side: 'RIGHT', line: endLine } : { line }),
      })),
      request: { retries: 0 },
    });
  }
}

/** The first comment of the thread that a line comment belongs to. */
export function rootOf({ id, in_reply_to_id }: LineComment): number {
  return in_reply_to_id ?? id;
}

/** Line numbers go stale with every commit, so the lines themselves are quoted. A hunk ends on the commented line. */
export function describePlace({
  path,
  diff_hunk,
  line,
  original_line: end,
  original_start_line,
  side,
  subject_type,
}: LineComment): string {
  if (subject_type === 'file' || !end) return `On ${path}`;
  const start = original_start_line ?? end;
  const otherSide = side === 'LEFT' ? /^[+@\\]/ : /^[-@\\]/;
  const lines = diff_hunk
    .split(/\r?\n/)
    .filter((text) => !otherSide.test(text))
    .slice(-Math.min(MOST_QUOTED_LINES, Math.max(1, end - start + 1)))
    .map((text) => `| ${clip(text.slice(1), 300)}`);
  const state =
    side === 'LEFT' ? ' (lines that the change removed)' : line ? '' : ' (outdated: these lines have changed since)';
  return [`On ${path}:${start === end ? end : `${start}-${end}`}${state}`, ...lines].join('\n');
}
