export const statuses = [
  'active',
  'paused',
  'blocked',
  'budget_limited',
  'usage_limited',
  'complete',
  'cleared',
] as const;

export type Status = (typeof statuses)[number];

export interface Consequence<S extends Status = Exclude<Status, 'active'>> {
  status: S;
  headline: string;
  /** The headline without its label, if it has one. */
  title?: string;
  /** What a maintainer should do. `/goal` stands for the configured command. */
  next: string;
}

const resumeWith = (grant: string): string =>
  `\`/goal resume\` gives it as much again. Or name an amount: \`/goal resume ${grant}\`.`;
const fixAndResume = (what: string): string => `${what}, then \`/goal resume\`.`;
const AGAIN = '`/goal <objective>` starts a new goal.';

function labelled<S extends Status>(status: S, label: string, cause: string, next: string): Consequence<S> {
  return { status, headline: `${label}: ${cause}`, title: cause.charAt(0).toUpperCase() + cause.slice(1), next };
}

const blocked = (cause: string, next: string, label = 'Blocked'): Consequence<'blocked'> =>
  labelled('blocked', label, cause, next);
const paused = (cause: string, next: string): Consequence<'paused'> => labelled('paused', 'Paused', cause, next);
const cleared = (cause: string, next: string): Consequence<'cleared'> => labelled('cleared', 'Cleared', cause, next);

/** The faults of set-up or infrastructure, which fail the job. */
const faults = {
  engine_not_installed: blocked('the engine is not installed', fixAndResume('Install it in an earlier step')),
  invalid_settings: blocked('a setting is wrong', fixAndResume('Correct the setting')),
  check_not_installed: blocked(
    'a check cannot run',
    'Install the program in `setup` or an earlier step and `/goal resume`, or change the check: with `checks` in `.github/goal.yml`, or with `/goal edit` if the goal states it.',
  ),
  metric_unreadable: blocked(
    'the metric cannot be read',
    'Correct its command or its label with `/goal edit`. If the benchmark has yet to be written, give it a bound such as `< 250`.',
  ),
  setup_failed: blocked(
    'setup failed',
    fixAndResume('Remove the cause, or set `setup` in `.github/goal.yml` to a script that works'),
  ),
  missing_permission: blocked('a permission is missing', fixAndResume("Add it under the workflow's `permissions:`")),
  sandbox_unavailable: blocked('no sandbox', fixAndResume('Fix the runner or set `sandbox: off`')),
  unsupported_repository: blocked(
    'this set-up is not supported',
    'Remove the cause and `/goal resume`, or `/goal clear`.',
  ),
  model_auth: blocked(
    'the API key was not accepted',
    fixAndResume('Correct the key or the login that the message names'),
  ),
  model_unknown: blocked('unknown model', fixAndResume('Check `model` and `base-url`')),
  context_too_small: blocked(
    "the model's context is too small",
    "Raise the server's context size and `/goal resume`, or shorten the goal with `/goal edit`.",
  ),
  unreadable_state: blocked(
    'the stored goal cannot be opened',
    fixAndResume('Repair the Git ref that the message names'),
  ),
  token_expired: blocked('the token is no longer valid', fixAndResume('Renew the token')),
  engine_failed: paused('the engine failed', fixAndResume('Read its output and fix the cause')),
  model_unavailable: paused('the model server is not answering', '`/goal resume` when it is back.'),
  model_rejected: paused(
    'the model server refused the request',
    fixAndResume('Check `model`, `api` and `reasoning-effort`'),
  ),
  push_refused: paused('GitHub refused the push', fixAndResume("Lift the rule that GitHub's message names")),
  relay_failed: paused(
    'could not hand over to a new run',
    fixAndResume('Give the workflow `actions: write` and a `workflow_dispatch` input named `goal`'),
  ),
  internal_error: paused('an unexpected error', '`/goal resume` tries again from the saved work.'),
};

