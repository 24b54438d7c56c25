import { readFileSync } from 'node:fs';
import { buildClientSchema, graphql } from 'graphql';

const source = new URL('../../../node_modules/@octokit/graphql-schema/schema.json', import.meta.url);
let schema;

/** Runs a query against GitHub's published schema. An error with no path is a query that the schema does not allow. */
export async function answerGraphql(hub, { query, variables }) {
  schema ??= buildClientSchema(JSON.parse(readFileSync(source, 'utf8')), { assumeValid: true });
  const setDraft =
    (draft) =>
    ({ input }) => {
      if (!hub.rights.includes('pull-requests')) throw new Error('Resource not accessible by integration');
      hub.pulls.find(({ node_id }) => node_id === input.pullRequestId).draft = draft;
      return {};
    };
  const rootValue = {
    repository: { issue: ({ number }) => hub.issues.get(number), pullRequest: ({ number }) => hub.pull(number) },
    markPullRequestReadyForReview: setDraft(false),
    convertPullRequestToDraft: setDraft(true),
  };
  const result = await graphql({ schema, rootValue, source: query, variableValues: variables });
  hub.violations.push(...(result.errors ?? []).filter(({ path }) => !path).map(({ message }) => message));
  return result;
}
