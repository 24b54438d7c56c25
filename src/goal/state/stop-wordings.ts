import type { Reason } from '../../lib/errors/reasons.ts';

interface StopWording {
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

function labelled(label: string, cause: string, next: string): StopWording {
  return { headline: `${label}: ${cause}`, title: cause.charAt(0).toUpperCase() + cause.slice(1), next };
}

export const stopWordings: Record<Reason, StopWording> = {
  proven: { headline: 'Proven', next: 'Review and merge the pull request.' },
  checked: { headline: 'Checked, with no witness', next: 'Review and merge the pull request.' },
  approved: { headline: 'Complete, with an approved exception', next: 'Review and merge the pull request.' },
  max_turns: { headline: 'Out of turns', next: resumeWith('5 turns') },
  max_tokens: { headline: 'Out of tokens', next: resumeWith('500k tokens') },
  max_minutes: { headline: 'Out of time', next: resumeWith('30m') },
  max_cost: { headline: 'Cost limit reached', next: resumeWith('$3') },
  repository_budget: {
    headline: "The repository's budget is used up",
    next: 'Nothing: the schedule carries on when there is room. To go on sooner, raise the cap in `.github/goal.yml` and `/goal resume`.',
  },
  quota: {
    headline: "The provider's quota is used up",
    next: fixAndResume('Add credit or raise the limit with the provider'),
  },
  worker_blocked: labelled('Blocked', 'needs your answer', 'Reply with `/goal resume <your answer>`.'),
  needs_approval: {
    headline: 'Needs your approval',
    next: '`/goal approve` accepts the exception; `/goal resume <hint>` sends it back.',
  },
  needs_dependency: {
    headline: 'A new dependency needs your approval',
    next: 'Read the change to the dependencies. `/goal approve` installs them with the values of `setup-env`; `/goal resume <hint>` sends the work back.',
  },
  draft_ready: labelled(
    'Draft',
    'needs your approval',
    '`/goal approve` starts this contract. `/goal resume <changes>` drafts it again, and `/goal edit <contract>` starts your own wording.',
  ),
  draft_questions: labelled('Draft', 'needs your answers', 'Reply with `/goal resume <your answers>`.'),
  draft_failed: labelled(
    'Paused',
    'the model gave no usable draft',
    '`/goal resume <hint>` tries again, and `/goal edit <contract>` starts your own wording.',
  ),
  plan_ready: labelled(
    'Plan',
    'needs your approval',
    '`/goal approve` starts these steps. `/goal resume <changes>` plans again.',
  ),
  plan_failed: labelled('Paused', 'the model gave no usable plan', '`/goal resume <hint>` tries again.'),
  engine_not_installed: labelled(
    'Blocked',
    'the engine is not installed',
    fixAndResume('Install it in an earlier step'),
  ),
  engine_failed: labelled('Paused', 'the engine failed', fixAndResume('Read its output and fix the cause')),
  policy_violation: labelled(
    'Blocked',
    'the provider stopped the conversation',
    fixAndResume("Read the provider's message and the work so far"),
  ),
  invalid_settings: labelled('Blocked', 'a setting is wrong', fixAndResume('Correct the setting')),
  check_not_installed: labelled(
    'Blocked',
    'a check cannot run',
    'Install the program in `setup` or an earlier step and `/goal resume`, or change the check: with `checks` in `.github/goal.yml`, or with `/goal edit` if the goal states it.',
  ),
  metric_unreadable: labelled(
    'Blocked',
    'the metric cannot be read',
    'Correct its command or its label with `/goal edit`. If the benchmark has yet to be written, give it a bound such as `< 250`.',
  ),
  setup_failed: labelled(
    'Blocked',
    'setup failed',
    fixAndResume('Remove the cause, or set `setup` in `.github/goal.yml` to a script that works'),
  ),
  missing_permission: labelled(
    'Blocked',
    'a permission is missing',
    fixAndResume("Add it under the workflow's `permissions:`"),
  ),
  sandbox_unavailable: labelled('Blocked', 'no sandbox', fixAndResume('Fix the runner or set `sandbox: off`')),
  unsupported_repository: labelled(
    'Blocked',
    'this set-up is not supported',
    'Remove the cause and `/goal resume`, or `/goal clear`.',
  ),
  model_auth: labelled(
    'Blocked',
    'the API key was not accepted',
    fixAndResume('Correct the key or the login that the message names'),
  ),
  model_unknown: labelled('Blocked', 'unknown model', fixAndResume('Check `model` and `base-url`')),
  context_too_small: labelled(
    'Blocked',
    "the model's context is too small",
    "Raise the server's context size and `/goal resume`, or shorten the goal with `/goal edit`.",
  ),
  unreadable_state: labelled('Blocked', 'the stored goal cannot be opened', fixAndResume('Fix the state ref')),
  token_expired: labelled('Blocked', 'the token is no longer valid', fixAndResume('Renew the token')),
  requested: { headline: 'Paused', next: '`/goal resume` carries on.' },
  cancelled: labelled(
    'Paused',
    'the job was cancelled',
    '`/goal resume` carries on. If the job ran out of its `timeout-minutes`, set `relay-minutes` below that.',
  ),
  stalled: labelled('Paused', 'three turns without progress', 'Give it a lead with `/goal resume <hint>`.'),
  no_gain: labelled('Paused', 'no gain was found', 'Give it a lead with `/goal resume <hint>`, or `/goal clear`.'),
  verifier_failed: labelled(
    'Paused',
    'the verifier gave no verdict',
    '`/goal resume` asks it again; a stronger `verifier-model` may help.',
  ),
  thread_gone: labelled(
    'Paused',
    'the issue is gone, so no one could stop the goal',
    '`/goal resume` on the pull request carries on.',
  ),
  branch_deleted: labelled(
    'Paused',
    'the branch was deleted',
    '`/goal resume` pushes the work again; `/goal clear` ends the goal.',
  ),
  model_unavailable: labelled('Paused', 'the model server is not answering', '`/goal resume` when it is back.'),
  model_rejected: labelled(
    'Paused',
    'the model server refused the request',
    fixAndResume('Check `model`, `api` and `reasoning-effort`'),
  ),
  push_refused: labelled(
    'Paused',
    'GitHub refused the push',
    fixAndResume("Lift the rule that GitHub's message names"),
  ),
  relay_failed: labelled(
    'Paused',
    'could not hand over to a new run',
    fixAndResume('Give the workflow `actions: write` and a `workflow_dispatch` input named `goal`'),
  ),
  internal_error: labelled('Paused', 'an unexpected error', '`/goal resume` tries again from the saved work.'),
  cleared: { headline: 'Cleared', next: AGAIN },
  closed: labelled('Cleared', 'the thread was closed', AGAIN),
  label_removed: labelled('Cleared', 'the label was removed', AGAIN),
  superseded: labelled(
    'Cleared',
    'the checks now pass on the base',
    'Close this and its pull request, or leave them for the next time.',
  ),
};
