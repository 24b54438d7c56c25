import { ApiSection, ignoreStatuses } from './client.ts';
import { PAGE } from './feed.ts';
import type { Issue } from './threads.ts';

export const MOST_FOUND = 10;
/** The qualifiers that only narrow a search. Any other word is quoted, so `repo:` and `OR` are mere text. */
const QUALIFIER = /^-?(?:is|state|label|author|in|created|closed):(?:[\w,.<>=-]+|"[^"\\]+")$/;

/** The ways from one issue or pull request to others. A link may lead to another repository, so ask `isOurs`. */
export class Links extends ApiSection {
  isOurs({ repository_url: url }: Issue): boolean {
    return url?.toLowerCase().endsWith(`/repos/${this.repo.owner}/${this.repo.repo}`.toLowerCase()) === true;
  }

  /** A server that sends a summary of the sub-issues also names the parent, which saves a request. */
  async parent({ number, sub_issues_summary, parent_issue_url }: Issue): Promise<Issue[]> {
    if (sub_issues_summary && !parent_issue_url) return [];
    const response = await ignoreStatuses([404], this.octokit.issues.getParent({ ...this.repo, issue_number: number }));
    return response ? [response.data] : [];
  }

  async subIssues({ number, sub_issues_summary }: Issue): Promise<Issue[]> {
    if (sub_issues_summary?.total === 0) return [];
    return (await this.octokit.issues.listSubIssues({ ...this.repo, issue_number: number, per_page: PAGE })).data;
  }

  /** This repository's pull requests that mention the issue, the latest first. */
  async pullsMentioning({ number }: Issue): Promise<Issue[]> {
    const query = { ...this.repo, issue_number: number, per_page: PAGE };
    const events = await this.octokit.paginate(this.octokit.issues.listEventsForTimeline, query);
    const sources = events.flatMap((event) => ('source' in event && event.source.issue) || []);
    return sources.filter((source) => source.pull_request && this.isOurs(source)).toReversed();
  }

  /** The best matches in this repository. Some tokens may not search issues and pull requests in one request. */
  async search(query: string): Promise<Issue[]> {
    const terms = (query.match(/(?:[^\s"]|"[^"]*")+/g) ?? []).map((term) =>
      QUALIFIER.test(term) ? term : `"${term.replace(/["\\]/g, '')}"`,
    );
    const hasKind = terms.some((term) => /^is:(?:issue|pr|pull-request)$/.test(term));
    const found: Issue[] = [];
    for (const kind of hasKind ? [[]] : [['is:issue'], ['is:pull-request']]) {
      const q = [`repo:${this.repo.owner}/${this.repo.repo}`, ...kind, ...terms].join(' ');
      found.push(...(await this.octokit.search.issuesAndPullRequests({ q, per_page: MOST_FOUND })).data.items);
    }
    return found.filter((issue) => this.isOurs(issue));
  }
}