/** Why a goal stops, and what people are told. The codes are the `reason` output, so they never change. */
export const reasons = {
  proven: { status: 'complete', headline: 'Proven', next: 'Review and merge the pull request.' },
  checked: {
    status: 'complete',
    headline: 'Checked, with no proof that it works',
    next: 'Review and merge the pull request.',
  },
  approved: {
    status: 'complete',
    headline: 'Complete, with an approved exception',
    next: 'Review and merge the pull request.',
  },
  answered: { status: 'complete', headline: 'Answered', next: `Read the answer. No file changed. ${AGAIN}` },
  reviewed: { status: 'complete', headline: 'Reviewed', next: 'Read the review. No file changed.' },
  max_turns: { status: 'budget_limited', headline: 'Out of turns', next: resumeWith('5 turns') },
  max_tokens: { status: 'budget_limited', headline: 'Out of tokens', next: resumeWith('500k tokens') },
  max_minutes: { status: 'budget_limited', headline: 'Out of time', next: resumeWith('30m') },
  max_cost: { status: 'budget_limited', headline: 'Cost limit reached', next: resumeWith('$3') },
  repository_budget: {
    status: 'budget_limited',
    headline: "The repository's budget is used up",
    next: 'Nothing: the schedule carries on when there is room. To go on sooner, raise the cap in `.github/goal.yml` and `/goal resume`.',
  },
  quota: {
    status: 'usage_limited',
    headline: "The provider's quota is used up",
    next: fixAndResume('Add credit or raise the limit with the provider'),
  },
  worker_blocked: blocked('needs your answer', 'Reply with `/goal resume <your answer>`.'),
  needs_approval: {
    status: 'blocked',
    headline: 'Needs your approval',
    next: '`/goal approve` accepts the work as it is; `/goal resume <hint>` sends it back for changes.',
  },
  needs_dependency: {
    status: 'blocked',
    headline: 'A new dependency needs your approval',
    next: 'Read the change to the dependencies. `/goal approve` installs them with the values of `setup-env`; `/goal resume <hint>` sends the work back.',
  },
  draft_ready: blocked(
    'needs your approval',
    '`/goal approve` starts this goal. `/goal resume <changes>` drafts it again, and `/goal edit <objective>` starts your own wording.',
    'Draft',
  ),
  draft_questions: blocked('needs your answers', 'Reply with `/goal resume <your answers>`.', 'Draft'),
  plan_ready: blocked(
    'needs your approval',
    '`/goal approve` starts these steps. `/goal resume <changes>` plans again.',
    'Plan',
  ),
  policy_violation: blocked(
    'the provider stopped the conversation',
    fixAndResume("Read the provider's message and the work so far"),
  ),
  requested: { status: 'paused', headline: 'Paused', next: '`/goal resume` carries on.' },
  cancelled: paused(
    'the job was cancelled',
    '`/goal resume` carries on. If the job ran out of its `timeout-minutes`, set `relay-minutes` below that.',
  ),
  stalled: paused('three turns without progress', 'Give it a lead with `/goal resume <hint>`.'),
  no_gain: paused('no gain was found', 'Give it a lead with `/goal resume <hint>`, or `/goal clear`.'),
  verifier_failed: paused(
    'the verifier gave no verdict',
    '`/goal resume` asks it again; a stronger `verifier-model` may help.',
  ),
  triage_failed: paused(
    'the model could not tell what the message asks for',
    '`/goal resume` takes it as work. A limit in its sentences was not read, so name one if you like: `/goal resume $3`.',
  ),
  draft_failed: paused(
    'the model gave no usable draft',
    '`/goal resume <hint>` tries again, and `/goal edit <objective>` starts your own wording.',
  ),
  plan_failed: paused('the model gave no usable plan', '`/goal resume <hint>` tries again.'),
  thread_gone: paused(
    'the issue is gone, so no one could stop the goal',
    '`/goal resume` on the pull request carries on.',
  ),
  branch_deleted: paused(
    'the branch was deleted',
    '`/goal resume` pushes the work again; `/goal clear` ends the goal.',
  ),
  cleared: { status: 'cleared', headline: 'Cleared', next: AGAIN },
  closed: cleared('the thread was closed', AGAIN),
  label_removed: cleared('the label was removed', AGAIN),
  superseded: cleared(
    'the checks now pass on the base',
    'Close this and its pull request, or leave them for the next time.',
  ),
  ...faults,
} as const satisfies Record<string, Consequence>;

export type Reason = keyof typeof reasons;

export type ReasonFor<S extends Status> = {
  [R in Reason]: (typeof reasons)[R]['status'] extends S ? R : never;
}[Reason];

export function isFault(reason: Reason): boolean {
  return reason in faults;
}
