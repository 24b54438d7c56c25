import { ApiSection, ignoreStatuses } from './client.ts';
import { Feed, justBefore, PAGE } from './feed.ts';

/** A deleted account is `null`. */
export type Account = { login: string; id: number; type?: string } | null;

export interface Comment {
  id: number;
  node_id?: string;
  body?: string | null;
  user: Account;
  author_association?: string;
  created_at: string;
  updated_at: string;
}

export interface ThreadEvent {
  id: number;
  event: string;
  actor: Account;
  created_at: string;
  label?: { name: string };
}

export interface Issue {
  number: number;
  title: string;
  body?: string | null;
  user: Account;
  pull_request?: { merged_at?: string | null };
  state?: string;
  /** How many comments it has. */
  comments?: number;
  repository_url?: string;
  parent_issue_url?: string | null;
  sub_issues_summary?: { total: number };
  created_at?: string;
  updated_at?: string;
}

/** Issues and pull requests as places where people talk. */
export class Threads extends ApiSection {
  comments(thread: number, since: string): Feed<Comment> {
    return new Feed(
      (query) => this.octokit.issues.listComments({ ...this.repo, issue_number: thread, per_page: PAGE, ...query }),
      justBefore(Date.parse(since)),
    );
  }

  allComments(thread: number): Promise<Comment[]> {
    const query = { ...this.repo, issue_number: thread, per_page: PAGE };
    return new Feed<Comment>(({ page }) => this.octokit.issues.listComments({ ...query, page })).read();
  }

  events(thread: number): Feed<ThreadEvent> {
    return new Feed(async ({ page, headers }) => {
      const response = await this.octokit.issues.listEvents({
        ...this.repo,
        issue_number: thread,
        per_page: PAGE,
        page,
        headers,
      });
      return { ...response, data: response.data as ThreadEvent[] };
    });
  }

  async issue(thread: number): Promise<Issue> {
    return (await this.octokit.issues.get({ ...this.repo, issue_number: thread })).data;
  }

  /** When the issue's body or title last changed. REST's `updated_at` also moves with every comment. */
  async editedAt({ number: thread, pull_request }: Issue): Promise<string> {
    const kind = pull_request ? 'pullRequest' : 'issue';
    const { repository } = await this.graphql<{ repository: { issue: { lastEditedAt: string | null } } }>(
      `query($owner: String!, $repo: String!, $thread: Int!) { repository(owner: $owner, name: $repo) { issue: ${kind}(number: $thread) { lastEditedAt } } }`,
      { ...this.repo, thread },
    );
    const renames = (await this.events(thread).read()).filter(({ event }) => event === 'renamed');
    return [repository.issue.lastEditedAt ?? '', ...renames.map(({ created_at }) => created_at)].sort().at(-1) ?? '';
  }

  /**
   * When a comment's text was last edited, if that may be `since` or later. `updated_at` alone cannot say: it may
   * differ from `created_at` in a new comment.
   */
  async lastEdit({ node_id: id, created_at, updated_at }: Comment, since = created_at): Promise<string | undefined> {
    if (updated_at === created_at || Date.parse(updated_at) < Date.parse(since)) return undefined;
    if (id === undefined) return updated_at;
    const answer = await this.graphql<{ node: { lastEditedAt: string | null } | null }>(
      'query($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt } } }',
      { id },
    ).catch((error: unknown) => {
      // The comment has been deleted, so its text counts as edited.
      if ((error as { errors?: { type?: string }[] }).errors?.[0]?.type === 'NOT_FOUND') return { node: null };
      throw error;
    });
    return answer.node ? (answer.node.lastEditedAt ?? undefined) : updated_at;
  }

  /** The open issues that were updated after `since`. */
  openSince(since: string): Promise<Issue[]> {
    const query = { ...this.repo, since: justBefore(Date.parse(since), 300), per_page: PAGE };
    return this.octokit.paginate(this.octokit.issues.listForRepo, query);
  }

  /** Never retried here: an issue whose answer was lost may exist. */
  async open(title: string, body: string): Promise<Issue> {
    return (await this.octokit.issues.create({ ...this.repo, title, body, request: { retries: 0 } })).data;
  }

  /** False if the issue was deleted or moved. */
  async reopen(thread: number): Promise<boolean> {
    const fields = { ...this.repo, issue_number: thread, state: 'open' } as const;
    return (await ignoreStatuses([404, 410], this.octokit.issues.update(fields))) !== undefined;
  }

  async label(thread: number, name: string): Promise<void> {
    await this.octokit.issues.addLabels({ ...this.repo, issue_number: thread, labels: [name] });
  }

  /** Never retried here: a comment whose answer was lost may exist. */
  async post(thread: number, body: string): Promise<Comment> {
    return (
      await this.octokit.issues.createComment({ ...this.repo, issue_number: thread, body, request: { retries: 0 } })
    ).data;
  }

  /** `undefined` if the comment was deleted. */
  async rewrite(comment: number, body: string): Promise<Comment | undefined> {
    return (
      await ignoreStatuses([404, 410], this.octokit.issues.updateComment({ ...this.repo, comment_id: comment, body }))
    )?.data;
  }

  async react(
    target: { comment: number } | { line: number } | { issue: number },
    content: 'eyes' | 'confused',
  ): Promise<void> {
    const options = { ...this.repo, content, request: { retries: 0 } };
    if ('comment' in target)
      await this.octokit.reactions.createForIssueComment({ ...options, comment_id: target.comment });
    else if ('line' in target)
      await this.octokit.reactions.createForPullRequestReviewComment({ ...options, comment_id: target.line });
    else await this.octokit.reactions.createForIssue({ ...options, issue_number: target.issue });
  }
}
