import { afterPrefix } from '../../../goal/contract/invocation.ts';
import type { Discussion, Post } from '../../../goal/state/background.ts';
import { visibleComment, visibleText } from '../../../lib/text/markdown.ts';
import { postsNamedIn } from '../../../lib/text/references.ts';
import { type Attachment, attachmentsOf, type Source } from '../api/attachments.ts';
import type { GitHub } from '../api/github.ts';
import { markerOf } from '../api/marker.ts';
import { describePlace, rootOf } from '../api/reviews.ts';
import type { Account, Comment, Issue } from '../api/threads.ts';

/** Each person costs a request, and a repository has a thousand an hour. */
const MOST_OUTSIDERS_LOOKED_UP = 100;
/** GitHub's name for every deleted account. */
const GHOST = 'ghost';

export interface ReadingRules {
  /** The goal's text, or else writers' words. What it links to is read, whoever wrote that. */
  text: string;
  /** When the goal was set, and by which comment. */
  at: string;
  comment?: number;
  /** Writers' words are read as they are now. Other people's are always read as they were `at`. */
  isLive?: boolean;
  /** A comment that starts with this was said to Goalkeeper, and is not part of the discussion. */
  command: string;
  isWriter: (account: Account) => Promise<boolean>;
}

export interface Access {
  /** A writer named or linked the thread, so its author is heard too. */
  isNamed: boolean;
  /** The issue is as the command's event showed it, which no later edit can change. */
  isFromEvent?: boolean;
}

/** A comment, a review or a line comment. */
interface ThreadComment extends Comment {
  kind: Exclude<Source['kind'], 'description'>;
  /** The file and lines of a line comment. */
  place?: string;
  /** A line comment's review. */
  pull_request_review_id?: number | null;
}

/** Reads what was said in a thread, and decides whose words may reach a model. */
export class DiscussionReader {
  readonly withheld = { others: 0, edited: 0 };
  readonly attachments: Attachment[] = [];
  readonly #github: GitHub;
  readonly #request: ReadingRules;
  readonly #linkedPosts: string[];
  readonly #outsiders = new Set<string>();

  constructor(github: GitHub, request: ReadingRules) {
    this.#github = github;
    this.#request = request;
    this.#linkedPosts = postsNamedIn(request.text);
  }

