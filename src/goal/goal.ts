import * as z from 'zod';
import { limitsSchema, metersSchema } from '../budget/limits.ts';
import { contractSchema } from '../contract/contract.ts';
import { type Reason, reasons, statuses } from '../errors/reasons.ts';
import { backgroundSchema } from './background.ts';
import { baselineSchema, checkResultSchema, gateResultSchema, planSchema, proofSchema } from './evidence.ts';

const personSchema = z.object({ login: z.string(), id: z.number() });
export type Person = z.infer<typeof personSchema>;

const stopSchema = z.object({
  reason: z.enum(Object.keys(reasons) as [Reason]),
  detail: z.string(),
  /** Command output or an outside service's own words. */
  output: z.string().optional(),
  at: z.number().optional(),
});
export type Stop = z.infer<typeof stopSchema>;

const turnSchema = z.object({
  number: z.number(),
  /** The worker's own account: a claim, never evidence. */
  summary: z.string(),
  proposal: z.enum(['complete', 'blocked', 'continue']),
  changedTests: z.string().optional(),
  /** The story that the turn worked on. */
  story: z.string().optional(),
  /** Its checks and its proposal have been dealt with. A run that finds it false carries on from there. */
  settled: z.boolean(),
  commit: z.string().optional(),
  changes: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  checks: z.array(checkResultSchema),
  gates: z.array(gateResultSchema),
  /** What Goalkeeper itself did or noticed at the checkpoint. */
  notes: z.array(z.string()),
  /** The goal's meters when the turn ended. */
  spent: metersSchema,
});
export type Turn = z.infer<typeof turnSchema>;

/** Something that a review or a failed CI job asks for. Until it is answered, it is part of what done means. */
const requestSchema = z.object({
  /** `R1`, `R2`: how the worker and the verifier refer to it. */
  label: z.string(),
  text: z.string(),
  /** The line comment to reply to, and what it was about. */
  place: z.object({ pull: z.number(), comment: z.number(), path: z.string(), commit: z.string() }).optional(),
  state: z.enum(['new', 'delivered', 'answered']),
});
export type ChangeRequest = z.infer<typeof requestSchema>;

const replySchema = z.object({
  comment: z.number(),
  path: z.string(),
  commit: z.string(),
  hasChanged: z.boolean(),
  /** The worker's words. */
  account: z.string(),
  /** The verifier's. */
  evidence: z.string().optional(),
});
export type ThreadReply = z.infer<typeof replySchema>;

/** A message that is owed. It is saved before it is posted, so a crash can neither lose nor repeat it. */
const noticeSchema = z.object({
  key: z.string(),
  thread: z.number().optional(),
  answer: z.string().optional(),
  turn: z.number().optional(),
  stop: stopSchema.optional(),
  reply: replySchema.optional(),
  /** A model's answer to a side question. */
  aside: z.string().optional(),
});
export type Notice = z.infer<typeof noticeSchema>;

const leaseSchema = z.object({
  run: z.string(),
  attempt: z.number(),
  /** Tells apart the jobs of one run. */
  holder: z.string(),
  expiresAt: z.number(),
  /** The most that the meters can read before the next renewal. */
  ceiling: metersSchema,
});
export type Lease = z.infer<typeof leaseSchema>;

/** What the host has put on show. */
const displaySchema = z.object({
  card: z.number().optional(),
  pullRequest: z
    .object({ number: z.number(), url: z.string(), nodeId: z.string(), draft: z.boolean(), title: z.string() })
    .optional(),
  /** Why there is no pull request, in GitHub's words. */
  pullRequestRefused: z.string().optional(),
  provenCommit: z.string().optional(),
  isLabelled: z.literal(true).optional(),
  /** The tracking issue is known to exist and to be open. */
  isTracked: z.literal(true).optional(),
});
export type Display = z.infer<typeof displaySchema>;

