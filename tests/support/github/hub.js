import published from '@octokit/webhooks-examples' with { type: 'json' };
import { GitServer } from './git-server.js';
import { serveGitHub } from './server.js';

export const people = {
  maintainer: { login: 'maintainer', id: 101, type: 'User' },
  reviewer: { login: 'reviewer', id: 102, type: 'User' },
  stranger: { login: 'stranger', id: 103, type: 'User' },
  copilot: { login: 'copilot-pull-request-reviewer[bot]', id: 175728472, type: 'Bot' },
  actions: { login: 'github-actions[bot]', id: 41898282, type: 'Bot' },
};

/** A stand-in for one repository on GitHub. What a person does here returns the event that GitHub would send. */
export class Hub {
  owner = 'example';
  name = 'example/shop';
  workflow = 'goal.yml';
  token = 'ghs_1234_madeUp.Token.forTheStandIn0123456789';
  identity = people.actions;
  rights = ['contents', 'issues', 'pull-requests', 'statuses', 'actions'];
  writers = ['maintainer', 'reviewer'];
  mayOpenPulls = true;
  mayReadChecks = true;
  /** The rulesets' rules, or only their types, by branch. */
  rules = {};
  interfere = () => undefined;
  /** A new comment's `updated_at` is a second after its `created_at`, as GitHub's sometimes is. */
  stampsLate = false;
  /** The present names of the branches that were renamed. */
  renamed = {};
  disabledWorkflows = [];

  issues = new Map();
  comments = [];
  events = [];
  reviews = [];
  lineComments = [];
  /** The first comments of the review threads that are resolved. */
  resolved = new Set();
  ciRuns = [];
  /** The check runs of other apps. */
  checkRuns = [];
  reactions = [];
  statuses = [];
  dispatches = [];
  searches = [];
  runs = new Map();
  requests = [];
  /** Requests that GitHub's published schemas do not allow. */
  violations = [];
  #lastId = 1000;

  static async start({ defaultBranch = 'main', now = Date.now }) {
    const hub = new Hub();
    hub.now = () => new Date(now()).toISOString().replace(/\.\d+Z/, 'Z');
    hub.git = new GitServer(hub.name, defaultBranch, now);
    hub.server = await serveGitHub(hub);
    hub.repository = {
      id: 1,
      name: 'shop',
      full_name: hub.name,
      owner: { login: hub.owner },
      default_branch: defaultBranch,
    };
    return hub;
  }

  get pulls() {
    return [...this.issues.values()].filter(({ pull_request }) => pull_request);
  }

  pull(number) {
    return this.pulls.find((pull) => pull.number === number);
  }

  thread(number) {
    return this.comments.filter(({ thread }) => thread === number);
  }

  /** GitHub's published example of the event, with this repository's facts laid over it. */
  event(name, action, facts = {}) {
    const example =
      published.find((kind) => kind.name === name)?.examples.find((payload) => payload.action === action) ?? {};
    const payload = { ...example };
    for (const [key, fact] of Object.entries({ repository: this.repository, sender: people.maintainer, ...facts })) {
      payload[key] = fact && typeof fact === 'object' && key !== 'inputs' ? { ...example[key], ...fact } : fact;
    }
    if (payload.issue && !facts.issue.pull_request) delete payload.issue.pull_request;
    return { name, payload: structuredClone(payload) };
  }

  openIssue({ title = 'The cart total is wrong', body = null, user = people.maintainer, ...rest } = {}) {
    const issue = {
      number: this.issues.size + 1,
      title,
      body,
      user,
      state: 'open',
      labels: [],
      repository_url: `${this.server.url}/api/v3/repos/${this.name}`,
      updated_at: this.now(),
      lastEditedAt: null,
      ...rest,
    };
    this.issues.set(issue.number, issue);
    return issue;
  }

  openPull({ base = this.git.defaultBranch, draft = false, ...fields }) {
    return this.openIssue({
      base,
      draft,
      node_id: `PR_${this.issues.size + 1}`,
      pull_request: {},
      closed_at: null,
      merged_at: null,
      ...fields,
    });
  }