  async read(issue: Issue, { isNamed, isFromEvent = false }: Access): Promise<Discussion> {
    const { number, pull_request, user } = issue;
    const isWriter = await this.#request.isWriter(user);
    const isHeard = isWriter || isNamed;
    const isEdited = isHeard && !isFromEvent && !(isWriter && this.#request.isLive) && (await this.#wasEdited(issue));
    const isOurs = markerOf(issue.body) !== undefined && user?.type === 'Bot';
    if ((isEdited || !isHeard) && !isOurs) this.withheld[isEdited ? 'edited' : 'others']++;

    const text = isHeard && !isEdited && !isOurs ? visibleText(issue.body ?? '') : '';
    const role = isWriter ? 'maintainer' : 'author';
    const description: Post[] = text === '' ? [] : [{ kind: 'description', by: user?.login ?? GHOST, role, text }];
    if (text !== '')
      this.attachments.push(...attachmentsOf({ kind: 'description', id: number, thread: number }, issue));
    const comments = issue.comments === 0 && !isFromEvent ? [] : await this.#github.threads.allComments(number);
    const remarks = [
      ...comments.map((comment): ThreadComment => ({ ...comment, kind: 'comment' })),
      ...(pull_request ? await this.#openReviews(number, isHeard) : []),
    ].sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
    const posts: Post[] = [];
    // The latest come first, in case there are more people than can be looked up.
    for (const remark of remarks.toReversed())
      posts.push(...(await this.#postsOf(remark, number, isNamed ? user : null)));
    return {
      ...outlineOf(issue, isHeard && !isEdited),
      isWritersOnly: isNamed ? undefined : true,
      posts: [...description, ...posts.toReversed()],
    };
  }

  /** An issue that was opened after the command counts too, since a text can name a number before it exists. */
  async #wasEdited(issue: Issue): Promise<boolean> {
    const at = Date.parse(this.#request.at);
    if (Date.parse(issue.updated_at ?? '') < at) return false;
    return Date.parse(issue.created_at ?? '') > at || Date.parse(await this.#github.threads.editedAt(issue)) >= at;
  }

  #isLinked({ kind, id, pull_request_review_id: review }: ThreadComment): boolean {
    return this.#linkedPosts.includes(`${kind} ${id}`) || this.#linkedPosts.includes(`review ${review}`);
  }

  /** A review is closed by its dismissal or by its author's later approval, and a line thread by being resolved. */
  async #openReviews(pull: number, isAuthorHeard: boolean): Promise<ThreadComment[]> {
    const github = this.#github;
    const [reviews, lineComments] = await Promise.all([
      github.reviews.list(pull).read(),
      github.reviews.lineComments(pull).read(),
    ]);
    if (reviews.length === 0) return [];
    const resolved = (await github.reviews.threads(pull))
      .filter(({ isResolved }) => isResolved)
      .map(({ root }) => root);
    const editedAt = await github.reviews.edits(pull);
    const submittedAt = new Map(reviews.map(({ id, submitted_at }) => [id, submitted_at]));
    const bodies = reviews.flatMap(({ id, user, body, state, submitted_at: at }, index): ThreadComment[] => {
      const isClosed =
        state === 'DISMISSED' ||
        reviews.slice(index + 1).some((later) => later.state === 'APPROVED' && later.user?.id === user?.id);
      if (!at) return [];
      const review: ThreadComment = {
        kind: 'review',
        id,
        user,
        body,
        created_at: at,
        updated_at: editedAt.get(id) ?? at,
      };
      return isClosed && !this.#isLinked(review) ? [] : [review];
    });
    const lines = lineComments.flatMap((comment): ThreadComment[] => {
      // The path and the lines are the words of the pull request's author.
      const place = isAuthorHeard ? describePlace(comment) : undefined;
      const line: ThreadComment = { ...comment, kind: 'line comment', place };
      const isOpen = !resolved.includes(rootOf(comment)) || this.#isLinked(line);
      return isOpen && submittedAt.get(comment.pull_request_review_id ?? 0) ? [line] : [];
    });
    return [...bodies, ...lines];
  }

  /** `author` is the thread's, if that person is heard there. */
  async #postsOf(remark: ThreadComment, thread: number, author: Account): Promise<Post[]> {
    const { kind, id, user, place, created_at } = remark;
    const { at, comment = Infinity, command, isLive } = this.#request;
    const body = remark.body ?? '';
    // Times have whole seconds, so within the command's own second the comments' ids decide.
    const age = Date.parse(at) - Date.parse(created_at);
    const isLater = age < 0 || (age === 0 && kind === 'comment' && id >= comment);
    if (isLater && !isLive) return [];
    if (body.trim() === '' || markerOf(body) !== undefined || afterPrefix(body, command) !== undefined) return [];

    const role = (await this.#roleOf(remark, author)) ?? (this.#isLinked(remark) ? 'outsider' : undefined);
    const isEdited =
      role &&
      !(isLive && role === 'maintainer') &&
      (isLater || Date.parse((await this.#github.threads.lastEdit(remark, at)) ?? '') >= Date.parse(at));
    if (!user || !role || isEdited) {
      this.withheld[role ? 'edited' : 'others']++;
      return [];
    }
    const text = visibleComment(body);
    if (text === '') return [];
    this.attachments.push(...attachmentsOf({ kind, id, thread }, remark));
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

/** A thread with no posts. */
export function outlineOf({ number, title, state, pull_request }: Issue, withTitle: boolean): Discussion {
  const closed = !pull_request ? 'closed' : pull_request.merged_at ? 'merged' : 'closed, not merged';
  return {
    number,
    kind: pull_request ? 'pull request' : 'issue',
    state: state === 'closed' ? closed : undefined,
    title: withTitle ? visibleText(title) : '',
    posts: [],
    cut: 0,
  };
}
