import { addAmounts, mapAmounts, remaining, type Spend } from '../budget/limits.ts';
import { withBaseline } from './background.ts';
import { withCaution, withoutCautions } from './cautions.ts';
import { abridge, type Baseline, type CheckPlan, type CheckResult, type CheckRun } from './checks.ts';
import type { Conditions, Display, Goal, Stall } from './goal.ts';
import { withDelivered, withFeedback, withNotes, withPendingTurn, withTurnClosed } from './journal.ts';
import { type LeftOut, mergeLeftOut } from './left-out.ts';
import { type InboxMessage } from './message.ts';
import type { Notice, NoticeContent, Stop } from './notice.ts';
import { applyMessage, type OrderRules } from './orders.ts';
import type { GateResult, Proof } from './proof/evidence.ts';
import { type VerifierFinding, withContests } from './proof/findings.ts';
import { withState } from './requests.ts';
import { type Push, withAccepted } from './rounds.ts';
import { UNKNOWN_MODEL } from './spending/records.ts';
import { withCharge } from './spending/spending.ts';
import { refusalsAfter, withDueTakeover } from './takeover.ts';
import { findingsAfterPush, transition } from './transition.ts';
import { pendingTurn, type SavedTurn, type Turn } from './turn.ts';
import { type BranchState, branchOf, withBranchAt, withoutPlan } from './work.ts';

const MOST_HOSTS = 50;

/** Everything that can happen to a goal. Each is one change, so a save at any moment stores a state that makes sense. */
export type GoalEvent =
  | { type: 'lease_taken'; leaseMs: number }
  | { type: 'message_received'; message: InboxMessage }
  | { type: 'time_passed'; minutes: number }
  | { type: 'call_charged'; spend: Spend; model: string; at: number }
  | { type: 'run_configured'; conditions: Conditions }
  | { type: 'caution_noted'; text: string; topic?: string }
  | { type: 'host_refused'; address: string }
  | { type: 'template_read'; text: string | undefined }
  | { type: 'cautions_withdrawn'; topic: string }
  | { type: 'branch_opened'; name: string; head: string }
  | { type: 'branch_renamed'; name: string }
  | { type: 'base_changed'; base: string }
  | { type: 'fork_found'; commit: string }
  /** With `adopted`, the pull request was made afresh at that commit, so all of the work has to be proven again. */
  | { type: 'work_saved'; branch: BranchState; notes: string[]; forkPoint?: string; push?: Push; adopted?: string }
  | { type: 'work_pushed'; head: string; changes?: Turn['changes']; fork?: Goal['fork'] }
  | { type: 'branch_deleted'; branch: BranchState }
  | { type: 'plan_dropped' }
  | { type: 'baseline_taken'; plan: CheckPlan; baseline: Baseline }
  | { type: 'checks_ran'; results: readonly CheckResult[]; key: string; generated: readonly string[] }
  | { type: 'run_finished'; key: string; run: CheckRun }
  | { type: 'findings_noted'; findings: VerifierFinding[] }
  | { type: 'feedback_added'; texts: string[] }
  | { type: 'turn_started' }
  | { type: 'turn_refunded' }
  | { type: 'mail_delivered'; steering: string[]; requests: string[] }
  /** `settled` are paths that were left out earlier, and no longer are. */
  | { type: 'turn_ended'; turn: SavedTurn; branch: BranchState; stall: Stall; leftOut?: LeftOut[]; settled?: string[] }
  | { type: 'left_out_settled'; paths: string[] }
  | { type: 'dependencies_questioned'; key: string }
  | { type: 'turn_cut_short' }
  | TurnJudged
  /** A change that only the goal's mode knows of. `change` must be pure. */
  | { type: 'mode_changed'; change: (goal: Goal) => Goal }
  | { type: 'question_answered'; key: string; content: NoticeContent }
  | { type: 'published'; branch: string; display: Display; thread: number | undefined; posted: string[] }
  /** The pull request was closed, or merged without the last commit, before the ending could be shown on it. */
  | { type: 'delivery_failed'; stop: Stop }
  /** `sent` are the notices that a save has already taken. */
  | { type: 'stopped'; stop: Stop; sent: readonly Notice[] };

export interface TurnJudged {
  type: 'turn_judged';
  gates: GateResult[];
  proof?: Proof;
  /** What the next turn opens with, after the turn's own notes. */
  feedback: string[];
  sentBack: string[];
  /** The labels of the requests that the accepted claim covers, and the replies to their threads. */
  answered: string[];
  replies: Notice[];
  /** The key of the accepted commit's run of the checks, which is the next round's baseline. */
  keptRun?: string;
  stop?: Stop;
}