  /** A push to a fork, of which this repository has only the pull request's ref. */
  pushToFork(pull, files, onto = pull.lastHead ?? this.git.tip(pull.base)) {
    pull.lastHead = this.git.push(`refs/pull/${pull.number}/head`, files, { onto });
    pull.pushed_at = this.now();
    pull.activity = [{ after: pull.lastHead, timestamp: this.now() }, ...(pull.activity ?? [])];
    return pull.lastHead;
  }

  /** An issue or a pull request as the issues' API gives it. A sub-issue has the number of its `parent`. */
  asIssue({ parent, ...issue }) {
    const events = this.events.filter(({ thread }) => thread === issue.number).map(({ created_at }) => created_at);
    return {
      ...issue,
      comments: this.thread(issue.number).length,
      updated_at: [issue.updated_at, issue.lastEditedAt ?? '', ...events].map(String).sort().at(-1),
      pull_request: issue.pull_request && { merged_at: issue.merged_at },
      parent_issue_url: parent && `${issue.repository_url}/issues/${parent}`,
      sub_issues_summary: { total: this.subIssues(issue.number).length },
    };
  }

  subIssues(number) {
    return [...this.issues.values()].filter(({ parent }) => parent === number);
  }

  describe({ base, branch, isFork, pushed_at, activity: _activity, ...pull }) {
    const head = {
      ref: branch,
      sha: pull.lastHead ?? this.git.tip(branch),
      repo:
        isFork === 'deleted'
          ? null
          : { id: isFork ? 2 : 1, full_name: isFork ? 'stranger/shop' : this.name, pushed_at },
    };
    return {
      ...pull,
      html_url: `${this.server.url}/${this.name}/pull/${pull.number}`,
      head,
      base: { ref: base, repo: { id: 1 } },
    };
  }

