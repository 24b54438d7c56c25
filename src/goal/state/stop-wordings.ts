import type { Reason } from '../../lib/errors/reasons.ts';

export interface StopWording {
  headline: string;
  /** What a maintainer should do. `/goal` stands for the configured command. */
  next: string;
}

const MORE = (grant: string): string =>
  `\`/goal resume\` gives it as much again. Or name an amount: \`/goal resume ${grant}\`.`;
const FIX = (what: string): string => `${what}, then \`/goal resume\`.`;
const AGAIN = '`/goal <objective>` starts a new goal.';

export const stopWordings: Record<Reason, StopWording> = {
  proven: { headline: 'Proven', next: 'Review and merge the pull request.' },
  checked: { headline: 'Checked, with no witness', next: 'Review and merge the pull request.' },
  approved: { headline: 'Complete, with an approved exception', next: 'Review and merge the pull request.' },
  max_turns: { headline: 'Out of turns', next: MORE('5 turns') },
  max_tokens: { headline: 'Out of tokens', next: MORE('500k tokens') },
  max_minutes: { headline: 'Out of time', next: MORE('30m') },
  max_cost: { headline: 'Cost limit reached', next: MORE('$3') },
  repository_budget: {
    headline: "The repository's budget is used up",
    next: 'Nothing: the schedule carries on when there is room. To go on sooner, raise the cap in `.github/goal.yml` and `/goal resume`.',
  },
  quota: { headline: "The provider's quota is used up", next: FIX('Add credit or raise the limit with the provider') },
  worker_blocked: { headline: 'Blocked: needs your answer', next: 'Reply with `/goal resume <your answer>`.' },
  needs_approval: {
    headline: 'Needs your approval',
    next: '`/goal approve` accepts the exception; `/goal resume <hint>` sends it back.',
  },
  needs_dependency: {
    headline: 'A new dependency needs your approval',
    next: 'Read the change to the dependencies. `/goal approve` installs them with the values of `setup-env`; `/goal resume <hint>` sends the work back.',
  },
  draft_ready: {
    headline: 'Draft: needs your approval',
    next: '`/goal approve` starts this contract. `/goal resume <changes>` drafts it again, and `/goal edit <contract>` starts your own wording.',
  },
  draft_questions: { headline: 'Draft: needs your answers', next: 'Reply with `/goal resume <your answers>`.' },
  draft_failed: {
    headline: 'Paused: the model gave no usable draft',
    next: '`/goal resume <hint>` tries again, and `/goal edit <contract>` starts your own wording.',
  },
  plan_ready: {
    headline: 'Plan: needs your approval',
    next: '`/goal approve` starts these steps. `/goal resume <changes>` plans again.',
  },
  plan_failed: { headline: 'Paused: the model gave no usable plan', next: '`/goal resume <hint>` tries again.' },
  engine_not_installed: {
    headline: 'Blocked: the engine is not installed',
    next: FIX('Install it in an earlier step'),
  },
  engine_failed: { headline: 'Paused: the engine failed', next: FIX('Read its output and fix the cause') },
  policy_violation: {
    headline: 'Blocked: the provider stopped the conversation',
    next: FIX("Read the provider's message and the work so far"),
  },
  invalid_settings: { headline: 'Blocked: a setting is wrong', next: FIX('Correct the setting') },
  check_not_installed: {
    headline: 'Blocked: a check cannot run',
    next: 'Install the program in `setup` or an earlier step and `/goal resume`, or change the check: with `checks` in `.github/goal.yml`, or with `/goal edit` if the goal states it.',
  },
  metric_unreadable: {
    headline: 'Blocked: the metric cannot be read',
    next: 'Correct its command or its label with `/goal edit`. If the benchmark has yet to be written, give it a bound such as `< 250`.',
  },
  setup_failed: {
    headline: 'Blocked: setup failed',
    next: FIX('Remove the cause, or set `setup` in `.github/goal.yml` to a script that works'),
  },
  missing_permission: {
    headline: 'Blocked: a permission is missing',
    next: FIX("Add it under the workflow's `permissions:`"),
  },
  sandbox_unavailable: { headline: 'Blocked: no sandbox', next: FIX('Fix the runner or set `sandbox: off`') },
  unsupported_repository: {
    headline: 'Blocked: this set-up is not supported',
    next: 'Remove the cause and `/goal resume`, or `/goal clear`.',
  },
  model_auth: {
    headline: 'Blocked: the API key was not accepted',
    next: FIX('Correct the key or the login that the message names'),
  },
  model_unknown: { headline: 'Blocked: unknown model', next: FIX('Check `model` and `base-url`') },
  context_too_small: {
    headline: "Blocked: the model's context is too small",
    next: "Raise the server's context size and `/goal resume`, or shorten the goal with `/goal edit`.",
  },
  unreadable_state: { headline: 'Blocked: the stored goal cannot be opened', next: FIX('Fix the state ref') },
  token_expired: { headline: 'Blocked: the token is no longer valid', next: FIX('Renew the token') },
  requested: { headline: 'Paused', next: '`/goal resume` carries on.' },
  cancelled: {
    headline: 'Paused: the job was cancelled',
    next: '`/goal resume` carries on. If the job ran out of its `timeout-minutes`, set `relay-minutes` below that.',
  },
  stalled: { headline: 'Paused: three turns without progress', next: 'Give it a lead with `/goal resume <hint>`.' },
  no_gain: {
    headline: 'Paused: no gain was found',
    next: 'Give it a lead with `/goal resume <hint>`, or `/goal clear`.',
  },
  verifier_failed: {
    headline: 'Paused: the verifier gave no verdict',
    next: '`/goal resume` asks it again; a stronger `verifier-model` may help.',
  },
  thread_gone: {
    headline: 'Paused: the issue is gone, so no one could stop the goal',
    next: '`/goal resume` on the pull request carries on.',
  },
  branch_deleted: {
    headline: 'Paused: the branch was deleted',
    next: '`/goal resume` pushes the work again; `/goal clear` ends the goal.',
  },
  model_unavailable: { headline: 'Paused: the model server is not answering', next: '`/goal resume` when it is back.' },
  model_rejected: {
    headline: 'Paused: the model server refused the request',
    next: FIX('Check `model`, `api` and `reasoning-effort`'),
  },
  push_refused: {
    headline: 'Paused: GitHub refused the push',
    next: FIX("Lift the rule that GitHub's message names"),
  },
  relay_failed: {
    headline: 'Paused: could not hand over to a new run',
    next: FIX('Give the workflow `actions: write` and a `workflow_dispatch` input named `goal`'),
  },
  internal_error: { headline: 'Paused: an unexpected error', next: '`/goal resume` tries again from the saved work.' },
  cleared: { headline: 'Cleared', next: AGAIN },
  closed: { headline: 'Cleared: the thread was closed', next: AGAIN },
  label_removed: { headline: 'Cleared: the label was removed', next: AGAIN },
  superseded: {
    headline: 'Cleared: the checks now pass on the base',
    next: 'Close this and its pull request, or leave them for the next time.',
  },
};