export interface EventRules extends OrderRules {
  /** Updates a mode's own state after an event. The hook must be pure, and runs for every goal. */
  afterEvent?(goal: Goal, before: Goal, event: GoalEvent): Goal;
}

/** The only way in which a goal changes. */
export function applyEvent(before: Goal, event: GoalEvent, modes: readonly EventRules[] = []): Goal {
  const changed = reduce(before, event, modes);
  return modes.reduce((goal, mode) => mode.afterEvent?.(goal, before, event) ?? goal, changed);
}

function reduce(goal: Goal, event: GoalEvent, modes: readonly EventRules[]): Goal {
  switch (event.type) {
    case 'lease_taken': {
      // An earlier holder that died may have spent all that it was allowed.
      const spent = mapAmounts((name) => Math.max(goal.spent[name], goal.lease?.ceiling[name] ?? 0));
      const lost = { tokens: spent.tokens - goal.spent.tokens, cost: spent.cost - goal.spent.cost };
      const model = goal.conditions?.model ?? UNKNOWN_MODEL;
      const charges = goal.lease
        ? withCharge(goal.charges, lost, model, goal.lease.expiresAt - event.leaseMs)
        : goal.charges;
      return { ...goal, spent, charges, lease: undefined };
    }
    case 'message_received':
      return applyMessage(goal, event.message, modes);
    case 'time_passed':
      return { ...goal, spent: addAmounts(goal.spent, { minutes: Math.min(event.minutes, remaining(goal).minutes) }) };
    case 'call_charged':
      return {
        ...goal,
        spent: addAmounts(goal.spent, event.spend),
        charges: withCharge(goal.charges, event.spend, event.model, event.at),
      };
    case 'run_configured':
      return { ...goal, conditions: event.conditions };
    case 'caution_noted':
      return withCaution(goal, event);
    case 'host_refused':
      return {
        ...goal,
        refusedHosts: [...new Set([...(goal.refusedHosts ?? []), event.address])].slice(0, MOST_HOSTS),
      };
    case 'template_read':
      return { ...goal, template: event.text };
    case 'cautions_withdrawn':
      return withoutCautions(goal, event.topic);
    case 'branch_opened':
      return { ...withBranchAt(goal, { head: event.head, pushed: false, conflicts: [] }), branch: event.name };
    case 'branch_renamed':
      return { ...goal, branch: event.name };
    case 'base_changed':
      return withNotes({ ...goal, base: event.base }, [
        `The base is now \`${event.base}\`, and no longer \`${goal.base}\`.`,
      ]);
    case 'fork_found':
      return { ...goal, forkPoint: event.commit };
    case 'work_saved': {
      const { branch, forkPoint = goal.forkPoint, push, adopted, notes } = event;
      const accepted = push ? withAccepted(goal, push) : goal.accepted;
      const findings = push || adopted ? findingsAfterPush(goal) : goal.findings;
      const afresh = adopted && { adopted, accepted: undefined, roundTitle: undefined };
      return withNotes({ ...withBranchAt(goal, branch), forkPoint, accepted, findings, ...afresh }, notes);
    }
    case 'work_pushed': {
      const { head, changes, fork } = event;
      const pushed = withBranchAt(fork ? { ...goal, fork } : goal, { head, pushed: !fork, conflicts: [] });
      return changes
        ? withPendingTurn(pushed, (turn) => ({ ...turn, commit: head, changes, commits: undefined }))
        : pushed;
    }
    case 'branch_deleted':
      return { ...withBranchAt(goal, event.branch), display: { card: goal.display.card } };
    case 'plan_dropped':
      return { ...goal, work: withoutPlan(goal.work), runs: {} };
    case 'baseline_taken': {
      const { plan, baseline } = event;
      return {
        ...goal,
        work: { ...branchOf(goal), kind: 'started', plan, baseline },
        background: withBaseline(goal.background, baseline),
        checks: baseline.checks.map(abridge),
        measured: undefined,
      };
    }
    case 'checks_ran': {
      const generated = [...new Set([...(goal.measured?.generated ?? []), ...event.generated])];
      const measured = { key: event.key, generated };
      return goal.status === 'active'
        ? { ...goal, checks: event.results.map(abridge), measured, proof: undefined }
        : goal;
    }
    case 'run_finished':
      return { ...goal, runs: { ...goal.runs, [event.key]: event.run } };
    case 'findings_noted':
      return goal.status === 'active' ? { ...goal, findings: event.findings } : goal;
    case 'feedback_added':
      return withFeedback(goal, event.texts);
    case 'turn_started':
      return { ...withDueTakeover(goal), spent: addAmounts(goal.spent, { turns: 1 }) };
    case 'turn_refunded':
      return { ...goal, spent: addAmounts(goal.spent, { turns: -1 }) };
    case 'mail_delivered':
      return {
        ...withDelivered(goal, event.steering),
        requests: withState(goal.requests, event.requests, 'delivered'),
      };
    case 'turn_ended':
      return {
        ...withBranchAt(goal, event.branch),
        journal: [...goal.journal, event.turn],
        stall: event.stall,
        findings: withContests(goal.findings, event.turn.contests),
        leftOut: mergeLeftOut(goal.leftOut, event.leftOut, event.settled),
      };
    case 'left_out_settled':
      return { ...goal, leftOut: mergeLeftOut(goal.leftOut, [], event.paths) };
    case 'dependencies_questioned':
      return { ...goal, sentBack: [...goal.sentBack, event.key] };
    case 'turn_cut_short':
      return withTurnClosed(goal, (turn) => ({ ...turn, phase: 'cut_short' }));
    case 'turn_judged':
      return withJudgement(goal, event);
    case 'mode_changed':
      return event.change(goal);
    case 'question_answered': {
      const { key, content } = event;
      const { thread, reviewThread } = goal.questions.find((question) => question.key === key) ?? {};
      const notice = { key, thread, reviewThread, ...content };
      return {
        ...goal,
        questions: goal.questions.filter((question) => question.key !== key),
        outbox: [...goal.outbox, notice],
      };
    }
    case 'published':
      return {
        ...goal,
        thread: event.thread,
        // A new goal on another branch may have been set meanwhile, and only the card carries over to it.
        display: goal.branch === event.branch ? event.display : { card: event.display.card },
        outbox: goal.outbox.filter(({ key }) => !event.posted.includes(key)),
      };
    case 'delivery_failed':
      return withDeliveryFailed(goal, event.stop);
    case 'stopped':
      return withStop(goal, event.stop, event.sent);
  }
}