  addComment(thread, body, user) {
    const comment = { ...this.#stamp(), thread, body, user };
    this.comments.push(comment);
    return comment;
  }

  editComment(comment, body) {
    const later = new Date(Date.parse(comment.created_at) + 1000).toISOString().replace('.000', '');
    const at = later > this.now() ? later : this.now();
    return Object.assign(comment, { body, updated_at: at, lastEditedAt: at });
  }

  deleteComment(comment) {
    this.comments = this.comments.filter((other) => other !== comment);
  }

  comment(thread, body, user = people.maintainer) {
    const comment = this.addComment(thread, body, user);
    return this.event('issue_comment', 'created', {
      issue: this.asIssue(this.issues.get(thread)),
      comment,
      sender: user ?? undefined,
    });
  }

  label(thread, name, { user = people.maintainer, action = 'labeled' } = {}) {
    const issue = Object.assign(this.issues.get(thread), { updated_at: this.now() });
    issue.labels = [
      ...issue.labels.filter((label) => label.name !== name),
      ...(action === 'labeled' ? [{ name }] : []),
    ];
    this.#record(thread, action, user, { label: { name } });
    return this.event('issues', action, { issue: this.asIssue(issue), label: { name }, sender: user });
  }

  close(thread, { merged = false } = {}) {
    const issue = Object.assign(this.issues.get(thread), {
      state: 'closed',
      merged,
      closed_at: this.now(),
      merged_at: merged ? this.now() : null,
    });
    // A closed pull request does not follow its branch.
    if (issue.pull_request) issue.lastHead = this.git.tip(issue.branch);
    this.#record(thread, 'closed', people.maintainer);
    if (issue.pull_request) return this.event('pull_request', 'closed', { pull_request: this.describe(issue) });
    // GitHub publishes no example of `closed`, which has the shape of `reopened`.
    const { name, payload } = this.event('issues', 'reopened', { issue });
    return { name, payload: { ...payload, action: 'closed' } };
  }

  deleteIssue(number) {
    this.issues.get(number).isDeleted = true;
    this.comments = this.comments.filter(({ thread }) => thread !== number);
  }

  /** GitHub retargets the open pull requests, and redirects the old name in its API but not in git. */
  renameBranch(from, to) {
    this.git.git('branch', '--move', from, to);
    for (const [old, name] of [...Object.entries(this.renamed), [from, from]])
      if (name === from) this.renamed[old] = to;
    for (const pull of this.pulls) if (pull.base === from && pull.state === 'open') pull.base = to;
    if (this.git.defaultBranch === from) this.git.defaultBranch = this.repository.default_branch = to;
  }

  review(thread, state, { body = '', user = people.reviewer, comments = [] } = {}) {
    const pull = this.describe(this.pull(thread));
    const review = {
      id: ++this.#lastId,
      thread,
      state,
      body,
      user,
      commit_id: pull.head.sha,
      submitted_at: this.now(),
    };
    this.reviews.push(review);
    for (const { line = 1, ...comment } of comments) {
      const parent = this.lineComments.find(({ id }) => id === comment.in_reply_to_id);
      const path = comment.path ?? parent.path;
      // A hunk ends on the commented line.
      const lines = this.git.read(review.commit_id, path).split('\n').slice(0, line);
      const place = {
        path,
        line,
        original_line: line,
        side: 'RIGHT',
        original_commit_id: review.commit_id,
        diff_hunk: [`@@ -0,0 +1,${line} @@`, ...lines.map((text) => `+${text}`)].join('\n'),
      };
      const author = user === people.copilot ? { ...user, login: 'Copilot' } : user;
      const stamp = { ...this.#stamp(), thread, user: author, pull_request_review_id: review.id };
      this.lineComments.push({ ...place, ...parent, ...stamp, ...comment });
    }
    return this.event('pull_request_review', 'submitted', {
      pull_request: pull,
      review: { ...review, state: state.toLowerCase() },
      sender: user,
    });
  }

  /** The event of the latest line comment, which comes beside its review's. */
  lineCommentEvent() {
    const comment = this.lineComments.at(-1);
    const facts = { pull_request: this.describe(this.pull(comment.thread)), comment, sender: comment.user };
    return this.event('pull_request_review_comment', 'created', facts);
  }

  /** A finished run of the repository's CI. `failed` maps the names of the jobs that failed to their logs. With
   * `cancelledAfter`, they were cancelled after that many minutes instead, which is also how a timeout concludes. */
  ci(branch, failed, { sha = this.git.tip(branch), cancelledAfter } = {}) {
    const ending = cancelledAfter ? 'cancelled' : 'failure';
    const jobs = [['lint'], ...Object.entries(failed)].map(([name, log]) => ({
      id: ++this.#lastId,
      name,
      log,
      conclusion: log ? ending : 'success',
      started_at: new Date(Date.parse(this.now()) - (cancelledAfter ?? 1) * 60_000).toISOString(),
      completed_at: this.now(),
    }));
    const run = {
      id: ++this.#lastId,
      name: 'CI',
      workflow_id: 7,
      path: '.github/workflows/ci.yml',
      event: 'pull_request',
      run_attempt: 1,
      head_branch: branch,
      head_sha: sha,
      repository: { id: 1, full_name: this.name },
      head_repository: { id: 1, full_name: this.name },
      conclusion: jobs.length > 1 ? ending : 'success',
    };
    this.ciRuns.unshift({ ...run, jobs });
    return this.event('workflow_run', 'completed', { workflow_run: run });
  }

  schedule() {
    return this.event('schedule', undefined, { schedule: '17 * * * *' });
  }

  #stamp() {
    const id = ++this.#lastId;
    const now = this.now();
    const updated_at = this.stampsLate ? new Date(Date.parse(now) + 1000).toISOString().replace('.000', '') : now;
    return { id, node_id: `C_${id}`, created_at: now, updated_at, lastEditedAt: null };
  }

  #record(thread, event, actor, more) {
    this.events.push({ id: ++this.#lastId, thread, event, actor, created_at: this.now(), ...more });
  }
}
