import { afterPrefix } from '../../../goal/contract/invocation.ts';
import { type Background, type Discussion, fitDiscussions, type Post } from '../../../goal/state/background.ts';
import { visibleComment, visibleText } from '../../../lib/text/markdown.ts';
import { issuesNamedIn } from '../../../lib/text/references.ts';
import { type Attachment, attachmentsOf, type Source } from './attachments.ts';
import { ignoreStatuses } from './client.ts';
import type { GitHub } from './github.ts';
import { markerOf } from './marker.ts';
import { describePlace, rootOf } from './pulls.ts';
import type { Account, Comment, Issue } from './threads.ts';

const MOST_NAMED = 5;
const LONGEST_STORED = 200_000;
/** Each person costs a request, and a repository has a thousand an hour. */
const MOST_OUTSIDERS_LOOKED_UP = 100;
/** GitHub's name for every deleted account. */
const GHOST = 'ghost';

export interface BackgroundRequest {
  /** The goal's own issue and pull request. An `Issue` is one as the event showed it, which no later edit can change. */
  threads: readonly (Issue | number)[];
  /** The goal's text, which may name other issues. */
  text: string;
  /** When the goal was set, and by which comment. */
  at: string;
  comment?: number;
  /** A comment that starts with this was said to Goalkeeper, and is not part of the discussion. */
  command: string;
  isWriter: (account: Account) => Promise<boolean>;
}

/** A comment, a review or a line comment. */
interface ThreadComment extends Comment {
  kind: Exclude<Source['kind'], 'description'>;
  /** The file and lines of a line comment. */
  place?: string;
}

export interface BackgroundWithImages {
  background: Background;
  /** The posts' images, most wanted first: for each thread, the description's and then the latest. */
  attachments: Attachment[];
}

/** Reads what writers and each thread's author had said by the time of the command. */
export function readBackground(github: GitHub, request: BackgroundRequest): Promise<BackgroundWithImages> {
  return new BackgroundReader(github, request).read();
}

class BackgroundReader {
  readonly #github: GitHub;
  readonly #request: BackgroundRequest;
  readonly #withheld = { others: 0, edited: 0 };
  readonly #outsiders = new Set<string>();
  readonly #attachments: Attachment[][] = [];

  constructor(github: GitHub, request: BackgroundRequest) {
    this.#github = github;
    this.#request = request;
  }

