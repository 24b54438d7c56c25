import {
  type Background,
  type Discussion,
  fitDiscussions,
  type Post,
  type Reference,
} from '../../../goal/state/background.ts';
import { clip } from '../../../lib/text/clip.ts';
import { cleanText, visibleText } from '../../../lib/text/markdown.ts';
import { issuesClosedBy, issuesNamedIn, runsNamedIn } from '../../../lib/text/references.ts';
import type { Attachment } from '../api/attachments.ts';
import { ignoreStatuses, isGone, statusOf } from '../api/client.ts';
import type { GitHub } from '../api/github.ts';
import { MOST_FOUND } from '../api/links.ts';
import { markedPart } from '../api/marker.ts';
import type { Pull } from '../api/pulls.ts';
import { mayHaveFailed, type WorkflowRun } from '../api/runs.ts';
import type { Issue } from '../api/threads.ts';
import { describeJobs, type FailedJob, failedJobs, isOwnCi, latestCi } from './ci.ts';
import { DiscussionReader, outlineOf, type ReadingRules } from './discussion.ts';

const MOST_NAMED = 5;
const MOST_LINKED = 20;
const MOST_ATTEMPTS = 3;
const MOST_CHECKS = 5;
const LONGEST_STORED = 200_000;

export interface BackgroundRequest extends ReadingRules {
  /** The goal's own issue and pull request. An `Issue` is one as the event showed it. */
  threads: readonly (Issue | number)[];
  /** Read what is one link away too. A backtest must not, as its links lead to the answer. */
  followsLinks?: boolean;
}

export interface BackgroundWithImages {
  background: Background;
  /** The posts' images, most wanted first: for each thread, the description's and then the latest. */
  attachments: Attachment[];
}

interface Link {
  to: Issue | number;
  link?: string;
  isNamed: boolean;
}

/** Reads what had been said by the time of the command. */
export function readBackground(github: GitHub, request: BackgroundRequest): Promise<BackgroundWithImages> {
  return new BackgroundReader(github, request).read(request);
}

/** Reads threads and runs, for a goal's start or for one look-up. Only a goal's own threads have to be readable. */
export class BackgroundReader {
  readonly #github: GitHub;
  readonly #rules: ReadingRules;
  readonly #reader: DiscussionReader;
  readonly #discussions: Discussion[] = [];
  readonly #missing: string[] = [];
  readonly #otherPulls: number[] = [];
  #failedCi: Background['failedCi'];

  constructor(github: GitHub, rules: ReadingRules) {
    this.#github = github;
    this.#rules = rules;
    this.#reader = new DiscussionReader(github, rules);
  }

