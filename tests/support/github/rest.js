const LONGEST_BODY = 65_536;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function found(thing) {
  if (!thing) throw new Refusal(404, 'Not Found');
  return thing;
}

function checkLength(body = '') {
  if (body.length > LONGEST_BODY) throw new Refusal(422, `Body is too long (maximum is ${LONGEST_BODY} characters)`);
}

function paged(items, { page = 1, per_page = 30 }) {
  const size = Math.min(100, per_page);
  return items.slice((page - 1) * size, page * size);
}

/** Each operation by its id in GitHub's description: the right that it needs, and what it does. */
export const handlers = {
  'repos/get': { run: (hub) => hub.repository },
  'repos/get-collaborator-permission-level': {
    run: (hub, { username }) => {
      if (username === 'Copilot') throw new Refusal(404, 'Copilot is not a user');
      return { permission: hub.writers.includes(username) ? 'write' : 'read' };
    },
  },
  'repos/get-content': {
    run: (hub, { path, ref = hub.git.defaultBranch }) => {
      const [, kind, id] = hub.git.tip(ref) ? hub.git.git('ls-tree', ref, '--', path).split(/\s/) : [];
      if (found(kind) === 'tree') return [];
      const content = hub.git.bytes(id);
      return {
        type: 'file',
        size: content.length,
        encoding: 'base64',
        content: content.length > 2 ** 20 ? '' : content.toString('base64'),
      };
    },
  },
  'repos/create-commit-status': {
    needs: 'statuses',
    run: (hub, { sha, state, context, description = '' }) => {
      if (!hub.git.git('rev-list', '--all').includes(sha)) throw new Refusal(422, `No commit found for SHA: ${sha}`);
      if (description.length > 140) throw new Refusal(422, 'description is too long (maximum is 140 characters)');
      hub.statuses.push({ sha, state, context, description });
      return {};
    },
  },
  'repos/get-branch-rules': {
    run: (hub, { branch }) => (hub.rules[branch] ?? []).map((rule) => (rule.type ? rule : { type: rule })),
  },
  'repos/get-repo-ruleset': {
    run: () => ({ current_user_can_bypass: 'never' }),
  },
  'repos/get-branch': {
    run: (hub, { branch }) => {
      const name = hub.git.tip(branch) ? branch : hub.renamed[branch];
      return { name, commit: { sha: found(name && hub.git.tip(name)) } };
    },
  },
  'git/list-matching-refs': {
    run: (hub, { ref }) =>
      hub.git
        .branches()
        .filter((name) => `heads/${name}`.startsWith(ref))
        .map((name) => ({ ref: `refs/heads/${name}`, object: { sha: hub.git.tip(name) } })),
  },
  'repos/compare-commits': {
    run: (hub, { base, head }) => ({ ahead_by: Number(hub.git.git('rev-list', '--count', `${base}..${head}`)) }),
  },
  'repos/list-commit-statuses-for-ref': {
    run: (hub, { ref }) => hub.statuses.filter(({ sha }) => sha === ref).reverse(),
  },
  'git/get-ref': { run: (hub, { ref }) => ({ object: { sha: found(hub.git.tip(`refs/${ref}`)) } }) },
  // GitHub signs for a bot's token, and only where the request names no author, committer or signature.
  'git/create-commit': {
    needs: 'contents',
    run: (hub, { tree, parents, message, author, committer, signature }) => {
      const { login, id, type } = hub.identity;
      const by = author ?? { name: login, email: `${id}+${login}@users.noreply.github.com` };
      const verified = type === 'Bot' && !author && !committer && !signature;
      const sha = hub.git.writeCommit({ tree, parents, message, author: by, isSigned: verified });
      return { sha, author: by, verification: { verified, reason: verified ? 'valid' : 'unsigned' } };
    },
  },
  'issues/get': { run: (hub, { issue_number }) => hub.asIssue(found(hub.issues.get(+issue_number))) },
  'issues/get-parent': {
    run: (hub, { issue_number }) => hub.asIssue(found(hub.issues.get(hub.issues.get(+issue_number).parent))),
  },
  'issues/list-sub-issues': {
    run: (hub, query) => paged(hub.subIssues(+query.issue_number), query).map((issue) => hub.asIssue(issue)),
  },
  // Of the timeline, only the mentions are served.
  'issues/list-events-for-timeline': {
    run: (hub, { issue_number }) =>
      [...hub.issues.values()]
        .filter(({ body }) => new RegExp(`#${issue_number}\\b`).test(body))
        .map((issue) => ({ event: 'cross-referenced', source: { type: 'issue', issue: hub.asIssue(issue) } })),
  },
  // Every issue is searched, whatever its `repository_url` and the query's `repo:` say.
  'search/issues-and-pull-requests': {
    run: (hub, { q }) => {
      hub.searches.push(q);
      const words = [...q.matchAll(/ "([^"]*)"/g)].map(([, word]) => word);
      const items = [...hub.issues.values()]
        .filter(({ pull_request }) => q.includes('is:issue') === !pull_request)
        .filter(({ title, body }) => words.every((word) => `${title} ${body}`.includes(word)));
      return { total_count: items.length, items: items.map((issue) => hub.asIssue(issue)) };
    },
  },
  'issues/list-for-repo': {
    run: (hub, query) =>
      paged(
        [...hub.issues.values()].filter(({ state }) => state === 'open'),
        query,
      ),
  },
  'issues/create': {
    needs: 'issues',
    run: (hub, { title, body }) => hub.openIssue({ title, body, user: hub.identity }),
  },
  'issues/update': {
    needs: 'issues',
    run: (hub, { issue_number, state }) => Object.assign(found(hub.issues.get(+issue_number)), { state }),
  },
  'issues/add-labels': {
    needs: 'issues',
    run: (hub, { issue_number, labels }) => {
      const issue = found(hub.issues.get(+issue_number));
      issue.labels = [
        ...issue.labels.filter(({ name }) => !labels.includes(name)),
        ...labels.map((name) => ({ name })),
      ];
      return issue.labels;
    },
  },
  'issues/list-events': {
    run: (hub, query) =>
      paged(
        hub.events.filter(({ thread }) => thread === +query.issue_number),
        query,
      ),
  },
  'issues/list-comments': {
    run: (hub, { issue_number, since = '', ...query }) =>
      paged(
        hub.thread(+issue_number).filter(({ updated_at }) => updated_at >= since),
        query,
      ),
  },
  'issues/create-comment': {
    needs: 'issues',
    run: (hub, { issue_number, body }) => {
      checkLength(body);
      return hub.addComment(found(hub.issues.get(+issue_number)).number, body, hub.identity);
    },
  },
  'issues/update-comment': {
    needs: 'issues',
    run: (hub, { comment_id, body }) => {
      checkLength(body);
      return hub.editComment(found(hub.comments.find(({ id }) => id === +comment_id)), body);
    },
  },
  'reactions/create-for-issue': {
    needs: 'issues',
    run: (hub, { issue_number, content }) => ({ id: hub.reactions.push({ issue: +issue_number, content }) }),
  },
  'reactions/create-for-issue-comment': {
    needs: 'issues',
    run: (hub, { comment_id, content }) => {
      const known = hub.reactions.findIndex((other) => other.comment === +comment_id && other.content === content);
      return { id: known + 1 || hub.reactions.push({ comment: +comment_id, content }) };
    },
  },
  'reactions/create-for-pull-request-review-comment': {
    needs: 'pull-requests',
    run: (hub, { comment_id, content }) => ({ id: hub.reactions.push({ line: +comment_id, content }) }),
  },
  'pulls/get': { run: (hub, { pull_number }) => hub.describe(found(hub.pull(+pull_number))) },
  'repos/list-activities': {
    run: (hub, { ref }) =>
      found(hub.pulls.find(({ isFork, branch }) => isFork && ref === `refs/heads/${branch}`)?.activity),
  },
  'pulls/list': {
    run: (hub, { head, state = 'open', ...query }) => {
      const matching = hub.pulls.filter(
        (pull) => [pull.state, 'all'].includes(state) && (!head || head === `${hub.owner}:${pull.branch}`),
      );
      return paged(matching.toReversed(), query).map((pull) => hub.describe(pull));
    },
  },
  'pulls/list-files': {
    run: (hub, query) => {
      const { base, head } = hub.describe(found(hub.pull(+query.pull_number)));
      const diffs = head.sha ? hub.git.git('diff', `${base.ref}...${head.sha}`).split(/^diff --git /m) : [];
      return paged(diffs.slice(1), query).map((diff) => ({
        filename: / "?b\/(.*?)"?$/m.exec(diff)[1],
        status: /^new file/m.test(diff) ? 'added' : 'modified',
        patch: /^@@.*/ms.exec(diff)?.[0],
      }));
    },
  },
  'pulls/list-reviews': {
    run: (hub, query) =>
      paged(
        hub.reviews.filter(({ thread }) => thread === +query.pull_number),
        query,
      ),
  },
  // One comment whose lines are not within one hunk fails the whole review.
  'pulls/create-review': {
    needs: 'pull-requests',
    run: (hub, { pull_number, commit_id, event, body, comments = [] }) => {
      const { base, head } = hub.describe(found(hub.pull(+pull_number)));
      if (!hub.git.git('rev-list', `${base.ref}..${head.sha}`).includes(commit_id))
        throw new Refusal(422, 'The commitOID is not part of the pull request');
      checkLength(body);
      for (const { path, line, start_line: start, body: text } of comments) {
        checkLength(text);
        const diff = hub.git.git('diff', `${base.ref}...${commit_id}`, '--', path);
        const holds = ([, first, size = 1]) => +first <= (start ?? line) && line < +first + +size;
        if (start >= line || ![...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].some(holds))
          throw new Refusal(422, 'Line could not be resolved');
      }
      hub.review(+pull_number, event === 'COMMENT' ? 'COMMENTED' : event, { user: hub.identity, body, comments });
      return Object.assign(hub.reviews.at(-1), { commit_id });
    },
  },
  'pulls/list-review-comments': {
    run: (hub, query) =>
      paged(
        hub.lineComments.filter(({ thread }) => thread === +query.pull_number),
        query,
      ),
  },
  // As on GitHub, a reply arrives in a review of its own.
  'pulls/create-reply-for-review-comment': {
    needs: 'pull-requests',
    run: (hub, { pull_number, comment_id, body }) => {
      checkLength(body);
      if (found(hub.lineComments.find(({ id }) => id === +comment_id)).in_reply_to_id)
        throw new Refusal(422, 'Replies to replies are not supported');
      hub.review(+pull_number, 'COMMENTED', { user: hub.identity, comments: [{ in_reply_to_id: +comment_id, body }] });
      return hub.lineComments.at(-1);
    },
  },
  'pulls/create': {
    needs: 'pull-requests',
    run: (hub, { head, base, title, body, draft }) => {
      if (!hub.mayOpenPulls)
        throw new Refusal(403, 'GitHub Actions is not permitted to create or approve pull requests.');
      checkLength(body);
      if (title.length > 256) throw new Refusal(422, 'title is too long (maximum is 256 characters)');
      if (!hub.git.tip(head)) throw new Refusal(422, 'Validation Failed: head is invalid');
      if (!hub.git.tip(base)) throw new Refusal(422, 'Validation Failed: base is invalid');
      if (hub.git.git('rev-list', `${base}..${head}`) === '')
        throw new Refusal(422, `No commits between ${base} and ${head}`);
      if (hub.pulls.some((pull) => pull.branch === head && pull.state === 'open'))
        throw new Refusal(422, `A pull request already exists for ${hub.owner}:${head}.`);
      return hub.describe(hub.openPull({ branch: head, base, title, body, draft, user: hub.identity }));
    },
  },
  'pulls/update': {
    needs: 'pull-requests',
    run: (hub, { pull_number, title, body }) => {
      checkLength(body);
      const pull = found(hub.pull(+pull_number));
      return hub.describe(Object.assign(pull, { title: title ?? pull.title, body: body ?? pull.body }));
    },
  },
  'actions/get-workflow-run-attempt': {
    run: (hub, { run_id, attempt_number }) => found(hub.runs.get(`${run_id}/${attempt_number}`)),
  },
  'actions/list-repo-workflows': {
    run: (hub) => {
      const paths = hub.git.files(hub.git.defaultBranch).filter((path) => path.startsWith('.github/workflows/'));
      const stateOf = (path) => (hub.disabledWorkflows.includes(path) ? 'disabled_inactivity' : 'active');
      return { total_count: paths.length, workflows: paths.map((path) => ({ path, state: stateOf(path) })) };
    },
  },
  'actions/list-workflow-runs': {
    run: (hub, { branch }) => ({ workflow_runs: hub.ciRuns.filter(({ head_branch }) => head_branch === branch) }),
  },
  'actions/list-workflow-runs-for-repo': {
    run: (hub, { branch, head_sha }) => ({
      workflow_runs: hub.ciRuns.filter((run) => run.head_branch === branch || run.head_sha === head_sha),
    }),
  },
  'actions/get-workflow-run': { run: (hub, { run_id }) => found(hub.ciRuns.find(({ id }) => id === +run_id)) },
  'checks/list-for-ref': {
    run: (hub, { ref }) => {
      if (!hub.mayReadChecks) throw new Refusal(403, 'Resource not accessible by integration');
      return { check_runs: hub.checkRuns.filter(({ head_sha }) => head_sha === ref) };
    },
  },
  'repos/get-combined-status-for-ref': {
    run: (hub, { ref }) => ({ statuses: hub.statuses.filter(({ sha }) => sha === ref) }),
  },
  'actions/list-jobs-for-workflow-run': {
    run: (hub, { run_id }) => {
      const { jobs } = found(hub.ciRuns.find(({ id }) => id === +run_id));
      return { total_count: jobs.length, jobs: jobs.map(({ log: _log, ...job }) => job) };
    },
  },
  'actions/download-job-logs-for-workflow-run': {
    run: (hub, { job_id }) => new URL(`${hub.server.url}/logs/${job_id}`),
  },
  'actions/create-workflow-dispatch': {
    needs: 'actions',
    run: (hub, { workflow_id, ref, inputs }) => {
      found(workflow_id === hub.workflow && ref === hub.git.defaultBranch);
      const path = `.github/workflows/${workflow_id}`;
      if (hub.git.files(ref).includes(path) && !hub.git.read(ref, path).includes('workflow_dispatch:'))
        throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
      hub.dispatches.push(hub.event('workflow_dispatch', undefined, { inputs }));
    },
  },
};
