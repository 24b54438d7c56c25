import type { Octokit } from '@octokit/rest';
import type { Connection } from './client.ts';

/** One part of the API, for one repository. */
export abstract class Area {
  protected readonly octokit: Octokit;
  protected readonly repo: { owner: string; repo: string };
  readonly #graphqlUrl: string;

  constructor(octokit: Octokit, { owner, repo, graphqlUrl }: Connection) {
    this.octokit = octokit;
    this.repo = { owner, repo };
    this.#graphqlUrl = graphqlUrl;
  }

  /** Octokit adds `/graphql` to the base that it is given. */
  protected graphql<Answer>(query: string, variables: object): Promise<Answer> {
    return this.octokit.graphql<Answer>(query, { ...variables, baseUrl: this.#graphqlUrl.replace(/\/graphql$/, '') });
  }
}
