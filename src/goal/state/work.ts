import * as z from 'zod';
import { baselineSchema, checkPlanSchema } from './checks.ts';

/** Where the work stands in git. The fields only ever change together. */
const branchStateSchema = z.object({
  /** The commit that the work stands on. */
  head: z.string(),
  /** The branch exists on the remote. */
  pushed: z.boolean(),
  /** The blob of the work that is not committed yet, as a patch against `head`. */
  patch: z.string().optional(),
  /** A commit of the base that the patch has merged in. The next commit gets it as a second parent. */
  merging: z.string().optional(),
  /** Files that still hold conflict markers from a merge. */
  conflicts: z.array(z.string()),
});
export type BranchState = z.infer<typeof branchStateSchema>;

const absent = z.undefined().optional();

export const workSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('unstarted'),
    head: absent,
    pushed: z.literal(false),
    patch: absent,
    plan: absent,
    baseline: absent,
  }),
  // There is a branch, and no plan for the present contract. A revised goal keeps its baseline.
  branchStateSchema.extend({ kind: z.literal('opened'), plan: absent, baseline: baselineSchema.optional() }),
  branchStateSchema.extend({ kind: z.literal('started'), plan: checkPlanSchema, baseline: baselineSchema }),
]);
type Work = z.infer<typeof workSchema>;
type StartedWork = Extract<Work, { kind: 'started' }>;

export const UNSTARTED: Work = { kind: 'unstarted', pushed: false };

/** For code that runs only once the branch has been opened. */
export function branchOf({ work }: { work: Work }): BranchState {
  if (work.kind === 'unstarted') throw new Error('The goal has no branch yet.');
  const { head, pushed, patch, merging, conflicts } = work;
  return { head, pushed, patch, merging, conflicts };
}

/** All the work is in the head. */
export function isCommitted(goal: { work: Work }): boolean {
  const { conflicts, patch, merging } = branchOf(goal);
  return conflicts.length === 0 && patch === undefined && merging === undefined;
}

/** For code that runs only once the baseline has been taken. */
export function startedWork({ work }: { work: Work }): StartedWork {
  if (work.kind !== 'started') throw new Error('The goal has no baseline yet.');
  return work;
}

export function withBranch(work: Work, { head, pushed, patch, merging, conflicts }: BranchState): Work {
  const branch = { head, pushed, patch, merging, conflicts };
  return work.kind === 'unstarted' ? { kind: 'opened', ...branch } : { ...work, ...branch };
}

/** Keeps the branch and a finished baseline, and drops the plan. */
export function withoutPlan(work: Work): Work {
  if (work.kind !== 'started') return work;
  return { ...work, kind: 'opened', plan: undefined, baseline: work.baseline.isPending ? undefined : work.baseline };
}

export function withBranchAt<Some extends { work: Work }>(goal: Some, branch: BranchState): Some {
  return { ...goal, work: withBranch(goal.work, branch) };
}