  async read(): Promise<BackgroundWithImages> {
    const { threads, text } = this.#request;
    const own = threads.map((thread) => (typeof thread === 'number' ? thread : thread.number));
    const named = issuesNamedIn(text, this.#github.name).filter((number) => !own.includes(number));
    const discussions: Discussion[] = [];
    for (const thread of [...threads, ...named.slice(0, MOST_NAMED)]) {
      const discussion = await this.#discussion(thread);
      if (discussion) discussions.push(discussion);
    }
    const background = {
      discussions: fitDiscussions(discussions, LONGEST_STORED),
      withheld: this.#withheld,
      unread: named.filter((number) => !discussions.some((found) => found.number === number)),
    };
    return { background, attachments: this.#attachments.flat() };
  }

  async #discussion(thread: Issue | number): Promise<Discussion | undefined> {
    const { threads } = this.#github;
    const issue = typeof thread === 'number' ? await ignoreStatuses([404, 410], threads.issue(thread)) : thread;
    if (!issue) return undefined;
    const { number, pull_request, user } = issue;
    const isEdited = issue !== thread && Date.parse(await threads.editedAt(issue)) >= Date.parse(this.#request.at);
    const isOurs = markerOf(issue.body) !== undefined && user?.type === 'Bot';
    if (isEdited && !isOurs) this.#withheld.edited++;

    const text = isEdited || isOurs ? '' : visibleText(issue.body ?? '');
    const role = (await this.#request.isWriter(user)) ? 'maintainer' : 'author';
    const description: Post[] = text === '' ? [] : [{ kind: 'description', by: user?.login ?? GHOST, role, text }];
    if (text !== '') this.#attachments.push(attachmentsOf({ kind: 'description', id: number, thread: number }, issue));
    const remarks = [
      ...(await threads.allComments(number)).map((comment): ThreadComment => ({ ...comment, kind: 'comment' })),
      ...(pull_request ? await this.#openReviews(number) : []),
    ].sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
    const posts: Post[] = [];
    // The latest come first, in case there are more people than can be looked up.
    for (const remark of remarks.toReversed()) posts.push(...(await this.#postsOf(remark, issue)));
    return {
      number,
      kind: pull_request ? 'pull request' : 'issue',
      title: isEdited ? '' : visibleText(issue.title),
      posts: [...description, ...posts.toReversed()],
      cut: 0,
    };
  }

  /** A review is closed by its dismissal or by its author's later approval, and a line thread by being resolved. */
  async #openReviews(pull: number): Promise<ThreadComment[]> {
    const { pulls } = this.#github;
    const [reviews, lineComments] = await Promise.all([pulls.reviews(pull).read(), pulls.lineComments(pull).read()]);
    if (reviews.length === 0) return [];
    const resolved = (await pulls.reviewThreads(pull)).filter(({ isResolved }) => isResolved).map(({ root }) => root);
    const editedAt = await pulls.reviewEdits(pull);
    const submittedAt = new Map(reviews.map(({ id, submitted_at }) => [id, submitted_at]));
    const bodies = reviews.flatMap(({ id, user, body, state, submitted_at: at }, index): ThreadComment[] => {
      const isClosed =
        state === 'DISMISSED' ||
        reviews.slice(index + 1).some((later) => later.state === 'APPROVED' && later.user?.id === user?.id);
      return at && !isClosed
        ? [{ kind: 'review', id, user, body, created_at: at, updated_at: editedAt.get(id) ?? at }]
        : [];
    });
    const lines = lineComments
      .filter((comment) => !resolved.includes(rootOf(comment)) && submittedAt.get(comment.pull_request_review_id ?? 0))
      .map((comment): ThreadComment => ({ ...comment, kind: 'line comment', place: describePlace(comment) }));
    return [...bodies, ...lines];
  }

  async #postsOf(remark: ThreadComment, { number: thread, user: author }: Issue): Promise<Post[]> {
    const { kind, id, user, place, created_at } = remark;
    const { at, comment = Infinity, command } = this.#request;
    const body = remark.body ?? '';
    // Times have whole seconds, so within the command's own second the comments' ids decide.
    const age = Date.parse(at) - Date.parse(created_at);
    if (age < 0 || (age === 0 && kind === 'comment' && id >= comment)) return [];
    if (body.trim() === '' || markerOf(body) !== undefined || afterPrefix(body, command) !== undefined) return [];

    const role = await this.#roleOf(remark, author);
    const isEdited = role && Date.parse((await this.#github.threads.lastEdit(remark, at)) ?? '') >= Date.parse(at);
    if (!user || !role || isEdited) {
      this.#withheld[role ? 'edited' : 'others']++;
      return [];
    }
    const text = visibleComment(body);
    if (text === '') return [];
    this.#attachments.push(attachmentsOf({ kind, id, thread }, remark));
    return [
      { kind: kind === 'comment' ? kind : 'review', by: user.login, role, text: place ? `${place}\n${text}` : text },
    ];
  }

  async #roleOf({ user, author_association }: ThreadComment, author: Account): Promise<Post['role'] | undefined> {
    if (!user || user.login === GHOST) return undefined;
    // The association is no permission. It only says whom it is worth asking about in a crowd.
    const isLikely = /^(?:OWNER|MEMBER|COLLABORATOR)$/.test(author_association ?? '') || user.id === author?.id;
    if (!isLikely && this.#outsiders.size < MOST_OUTSIDERS_LOOKED_UP) this.#outsiders.add(user.login);
    if ((isLikely || this.#outsiders.has(user.login)) && (await this.#request.isWriter(user))) return 'maintainer';
    // Every workflow shares one bot's login, so a bot that opened the thread is not known to have written the rest.
    return user.id === author?.id && user.type !== 'Bot' ? 'author' : undefined;
  }
}
