import type { Goal } from '../../goal/state/goal.ts';
import type { AgentSink } from '../../goal/state/run-events.ts';
import type { Claim } from '../../goal/state/turn.ts';
import type { Halt } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { AgentContext, Mailbox } from '../agent.ts';
import type { Tool } from '../tool.ts';
import type { Surroundings, TurnPrompt } from './prompts.ts';

export const CALLS_PER_TURN = 40;
export const CALL_LIMIT_NOTE = `The turn ended at its limit of ${CALLS_PER_TURN} model calls.`;
export const LONGEST_SUMMARY = 8000;
export const LONGEST_OPENING = 96_000;

/** Each reply is a post, and GitHub takes this many in an hour. */
const MOST_ITEMS = 500;

/** A claim as a worker gave it, with each of its texts within its limit. */
export function fitClaim(claim: Claim): Claim {
  const fit = (text: string | undefined, limit: number): string | undefined =>
    clip(text?.trim() ?? '', limit) || undefined;
  return {
    proposal: claim.proposal,
    summary: fit(claim.summary, LONGEST_SUMMARY) ?? '',
    changedTests: fit(claim.changedTests, 2000),
    commitMessage: fit(claim.commitMessage, 6000),
    title: fit(claim.title, 200),
    description: fit(claim.description, 12_000),
    assumptions: claim.assumptions?.slice(0, 10).flatMap((text) => fit(text, 500) ?? []),
    contests: claim.contests
      ?.slice(0, MOST_ITEMS)
      .map(({ finding, reason }) => ({ finding: clip(finding, 20), reason: clip(reason, 2000) })),
    // Models also write "r1", "1" or "R1, R2" for a label.
    replies: claim.replies
      ?.flatMap(({ request, outcome, text, rule }) =>
        (request.match(/\d{1,6}/g) ?? []).map((number) => ({
          request: `R${number}`,
          outcome,
          text: fit(text, 6000),
          rule: fit(rule?.replace(/\s+/g, ' '), 500),
        })),
      )
      .slice(0, MOST_ITEMS),
  };
}

export interface WorkerOptions extends AgentContext {
  checkout: SandboxedCheckout;
  surroundings: Surroundings;
  commandSeconds: number;
  onEvent: AgentSink;
  /** What the built-in worker gets beside its own tools. */
  moreTools?: readonly Tool[];
}

export interface Assignment {
  /** The goal as it stands, which changes while the turn runs. */
  goal: () => Goal;
  /** Start from an empty context. */
  fresh: boolean;
  /** For a context that starts empty. */
  prompt: TurnPrompt;
  mailbox: Mailbox;
  signal: AbortSignal;
}

export interface TurnResult extends Claim {
  /** Why the turn was cut short, for the worker and the report. */
  note?: string;
  /** Words from the worker's reads and commands that may name files. */
  mentioned: string[];
  /** At least one model call was answered. */
  worked: boolean;
  /** An engine worked without the proxy. */
  isUnmetered?: boolean;
  /** The worker could not go on. What it did until then still counts. */
  halt?: Halt;
}

/** Does the work of one turn in the goal's checkout. A worker can only propose an ending. */
export interface Worker {
  takeTurn(assignment: Assignment): Promise<TurnResult>;
}
