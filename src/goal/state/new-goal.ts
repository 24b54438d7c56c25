import { type Limits, limitsFor, noAmounts } from '../budget/limits.ts';
import type { Contract } from '../contract/contract.ts';
import type { Background } from './background.ts';
import type { Display, Goal, Person } from './goal.ts';
import { mergeImages, type ThreadImage } from './images/thread-images.ts';
import { withoutContests } from './proof/findings.ts';
import { isUnopened } from './reading.ts';
import type { ReviewState } from './review.ts';
import { withAccepted } from './rounds.ts';
import { recordsLeftBy } from './spending/records.ts';
import { finishedRound } from './transition.ts';
import { branchOf, UNSTARTED, withBranch } from './work.ts';

/** Where a new goal works and what it may spend, unless its text says otherwise. */
export interface Placement {
  id: string;
  base: string;
  branch: string;
  limits: Limits;
  /** A person's pull request, whose branch the goal works on. */
  adopt?: { head: string; pullRequest: Display['pullRequest'] };
  fork?: Goal['fork'];
  tracking?: Goal['tracking'];
}

export interface SetOrder {
  kind: 'set';
  contract: Contract;
  background?: Background;
  placement: Placement;
  reuseBranch: boolean;
  keepSpend?: boolean;
  objective?: string;
  /** Draft a contract from this, and start nothing. */
  intent?: string;
  /** What triage reads, if that is not the contract's whole text. */
  words?: string;
  /** The words came with no command, so they may turn out to ask for nothing. */
  isObjective?: boolean;
  review?: ReviewState;
}

/** Who said something, when and where. */
export interface Origin {
  key: string;
  at: string;
  author: Person;
  thread?: number;
  /** The first comment of the review thread that holds the message. */
  reviewThread?: number;
  /** The id of the message, if it is a comment. */
  comment?: number;
  /** The images in the text that the message gives the goal. */
  images?: ThreadImage[];
}

/** The inbox, the queued answers and the pushed work of the thread's earlier goal carry over. */
export function newGoal(origin: Origin, order: SetOrder, earlier?: Goal): Goal {
  const { contract, placement } = order;
  const { adopt, fork } = placement;
  const limits = limitsFor(placement.limits, contract);
  const kept = order.reuseBranch ? earlier : undefined;
  const continued = order.keepSpend ? earlier : undefined;
  const branch =
    kept && kept.work.kind !== 'unstarted'
      ? branchOf(kept)
      : adopt && { head: adopt.head, pushed: !fork, conflicts: [] };
  return {
    id: placement.id,
    origin: origin.key,
    askedIn: origin.reviewThread ? { thread: origin.thread, reviewThread: origin.reviewThread } : undefined,
    requester: origin.author,
    revision: 1,
    contract,
    background: order.background,
    images: mergeImages(origin.images),
    status: 'active',
    limits: continued ? limitsFor(continued.limits, contract) : limits,
    initialLimits: limits,
    spent: continued?.spent ?? noAmounts,
    charges: continued?.charges ?? [],
    earlier: continued ? continued.earlier : earlier && recordsLeftBy(earlier, Date.parse(origin.at)),
    base: kept?.base ?? placement.base,
    branch: kept?.branch ?? placement.branch,
    work: branch ? withBranch(UNSTARTED, branch) : UNSTARTED,
    // Unproven commits of an earlier goal must not become the baseline.
    adopted:
      (!fork && earlier && earlier.status !== 'complete' && !isUnopened(earlier) ? earlier.adopted : undefined) ??
      adopt?.head,
    fork: kept?.fork ?? fork,
    forkPoint: kept?.forkPoint,
    accepted:
      kept?.status === 'complete' && kept.proof
        ? withAccepted(kept, { ...finishedRound(kept), metrics: [] })
        : kept?.accepted,
    leftOut: kept?.leftOut,
    findings: withoutContests((order.review ? earlier : kept)?.findings),
    review: order.review && { ...order.review, history: earlier?.review?.history },
    objective: order.objective,
    checks: [],
    runs: {},
    journal: [],
    feedback: [],
    sentBack: [],
    stall: { turns: 0, trees: [], files: [] },
    steering: [],
    questions: earlier?.questions ?? [],
    draft: order.intent === undefined ? undefined : { intent: order.intent, stated: contract, questions: [] },
    requests: [],
    repairs: 0,
    thread: earlier?.thread ?? origin.thread,
    tracking: placement.tracking ?? earlier?.tracking,
    inbox: {
      since: earlier?.inbox.since ?? origin.at,
      firstComment: earlier ? earlier.inbox.firstComment : origin.comment,
      activeSince: origin.at,
      handled: [...(earlier?.inbox.handled ?? []), origin.key],
    },
    outbox: earlier?.outbox.filter(({ kind }) => kind === 'answer' || kind === 'aside' || kind === 'review') ?? [],
    display: {
      pullRequest: adopt?.pullRequest ?? kept?.display.pullRequest,
      card: earlier?.display.isThreadGone ? undefined : earlier?.display.card,
      resolved: kept?.display.resolved,
    },
    lease: earlier?.lease,
  };
}
