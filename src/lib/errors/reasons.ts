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

interface Consequence {
  status: Exclude<Status, 'active'>;
  /** A fault of set-up or infrastructure, which fails the job. */
  fault?: true;
}

/** Why a goal stops. The codes are the `reason` output, so they never change. */
export const reasons = {
  proven: { status: 'complete' },
  checked: { status: 'complete' },
  approved: { status: 'complete' },
  max_turns: { status: 'budget_limited' },
  max_tokens: { status: 'budget_limited' },
  max_minutes: { status: 'budget_limited' },
  max_cost: { status: 'budget_limited' },
  repository_budget: { status: 'budget_limited' },
  quota: { status: 'usage_limited' },
  worker_blocked: { status: 'blocked' },
  needs_approval: { status: 'blocked' },
  needs_dependency: { status: 'blocked' },
  draft_ready: { status: 'blocked' },
  draft_questions: { status: 'blocked' },
  plan_ready: { status: 'blocked' },
  engine_not_installed: { status: 'blocked', fault: true },
  policy_violation: { status: 'blocked' },
  invalid_settings: { status: 'blocked', fault: true },
  check_not_installed: { status: 'blocked', fault: true },
  metric_unreadable: { status: 'blocked', fault: true },
  setup_failed: { status: 'blocked', fault: true },
  missing_permission: { status: 'blocked', fault: true },
  sandbox_unavailable: { status: 'blocked', fault: true },
  unsupported_repository: { status: 'blocked', fault: true },
  model_auth: { status: 'blocked', fault: true },
  model_unknown: { status: 'blocked', fault: true },
  context_too_small: { status: 'blocked', fault: true },
  unreadable_state: { status: 'blocked', fault: true },
  token_expired: { status: 'blocked', fault: true },
  requested: { status: 'paused' },
  cancelled: { status: 'paused' },
  stalled: { status: 'paused' },
  no_gain: { status: 'paused' },
  verifier_failed: { status: 'paused' },
  draft_failed: { status: 'paused' },
  plan_failed: { status: 'paused' },
  engine_failed: { status: 'paused', fault: true },
  thread_gone: { status: 'paused' },
  branch_deleted: { status: 'paused' },
  model_unavailable: { status: 'paused', fault: true },
  model_rejected: { status: 'paused', fault: true },
  push_refused: { status: 'paused', fault: true },
  relay_failed: { status: 'paused', fault: true },
  internal_error: { status: 'paused', fault: true },
  cleared: { status: 'cleared' },
  closed: { status: 'cleared' },
  label_removed: { status: 'cleared' },
  superseded: { status: 'cleared' },
} as const satisfies Record<string, Consequence>;

export type Reason = keyof typeof reasons;

export type ReasonFor<S extends Status> = {
  [R in Reason]: (typeof reasons)[R]['status'] extends S ? R : never;
}[Reason];

export function isFault(reason: Reason): boolean {
  return 'fault' in reasons[reason];
}