function withJudgement(
  goal: Goal,
  { gates, proof, feedback, sentBack, answered, replies, keptRun, stop }: TurnJudged,
): Goal {
  const pending = pendingTurn(goal);
  if (!pending || goal.status !== 'active') return goal;
  const kept = Object.entries(goal.runs).filter(([key]) => key === keptRun);
  const learnt: Goal = {
    ...goal,
    proof,
    refusals: refusalsAfter(goal, pending, proof, sentBack),
    // Work that is sent back may return as the same commit, so its runs are kept. After a failure, they are made again.
    runs: sentBack.length > 0 && !stop ? goal.runs : Object.fromEntries(kept),
    feedback: [...pending.notes, ...feedback],
    sentBack: [...new Set([...goal.sentBack, ...sentBack])],
    requests: withState(goal.requests, answered, 'answered'),
    outbox: [...goal.outbox, ...replies],
  };
  // The journal is kept for good, so it holds the outcomes without the output.
  const closed = withTurnClosed(learnt, (turn) => ({
    ...turn,
    phase: 'judged',
    attempt: turn.attempt && { ...turn.attempt, output: undefined },
    checks: goal.checks.map((result) => ({ ...result, excerpt: '' })),
    gates: gates.map((finding) => ({ ...finding, paths: undefined, detail: undefined, evidence: undefined })),
    spent: goal.spent,
  }));
  return stop ? withStop(closed, stop, []) : closed;
}

function withDeliveryFailed(before: Goal, stop: Stop): Goal {
  const goal = transition(before, { type: 'withdraw', stop });
  if (goal === before) return goal;
  const outbox = goal.outbox
    .filter((notice) => notice.kind !== 'stop')
    .map((notice) => (notice.kind === 'turn' ? { ...notice, stop: undefined } : notice));
  return { ...goal, outbox: [...outbox, { key: `${goal.origin}/undelivered`, kind: 'stop', stop }] };
}

/** The stop joins the turn's report if that is not saved yet. A saved report may already be posted. */
function withStop(before: Goal, stop: Stop, sent: readonly Notice[]): Goal {
  const goal = transition(before, { type: 'stop', stop });
  if (goal === before) return goal;
  const open = goal.outbox.findLast((notice) => notice.kind === 'turn' && !sent.some(({ key }) => key === notice.key));
  const key = `${goal.origin}/stop-${goal.spent.turns}-${goal.inbox.handled.length}`;
  const notice: Notice = open?.kind === 'turn' ? { ...open, stop } : { key, kind: 'stop', stop };
  return { ...goal, outbox: [...goal.outbox.filter((other) => other !== open), notice] };
}
