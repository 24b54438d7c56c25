import { readFileSync } from 'node:fs';
import { buildClientSchema, graphql } from 'graphql';

const source = new URL('../../../node_modules/@octokit/graphql-schema/schema.json', import.meta.url);
let schema;

/** A connection whose cursors are offsets. */
function paged(nodes) {
  return ({ first, after }) => {
    const end = Number(after ?? 0) + first;
    return { nodes: nodes.slice(end - first, end), pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` } };
  };
}

function pullRequest(hub, number) {
  const here = ({ thread }) => thread === number;
  const roots = hub.lineComments.filter((comment) => here(comment) && !comment.in_reply_to_id);
  return {
    ...hub.pull(number),
    reviews: paged(hub.reviews.filter(here).map(({ id, lastEditedAt }) => ({ fullDatabaseId: `${id}`, lastEditedAt }))),
    reviewThreads: paged(
      roots.map(({ id }) => ({
        id: `PRRT_${id}`,
        isResolved: hub.resolved.has(id),
        comments: paged([{ fullDatabaseId: `${id}` }]),
      })),
    ),
  };
}

/** Runs a query against GitHub's published schema. An error with no path is a query that the schema does not allow. */
export async function answerGraphql(hub, { query, variables }) {
  schema ??= buildClientSchema(JSON.parse(readFileSync(source, 'utf8')), { assumeValid: true });
  const setDraft =
    (draft) =>
    ({ input }) => {
      if (!['pull-requests', 'contents'].every((right) => hub.rights.includes(right)))
        throw new Error('Resource not accessible by integration');
      const pull = hub.pulls.find(({ node_id }) => node_id === input.pullRequestId);
      if (pull.state !== 'open') throw new Error('Pull request is closed');
      pull.draft = draft;
      return {};
    };
  const setResolved =
    (change) =>
    ({ input }) => {
      if (!['pull-requests', 'contents'].every((right) => hub.rights.includes(right)))
        throw new Error('Resource not accessible by integration');
      hub.resolved[change](Number(input.threadId.replace('PRRT_', '')));
      return {};
    };
  const rootValue = {
    repository: {
      issue: ({ number }) => hub.issues.get(number),
      pullRequest: ({ number }) => pullRequest(hub, number),
    },
    node: ({ id }) => {
      const comment = [...hub.comments, ...hub.lineComments].find(({ node_id }) => node_id === id);
      return comment && { ...comment, __typename: comment.path ? 'PullRequestReviewComment' : 'IssueComment' };
    },
    resolveReviewThread: setResolved('add'),
    unresolveReviewThread: setResolved('delete'),
    markPullRequestReadyForReview: setDraft(false),
    convertPullRequestToDraft: setDraft(true),
  };
  const result = await graphql({ schema, rootValue, source: query, variableValues: variables });
  hub.violations.push(...(result.errors ?? []).filter(({ path }) => !path).map(({ message }) => message));
  return result;
}
