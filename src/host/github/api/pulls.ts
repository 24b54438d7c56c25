import type { RestEndpointMethodTypes as Endpoints } from '@octokit/rest';
import { fitSections } from '../../../lib/text/fit.ts';
import { ApiSection, ignoreStatuses, statusOf } from './client.ts';
import { PAGE } from './feed.ts';

export interface Pull {
  number: number;
  url: string;
  nodeId: string;
  draft: boolean;
  isOpen: boolean;
  isMerged: boolean;
  title: string;
  body: string;
  base: string;
  branch: string;
  head: string;
  isFromFork: boolean;
  /** The full name of the head's repository, unless that was deleted. */
  headRepository?: string;
  /** When the repository of the head was last pushed to, on any branch. */
  pushedAt?: string | null;
  labels: string[];
  /** When the pull request was closed without a merge. */
  rejectedAt?: number;
}

type RawPull = Endpoints['pulls']['get']['response']['data'] | Endpoints['pulls']['list']['response']['data'][number];

const LONGEST_DIFF = 20_000;

function toPull({ number, html_url, node_id, draft = false, state, body, base, head, ...raw }: RawPull): Pull {
  return {
    number,
    url: html_url,
    nodeId: node_id,
    draft,
    isOpen: state === 'open',
    isMerged: Boolean(raw.merged_at),
    title: raw.title,
    body: body ?? '',
    base: base.ref,
    branch: head.ref,
    head: head.sha,
    isFromFork: head.repo?.id !== base.repo.id,
    headRepository: head.repo?.full_name,
    pushedAt: head.repo?.pushed_at,
    labels: raw.labels.map(({ name }) => name),
    rejectedAt: raw.closed_at && !raw.merged_at ? Date.parse(raw.closed_at) : undefined,
  };
}

export class Pulls extends ApiSection {
  readonly #read = new Map<number, { etag?: string; pull: Pull }>();

  /** A conditional request, which costs no quota while nothing changes. */
  async get(number: number): Promise<Pull> {
    const known = this.#read.get(number);
    try {
      const headers = known?.etag ? { 'if-none-match': known.etag } : {};
      const response = await this.octokit.pulls.get({ ...this.repo, pull_number: number, headers });
      const pull = toPull(response.data);
      this.#read.set(number, { etag: response.headers.etag, pull });
      return pull;
    } catch (error) {
      if (known && statusOf(error) === 304) return known.pull;
      throw error;
    }
  }

  /** GitHub's record of the latest push to the head's branch. Where the token may not read that, a push to any branch counts. */
  async lastPush({
    headRepository,
    branch,
    head,
    pushedAt,
  }: Pull): Promise<{ commit: string; at: string } | undefined> {
    const [owner, repo] = headRepository?.split('/') ?? [];
    if (!owner || !repo) return undefined;
    const query = { owner, repo, ref: `refs/heads/${branch}`, direction: 'desc', per_page: 1 } as const;
    const [latest] = (await ignoreStatuses([403, 404], this.octokit.repos.listActivities(query)))?.data ?? [];
    if (latest) return { commit: latest.after, at: latest.timestamp };
    return pushedAt ? { commit: head, at: pushedAt } : undefined;
  }

  /** The newest pull request from a branch. */
  async find(branch: string, state: 'open' | 'all' = 'open'): Promise<Pull | undefined> {
    const { data } = await this.octokit.pulls.list({ ...this.repo, head: `${this.repo.owner}:${branch}`, state });
    return data.map(toPull)[0];
  }

  async allOpen(): Promise<Pull[]> {
    return (await this.octokit.paginate(this.octokit.pulls.list, { ...this.repo, per_page: PAGE })).map(toPull);
  }

  /** The records whose pull request was merged since the start of the UTC month of `time`. */
  async mergedInMonthOf<Item extends { pull?: number }>(time: number, records: readonly Item[]): Promise<Set<Item>> {
    const start = `${new Date(time).toISOString().slice(0, 7)}-01`;
    const query = { ...this.repo, state: 'closed', sort: 'updated', direction: 'desc', per_page: PAGE } as const;
    const numbers = await this.octokit.paginate(this.octokit.pulls.list, query, ({ data }, done) => {
      if (data.some(({ updated_at }) => updated_at < start)) done();
      return data.filter(({ merged_at }) => (merged_at ?? '') >= start).map(({ number }) => number);
    });
    return new Set(records.filter(({ pull }) => pull !== undefined && numbers.includes(pull)));
  }

  /** Safe to retry: GitHub refuses a second open pull request for a branch. */
  async open(fields: { head: string; base: string; title: string; body: string; draft: boolean }): Promise<Pull> {
    return toPull((await this.octokit.pulls.create({ ...this.repo, ...fields })).data);
  }

  async describe(number: number, title: string | undefined, body: string): Promise<Pull> {
    return toPull((await this.octokit.pulls.update({ ...this.repo, pull_number: number, title, body })).data);
  }

  /** The diff of the first hundred files. Long patches are shortened, so that each file is named. */
  async diff(number: number): Promise<string> {
    const { data } = await this.octokit.pulls.listFiles({ ...this.repo, pull_number: number, per_page: PAGE });
    const files = data.map(({ filename, status, patch }) => ({
      heading: `--- ${filename} (${status})`,
      text: patch ?? '[Binary, too large or only moved]',
      least: 0,
    }));
    return fitSections([...files, data.length === PAGE && '[More files may follow]'], LONGEST_DIFF, '\n').text;
  }

  async setDraft(nodeId: string, draft: boolean): Promise<void> {
    const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    await this.graphql(`mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`, {
      id: nodeId,
    });
  }

  async proofStatus(ref: string): Promise<string | undefined> {
    const query = { ...this.repo, ref, per_page: PAGE };
    const newestFirst = await this.octokit.paginate(this.octokit.repos.listCommitStatusesForRef, query);
    return newestFirst.find(({ context }) => context === 'goal/proof')?.state;
  }

  async setProofStatus(
    sha: string,
    state: 'success' | 'pending' | 'failure',
    description: string,
    url: string | undefined,
  ): Promise<void> {
    await this.octokit.repos.createCommitStatus({
      ...this.repo,
      sha,
      state,
      description,
      context: 'goal/proof',
      target_url: url,
    });
  }
}
