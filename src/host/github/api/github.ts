import type { Octokit } from '@octokit/rest';
import type { ServerCommit } from '../../../git/repository.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { textOfFile } from '../../../lib/text/text-file.ts';
import { Attachments } from './attachments.ts';
import { type Connection, createOctokit, gitHubMessage, ignoreStatuses, statusOf } from './client.ts';
import { PAGE } from './feed.ts';
import { Links } from './links.ts';
import { Pulls } from './pulls.ts';
import { Reviews } from './reviews.ts';
import { Runs } from './runs.ts';
import { Threads } from './threads.ts';

const NO_COMMIT = '0'.repeat(40);

export type Rule = Awaited<ReturnType<Octokit['repos']['getBranchRules']>>['data'][number];

/** One repository on GitHub. */
export class GitHub {
  /** As in `owner/name`. */
  readonly name: string;
  readonly threads: Threads;
  readonly pulls: Pulls;
  readonly reviews: Reviews;
  readonly runs: Runs;
  readonly links: Links;
  readonly attachments: Attachments;
  readonly #octokit: Octokit;
  readonly #repo: { owner: string; repo: string };

  constructor(connection: Connection, warn: (text: string) => void) {
    this.#octokit = createOctokit(connection, warn);
    this.#repo = { owner: connection.owner, repo: connection.repo };
    this.name = `${connection.owner}/${connection.repo}`;
    this.threads = new Threads(this.#octokit, connection);
    this.pulls = new Pulls(this.#octokit, connection);
    this.reviews = new Reviews(this.#octokit, connection);
    this.runs = new Runs(this.#octokit, connection);
    this.links = new Links(this.#octokit, connection);
    this.attachments = new Attachments(this.#octokit, connection);
  }

  async defaultBranch(): Promise<string> {
    return (await this.#octokit.repos.get(this.#repo)).data.default_branch;
  }

  async hasBranch(branch: string): Promise<boolean> {
    return (
      (await ignoreStatuses([404], this.#octokit.git.getRef({ ...this.#repo, ref: `heads/${branch}` }))) !== undefined
    );
  }

  /** The refs of the branches whose names start with `prefix`. */
  async branchesByCommit(prefix: string): Promise<Map<string, string>> {
    const refs = await this.#octokit.paginate(this.#octokit.git.listMatchingRefs, {
      ...this.#repo,
      ref: `heads/${prefix}`,
    });
    return new Map(refs.map(({ object, ref }) => [object.sha, ref]));
  }

  async isOnBranch(commit: string, branch: string): Promise<boolean> {
    const query = { ...this.#repo, basehead: `${branch}...${commit}`, per_page: 1 };
    return (await this.#octokit.repos.compareCommitsWithBasehead(query)).data.ahead_by === 0;
  }

  /** GitHub redirects a renamed branch's old name. */
  async presentName(branch: string): Promise<string | undefined> {
    return (await ignoreStatuses([404], this.#octokit.repos.getBranch({ ...this.#repo, branch })))?.data.name;
  }

  /** The rulesets' rules. Classic branch protection cannot be read without the right to administer. */
  async rulesOf(branch: string): Promise<Rule[]> {
    const query = { ...this.#repo, branch, per_page: PAGE };
    const rules = await ignoreStatuses([403, 404], this.#octokit.paginate(this.#octokit.repos.getBranchRules, query));
    return rules ?? [];
  }

  /** The types of those rules. */
  async rulesFor(branch: string): Promise<string[]> {
    return (await this.rulesOf(branch)).map(({ type }) => type);
  }

  /** A branch's rules are listed even if they do not bind the token. */
  async mayBypass({ ruleset_id = 0 }: Rule): Promise<boolean> {
    const found = await ignoreStatuses([403, 404], this.#octokit.repos.getRepoRuleset({ ...this.#repo, ruleset_id }));
    return /^(?:always|exempt)$/.test(found?.data.current_user_can_bypass ?? '');
  }

  /** Creates a commit and moves no ref. GitHub signs it, since it comes from a bot's token and names no author. */
  async createCommit(tree: string, parents: readonly string[], message: string): Promise<ServerCommit> {
    const { data } = await this.#octokit.git.createCommit({ ...this.#repo, tree, parents: [...parents], message });
    return { id: data.sha, author: data.author, isSigned: data.verification.verified };
  }

  /** `author_association` does not show permissions, so the API is asked. A login that is no user gets a 404. */
  async canWrite(username: string): Promise<boolean> {
    const response = await ignoreStatuses(
      [404],
      this.#octokit.repos.getCollaboratorPermissionLevel({ ...this.#repo, username }),
    );
    return response?.data.permission === 'admin' || response?.data.permission === 'write';
  }

  /** A text file of the default branch, or of `ref`. */
  async readFile(path: string, ref?: string): Promise<string | undefined> {
    const file = (await ignoreStatuses([404], this.#octokit.repos.getContent({ ...this.#repo, path, ref })))?.data;
    if (!file) return undefined;
    if (Array.isArray(file) || file.type !== 'file') throw new InputError(`\`${path}\` is not a file.`);
    return textOfFile(path, file.size, () => Buffer.from(file.content, 'base64'));
  }
}

/** Each probe is a request that GitHub must refuse: 422 means that the permission is there, 403 that it is not. */
export async function probeWrites(
  { pulls }: GitHub,
  base: string,
): Promise<Record<'pull-requests' | 'statuses', unknown>> {
  const refusal = (error: unknown): unknown => error;
  const title = 'Permission probe';
  return {
    'pull-requests': await pulls.open({ head: base, base, title, body: '', draft: true }).catch(refusal),
    statuses: await pulls.setProofStatus(NO_COMMIT, 'pending', title, undefined).catch(refusal),
  };
}

export function lacksPermission(error: unknown): boolean {
  return statusOf(error) === 403 && /not accessible/i.test(gitHubMessage(error));
}

/** The repository's setting keeps Actions from opening pull requests. */
export function mayNotOpenPulls(error: unknown): boolean {
  return /not permitted to create/i.test(gitHubMessage(error));
}
