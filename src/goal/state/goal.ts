import * as z from 'zod';
import { type ReasonFor, reasons, type Status, statuses } from '../../lib/errors/reasons.ts';
import { amountsSchema, limitsSchema } from '../budget/limits.ts';
import { contractSchema } from '../contract/contract.ts';
import { backgroundSchema } from './background.ts';
import { checkResultSchema, checkRunSchema } from './checks.ts';
import { forkSchema } from './fork.ts';
import { threadImageSchema } from './images/thread-images.ts';
import { leftOutSchema } from './left-out.ts';
import { ratchetSchema } from './metric/attempt.ts';
import { addressSchema, noticeSchema, type Stop, stopSchema } from './notice.ts';
import { approvalSchema } from './proof/approval.ts';
import { needsApproval, type Proof, proofSchema } from './proof/evidence.ts';
import { verifierFindingSchema } from './proof/findings.ts';
import { understoodSchema, unreadSchema } from './reading.ts';
import { askedReviewSchema, reviewSchema } from './review.ts';
import { acceptedSchema } from './rounds.ts';
import { chargeSchema, spendRecordSchema } from './spending/spending.ts';
import { parentSchema, stepsSchema } from './steps.ts';
import { turnSchema } from './turn.ts';
import { workSchema } from './work.ts';

const personSchema = z.object({ login: z.string(), id: z.number() });
export type Person = z.infer<typeof personSchema>;

/** A request from a review or a failed CI job. The goal is not done until it is answered. */
const requestSchema = z.object({
  /** `R1`, `R2`: how the worker and the verifier refer to it. */
  label: z.string(),
  text: z.string(),
  /** The line comment to reply to, and what it was about. */
  place: z.object({ pull: z.number(), comment: z.number(), path: z.string(), commit: z.string() }).optional(),
  state: z.enum(['new', 'delivered', 'answered', 'withdrawn']),
});
export type ChangeRequest = z.infer<typeof requestSchema>;

const leaseSchema = z.object({
  run: z.string(),
  attempt: z.number(),
  /** Tells apart the jobs of one run. */
  holder: z.string(),
  expiresAt: z.number(),
  /** The most that the spend can come to before the next renewal. */
  ceiling: amountsSchema,
});
export type LeaseRecord = z.infer<typeof leaseSchema>;

/** What the host has published. */
const displaySchema = z.object({
  card: z.number().optional(),
  pullRequest: z
    .object({
      number: z.number(),
      url: z.string(),
      nodeId: z.string(),
      draft: z.boolean(),
      title: z.string(),
      /** What Goalkeeper last set `draft` to. A person's change stands until this changes. */
      wantedDraft: z.boolean().optional(),
      mergedHead: z.string().optional(),
    })
    .optional(),
  /** Why there is no pull request, in GitHub's words. */
  pullRequestRefused: z.string().optional(),
  provenCommit: z.string().optional(),
  /** The status of that commit waits for a review's findings to be run. */
  isStatusPending: z.literal(true).optional(),
  /** The first comments of the review threads that Goalkeeper resolved. */
  resolved: z.array(z.number()).optional(),
  isLabelled: z.literal(true).optional(),
  /** The tracking issue is known to exist and to be open. */
  isTracked: z.literal(true).optional(),
  /** The goal's issue was deleted or moved, so the pull request takes its place. */
  isThreadGone: z.literal(true).optional(),
  usesDefaultToken: z.boolean().optional(),
});
export type Display = z.infer<typeof displaySchema>;

/** The model and the settings of the latest run. */
const conditionsSchema = z.object({
  model: z.string(),
  stronger: z.string().optional(),
  /** With more than one model: the one that verifies, and the most that a usual review costs at its price. */
  verifier: z.string().optional(),
  reviewCost: z.number().optional(),
  priced: z.boolean(),
  sandboxed: z.boolean(),
  engine: z.string(),
  isFresh: z.boolean(),
  isUnmetered: z.boolean(),
  /** The worker's context window, in tokens. */
  window: z.number().optional(),
  /** The `network` setting, if it is a list. */
  network: z.array(z.string()).optional(),
  /** The run's id, if it writes a transcript. */
  transcriptRun: z.string().optional(),
});
export type Conditions = z.infer<typeof conditionsSchema>;

const stallSchema = z.object({ turns: z.number(), trees: z.array(z.string()), files: z.array(z.string()) });
export type Stall = z.infer<typeof stallSchema>;