export const goalSchema = z.object({
  id: z.string(),
  /** The message that set the goal. */
  origin: z.string(),
  requester: personSchema,
  revision: z.number(),
  contract: contractSchema,
  background: backgroundSchema.optional(),
  status: z.enum(statuses),
  stop: stopSchema.optional(),

  limits: limitsSchema,
  /** The first limits, which are also the size of each further window. */
  window: limitsSchema,
  spent: metersSchema,
  /** How the latest run worked. */
  conditions: z
    .object({
      model: z.string(),
      priced: z.boolean(),
      sandboxed: z.boolean(),
      engine: z.string(),
      isFresh: z.boolean(),
      isUnmetered: z.boolean(),
      /** The worker's context window, in tokens. */
      window: z.number().optional(),
    })
    .optional(),

  base: z.string(),
  branch: z.string(),
  /** The commit that the work stands on. */
  head: z.string().optional(),
  /** The branch exists on the remote. */
  pushed: z.boolean(),
  /** The head of a person's pull request when the goal was set on it. */
  adopted: z.string().optional(),
  /** A commit of the base that the unfinished work has merged in. The next commit gets it as a second parent. */
  merging: z.string().optional(),
  /** Files that still hold conflict markers from a merge. */
  conflicts: z.array(z.string()),

  plan: planSchema.optional(),
  baseline: baselineSchema.optional(),
  checks: z.array(checkResultSchema),
  proof: proofSchema.optional(),
  journal: z.array(turnSchema),
  /** What the next turn opens with. */
  feedback: z.array(z.string()),
  /** Held gates that the worker has already been sent back for. */
  sentBack: z.array(z.string()),
  stall: z.object({ turns: z.number(), trees: z.array(z.string()), files: z.array(z.string()) }),
  steering: z.array(z.object({ author: z.string(), text: z.string(), delivered: z.boolean() })),

  /** Stories that have been accepted, in order. A held one changed tests, which waits for the final approval. */
  stories: z.array(z.object({ id: z.string(), isHeld: z.boolean() })),
  /** Side questions that have no answer yet. */
  questions: z.array(z.object({ key: z.string(), thread: z.number().optional(), text: z.string() })),
  /** Present until a writer approves the contract. Meanwhile nothing is built or changed. */
  draft: z.object({ intent: z.string(), stated: contractSchema, questions: z.array(z.string()) }).optional(),
  requests: z.array(requestSchema),
  /** How often failed CI has reopened the goal. */
  repairs: z.number(),

  /** The issue or pull request that the goal was set on. */
  thread: z.number().optional(),
  /** The text that a workflow last set. A person's edit stands until that changes. */
  objective: z.string().optional(),
  /** Set by a workflow with no thread at hand, so Goalkeeper keeps an issue for it. A standing goal has a name. */
  tracking: z.object({ name: z.string().optional() }).optional(),
  /** `awake` is when the goal was last set or reopened. What was said to it while it was finished does not count. */
  inbox: z.object({ since: z.string(), awake: z.string(), handled: z.array(z.string()) }),
  outbox: z.array(noticeSchema),
  display: displaySchema,
  lease: leaseSchema.optional(),
});
export type Goal = z.infer<typeof goalSchema>;

export function isUnfinished(goal: Goal | undefined): goal is Goal {
  return goal !== undefined && goal.status !== 'complete' && goal.status !== 'cleared';
}

/** A command is read in the light of how the goal stood when it was posted, however much later that is. */
export function wasUnfinishedAt(goal: Goal | undefined, at: string): boolean {
  return Date.parse(at) + 1000 <= (goal?.stop?.at ?? 0) || isUnfinished(goal);
}

export function turnNotice({ origin }: Goal, { number }: Turn): Notice {
  return { key: `${origin}/turn-${number}`, turn: number };
}

export function hasUnreadRequests({ requests }: Goal): boolean {
  return requests.some(({ state }) => state === 'new');
}

/** The goal is blocked on gates that only a person can wave through. */
export function awaitsApproval({ status, proof, head }: Goal): boolean {
  return (
    status === 'blocked' &&
    proof !== undefined &&
    proof.commit === head &&
    proof.verdict?.decision === 'accept' &&
    proof.gates.some(({ outcome }) => outcome === 'held') &&
    proof.gates.every(({ outcome }) => outcome !== 'failed')
  );
}