  async read({ threads, text, followsLinks }: BackgroundRequest): Promise<BackgroundWithImages> {
    const { name, runs } = this.#github;
    const links: Link[] = [];
    for (const thread of threads) {
      const issue = typeof thread === 'number' ? await this.#issue(thread) : thread;
      if (!issue) continue;
      const discussion = await this.#reader.read(issue, { isNamed: true, isFromEvent: issue === thread });
      this.#discussions.push(discussion);
      if (!followsLinks) continue;
      if (issue.pull_request) this.#failedCi = await this.#addCode(discussion);
      links.push(...(issue.pull_request ? this.#closedBy(discussion) : await this.#linksOf(issue, threads)));
    }
    const named = issuesNamedIn(text, name).filter((number) => !threads.map(numberOf).includes(number));
    for (const to of this.#first(MOST_NAMED, named, 'threads that the goal names'))
      await this.#follow({ to, isNamed: true });
    for (const link of this.#first(MOST_LINKED, links, 'linked threads')) await this.#follow(link);
    for (const id of this.#first(MOST_NAMED, runsNamedIn(text, name), 'runs that the goal names'))
      await this.#attempt(`run ${id}`, async () => this.#addRun(await runs.get(id)));
    const wanted = new Set([...named, ...links.map(({ to }) => numberOf(to))]);
    const unread = [...wanted].filter((number) => !this.#thread(number));
    return { background: { ...this.#result(), unread }, attachments: this.#reader.attachments };
  }

  /** `named` are threads that writers have named, beside those in the rules' text. */
  async lookUp(reference: Reference, named: readonly number[]): Promise<Background> {
    const { name, links, runs } = this.#github;
    const { text, isWriter } = this.#rules;
    if ('thread' in reference) {
      const { thread } = reference;
      await this.#follow({ to: thread, isNamed: [...named, ...issuesNamedIn(text, name)].includes(thread) });
    } else if ('search' in reference) {
      for (const issue of await links.search(reference.search))
        this.#discussions.push(outlineOf(issue, await isWriter(issue.user)));
      if (this.#discussions.length >= MOST_FOUND)
        this.#missing.push(`any matches past the best ${MOST_FOUND} of each kind`);
    } else if ('run' in reference) {
      const run = await runs.get(reference.run);
      if (isOwnCi(run) || runsNamedIn(text, name).includes(run.id)) await this.#addRun(run);
      else this.#missing.push(`run ${run.id}, which a fork or a post started, and no writer has linked`);
    } else {
      const latest = latestCi(await runs.latest(reference));
      for (const run of this.#first(MOST_CHECKS, latest, 'runs')) await this.#addRun(run);
    }
    return this.#result();
  }

  #result(): Background {
    return {
      discussions: fitDiscussions(this.#discussions, LONGEST_STORED),
      withheld: this.#reader.withheld,
      unread: [],
      missing: this.#missing,
      otherPulls: this.#otherPulls,
      failedCi: this.#failedCi,
      at: this.#rules.at,
    };
  }

  #thread(number: number): Discussion | undefined {
    return this.#discussions.find((discussion) => discussion.number === number && discussion.kind !== 'run');
  }

  #issue(number: number): Promise<Issue | undefined> {
    return ignoreStatuses([404, 410], this.#github.threads.issue(number));
  }

  /** What lies past a limit is noted. */
  #first<Item>(most: number, items: readonly Item[], what: string): Item[] {
    if (items.length > most) this.#missing.push(`${items.length - most} of the ${what}, past the limit of ${most}`);
    return items.slice(0, most);
  }

  /** What cannot be read is noted, and stops nothing. */
  async #attempt<Item>(what: string, read: () => Promise<Item>): Promise<Item | undefined> {
    try {
      return await read();
    } catch (error) {
      const refusal = statusOf(error) === 403 ? 'the token may not read' : 'GitHub failed to send';
      this.#missing.push(`${what}, which ${isGone(error) ? 'the server does not offer' : refusal}`);
      return undefined;
    }
  }

  async #follow({ to, link, isNamed }: Link): Promise<void> {
    if (this.#thread(numberOf(to))) return;
    await this.#attempt(`#${numberOf(to)}`, async () => {
      const issue = typeof to === 'number' ? await this.#issue(to) : to;
      // GitHub redirects to an issue that was moved to another repository.
      if (!issue || !this.#github.links.isOurs(issue)) return;
      const discussion = { ...(await this.#reader.read(issue, { isNamed })), link };
      this.#discussions.push(discussion);
      if (issue.pull_request) await this.#addCode(discussion);
    });
  }

  #closedBy({ number, posts }: Discussion): Link[] {
    const { text = '', role } = posts.find(({ kind }) => kind === 'description') ?? {};
    const link = `what #${number} is to close`;
    return issuesClosedBy(text, this.#github.name).map((to) => ({ to, link, isNamed: role === 'maintainer' }));
  }

  /** Anyone can make a pull request mention an issue, while relating two issues takes a role in the repository. */
  async #linksOf(issue: Issue, own: BackgroundRequest['threads']): Promise<Link[]> {
    const { links, name } = this.#github;
    const here = `#${issue.number}`;
    const [mentions = [], parents = [], children = []] = await Promise.all([
      this.#attempt(`the pull requests for ${here}`, () => links.pullsMentioning(issue)),
      this.#attempt(`the parent of ${here}`, () => links.parent(issue)),
      this.#attempt(`the sub-issues of ${here}`, () => links.subIssues(issue)),
    ]);
    const isAttempt = ({ number, body }: Issue): boolean =>
      !own.map(numberOf).includes(number) &&
      (markedPart(body ?? '', 'pull')?.id === `${issue.number}` ||
        issuesClosedBy(visibleText(body ?? ''), name).includes(issue.number));
    const { open = [], closed = [] } = Object.groupBy(mentions.filter(isAttempt), ({ state }) => `${state}`);
    this.#otherPulls.push(...new Set(open.map(numberOf)));
    if (![...parents, ...children].every((other) => links.isOurs(other)))
      this.#missing.push(`relatives of ${here}, which are in another repository`);
    const linksTo = (issues: Issue[], link: string, isNamed: boolean): Link[] =>
      issues.filter((other) => links.isOurs(other)).map((to) => ({ to, link, isNamed }));
    return [
      ...linksTo(this.#first(MOST_ATTEMPTS, closed, 'earlier attempts'), `an earlier attempt at ${here}`, false),
      ...linksTo(
        this.#first(MOST_ATTEMPTS, open, 'other open pull requests'),
        `another open pull request for ${here}`,
        false,
      ),
      ...linksTo(parents, `the parent of ${here}`, true),
      ...linksTo(children, `a sub-issue of ${here}`, true),
    ];
  }

  /** Adds a pull request's diff and its failed checks, and returns those. */
  async #addCode({ number, posts, link, isWritersOnly }: Discussion): Promise<Background['failedCi']> {
    const { pulls } = this.#github;
    return this.#attempt(`the code of #${number}`, async () => {
      const pull = await pulls.get(number);
      // A fork's author chooses its code and what its CI prints, and can change both after a writer has looked.
      if (pull.isFromFork && (isWritersOnly || !(Date.parse(pull.pushedAt ?? '') < Date.parse(this.#rules.at)))) {
        const why = isWritersOnly ? 'that no writer has named' : 'that may have changed since the command';
        this.#missing.push(`the code of #${number}, which is from a fork ${why}`);
        return undefined;
      }
      const [diff, checks] = await Promise.all([
        this.#attempt(`the diff of #${number}`, () => pulls.diff(number)),
        link ? undefined : this.#failedChecks(pull),
      ]);
      if (diff) posts.push({ kind: 'diff', text: cleanText(diff) });
      posts.push(...(checks?.texts ?? []).map(failedCheck));
      return checks?.names.length ? { commit: pull.head, names: checks.names } : undefined;
    });
  }

  async #failedChecks({ number, head, isFromFork }: Pull): Promise<{ names: string[]; texts: string[] }> {
    const { runs } = this.#github;
    const jobsOf = async (run: WorkflowRun): Promise<FailedJob[]> =>
      // A run that is still going may have a job that has failed already.
      run.conclusion === null || mayHaveFailed(run.conclusion) ? failedJobs(this.#github, run) : [];
    const [jobs = [], ...others] = await Promise.all([
      this.#attempt(`the workflow runs of #${number}`, async () => {
        const latest = latestCi(await runs.latest({ head_sha: head }), isFromFork);
        return (await Promise.all(latest.map(jobsOf))).flat();
      }),
      this.#attempt(`other apps' checks of #${number}`, () => runs.failedCheckRuns(head)),
      this.#attempt(`the commit statuses of #${number}`, () => runs.failedStatuses(head)),
    ]);
    const outside = others.flatMap((checks) => checks ?? []);
    const shown = this.#first(MOST_CHECKS, outside, "reports of other apps' checks");
    const logs = await this.#attempt(`the logs of #${number}`, () => describeJobs(this.#github, jobs));
    return {
      names: [...jobs, ...outside].map(({ name }) => name),
      texts: [
        ...(logs ?? jobs.map(({ name }) => `The job "${name}"`)),
        ...shown.map(({ name, text }) => `The check "${name}":\n${visibleText(clip(text, 4000))}`),
      ],
    };
  }

  async #addRun(run: WorkflowRun): Promise<void> {
    const jobs = run.conclusion === 'success' ? [] : await failedJobs(this.#github, run);
    const posts = (await describeJobs(this.#github, jobs)).map(failedCheck);
    const title = `${run.path} on ${run.head_sha.slice(0, 7)}`;
    this.#discussions.push({ number: run.id, kind: 'run', state: run.conclusion ?? 'running', title, posts, cut: 0 });
  }
}

function numberOf(thread: Issue | number): number {
  return typeof thread === 'number' ? thread : thread.number;
}

function failedCheck(text: string): Post {
  return { kind: 'failed check', text };
}