const takeoverSchema = z.object({
  /** How many rounds and stories had been accepted. */
  round: z.number(),
  /** The stronger model's first turn. */
  turn: z.number(),
  model: z.string(),
  reason: z.enum(['refused', 'stalled', 'no_gain']),
  /** The id of the parallel step that it took over, whose own turns `turn` counts. */
  step: z.string().optional(),
});
export type Takeover = z.infer<typeof takeoverSchema>;

const fieldsSchema = z.object({
  id: z.string(),
  /** The message that set the goal. */
  origin: z.string(),
  /** The review thread that holds that message, if one does. */
  askedIn: addressSchema.omit({ key: true }).optional(),
  requester: personSchema,
  revision: z.number(),
  contract: contractSchema,
  /** The objective asks for an answer, so the goal only reads. */
  isQuestion: z.literal(true).optional(),
  /** The request covers only a part of the issue, which therefore stays open. */
  isPartial: z.literal(true).optional(),
  /** Present if the goal is the review of someone's commit. */
  review: reviewSchema.optional(),
  askedReview: askedReviewSchema.optional(),
  unread: z.array(unreadSchema).optional(),
  understood: understoodSchema.optional(),
  background: backgroundSchema.optional(),
  /** The repository's pull request template. Its lines are the only markup that the worker's description may keep. */
  template: z.string().optional(),
  images: z.array(threadImageSchema).optional(),

  limits: limitsSchema,
  /** A bare `resume` raises a limit by this much. */
  initialLimits: limitsSchema,
  /** The amounts that a writer last stated for a follow-up or a resume. They stand in for `initialLimits`. */
  granted: amountsSchema.partial().optional(),
  spent: amountsSchema,
  charges: z.array(chargeSchema),
  /** The thread's earlier goals that spent something of late. */
  earlier: z.array(spendRecordSchema).optional(),
  conditions: conditionsSchema.optional(),
  /** What went wrong without stopping the goal, in Goalkeeper's own words. */
  cautions: z.array(z.string()).optional(),
  /** What some of the cautions are about, so that they can be withdrawn once that is put right. */
  cautionTopics: z.array(z.object({ topic: z.string(), text: z.string() })).optional(),
  /** The addresses that the `network` setting refused. */
  refusedHosts: z.array(z.string()).optional(),

  base: z.string(),
  branch: z.string(),
  /** The head of a person's pull request when the goal was set on it. */
  adopted: z.string().optional(),
  /** Present if the goal is on a fork's pull request. Every run of such a goal is restricted. */
  fork: forkSchema.optional(),
  /** The latest commit of the base that the branch is known to hold. */
  forkPoint: z.string().optional(),
  work: workSchema,
  accepted: acceptedSchema.optional(),
  /** What the present round was asked for, if it is not the first. */
  roundTitle: z.string().optional(),
  leftOut: z.array(leftOutSchema).optional(),
  /** A commit whose dependencies a writer has allowed `setup` to install with the values of `setup-env`. */
  approvedDependencies: z.object({ commit: z.string() }).optional(),

  /** The latest result of each check. */
  checks: z.array(checkResultSchema),
  /** The key of the work that the checks ran on, and the files that they generated. */
  measured: z.object({ key: z.string(), generated: z.array(z.string()) }).optional(),
  /** The finished runs of the proof that is under way, by tree, recipe and checks. */
  runs: z.record(z.string(), checkRunSchema),
  journal: z.array(turnSchema),
  /** What the next turn opens with. */
  feedback: z.array(z.string()),
  /** Findings that the worker has already been sent back for. */
  sentBack: z.array(z.string()),
  stall: stallSchema,
  /** The latest claims that a proof refused. */
  refusals: z.array(z.object({ round: z.number(), turn: z.number(), note: z.string() })).optional(),
  takeovers: z.array(takeoverSchema).optional(),
  ratchet: ratchetSchema.optional(),
  steps: stepsSchema.optional(),
  /** The branches of steps that an edit dropped. The new work may merge them. */
  unmergedBranches: z.array(z.string()).optional(),
  /** Present if the goal is a step of another. */
  parent: parentSchema.optional(),
  steering: z.array(z.object({ key: z.string(), author: z.string(), text: z.string(), delivered: z.boolean() })),

  /** Side questions that have no answer yet. */
  questions: z.array(addressSchema.extend({ text: z.string() })),
  /** Present until a writer approves the contract. Meanwhile nothing is built or changed. */
  draft: z.object({ intent: z.string(), stated: contractSchema, questions: z.array(z.string()) }).optional(),
  requests: z.array(requestSchema),
  approval: approvalSchema.optional(),
  /** What the verifier has reported in any of the goal's proofs. */
  findings: z.array(verifierFindingSchema).optional(),
  /** How often failed CI has reopened the goal. */
  repairs: z.number(),

  /** The issue or pull request that the goal was set on. */
  thread: z.number().optional(),
  /** The text that a workflow last set. A person's edit stands until the workflow's text changes. */
  objective: z.string().optional(),
  /** Set by a workflow with no thread at hand, so Goalkeeper keeps an issue for it. A standing goal has a name. */
  tracking: z.object({ name: z.string().optional() }).optional(),
  inbox: z.object({
    /** When the thread's first goal was set, and by which comment. Nothing before that is read. */
    since: z.string(),
    firstComment: z.number().optional(),
    /** When the goal was last set or reopened. What was said to it while it was finished does not count. */
    activeSince: z.string(),
    handled: z.array(z.string()),
  }),
  outbox: z.array(noticeSchema),
  display: displaySchema,
  lease: leaseSchema.optional(),
});

type StoppedAs<S extends Status> = { status: S; stop: Stop & { reason: ReasonFor<S> } };
type Unproven = Exclude<Status, 'active' | 'complete'>;

/** Only an active goal has no stop, a stop's reason decides the status, and a complete goal has its proof or is an answer. */
type Standing =
  | { status: 'active'; stop?: undefined; proof?: Proof }
  | (StoppedAs<'complete'> & { proof: Proof })
  | { status: 'complete'; stop: Stop & { reason: 'answered' | 'reviewed' }; proof?: undefined }
  | { [S in Unproven]: StoppedAs<S> & { proof?: Proof } }[Unproven];

export type Goal = z.infer<typeof fieldsSchema> & Standing;

/** The status for this stop and this proof. A completion with no proof has none, unless it is an answer or a review. */
export function standingWith(stop: Stop | undefined, proof: Proof | undefined): Standing | undefined {
  if (stop?.reason === 'answered' || stop?.reason === 'reviewed')
    return { status: 'complete', stop: { ...stop, reason: stop.reason }, proof: undefined };
  const status = stop ? reasons[stop.reason].status : 'active';
  return status === 'complete' && !proof ? undefined : ({ status, stop, proof } as Standing);
}

export function withStanding(goal: z.infer<typeof fieldsSchema>, standing: Standing): Goal {
  return { ...goal, ...standing };
}

export const goalSchema = fieldsSchema
  .extend({ status: z.enum(statuses), stop: stopSchema.optional(), proof: proofSchema.optional() })
  .refine(({ status, stop, proof }) => standingWith(stop, proof)?.status === status, { path: ['status'] })
  .transform((goal) => goal as Goal);

export function isUnfinished(goal: Goal | undefined): goal is Exclude<Goal, { status: 'complete' | 'cleared' }> {
  return goal !== undefined && goal.status !== 'complete' && goal.status !== 'cleared';
}

/** The goal ended with an answer, so there is no work to add to or to reopen. */
export function isAnswered(goal: Goal | undefined): boolean {
  return goal?.stop?.reason === 'answered';
}

/** A command is read by how the goal stood when it was posted, however late it is read. */
export function wasUnfinishedAt(goal: Goal | undefined, at: string): boolean {
  return Date.parse(at) + 1000 <= (goal?.stop?.at ?? 0) || isUnfinished(goal);
}

/** Where the card and the reports go. */
export function homeOf({ thread, display }: Goal): number | undefined {
  return display.isThreadGone ? display.pullRequest?.number : thread;
}

/** Work that was left out may be a part of what the issue asks for. */
export function mayCloseIssue({ leftOut, isPartial }: Goal): boolean {
  return !leftOut && !isPartial;
}

export function hasUnreadRequests({ requests }: Goal): boolean {
  return requests.some(({ state }) => state === 'new');
}

/** The goal is blocked on gates that only a person can accept. */
export function awaitsApproval({ status, proof, work }: Goal): boolean {
  return (
    status === 'blocked' &&
    proof !== undefined &&
    proof.commit === work.head &&
    proof.verdict?.decision === 'accept' &&
    proof.gates.some(needsApproval) &&
    proof.gates.every(({ outcome }) => outcome !== 'failed')
  );
}
