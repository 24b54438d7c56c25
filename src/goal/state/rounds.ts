import * as z from 'zod';
import { checkLabel, isRelative } from '../contract/check.ts';
import { changesTests, completionOf, type Proof } from './proof/evidence.ts';
import { describeWitnesses } from './proof/witness.ts';

/** Work that was accepted, with what its own proof showed. */
const roundSchema = z.object({
  kind: z.literal('round'),
  commit: z.string(),
  /** What was asked for. A round that is proven again, after a conflict with the base, is listed only once it ends. */
  title: z.string().optional(),
  outcome: z.enum(['proven', 'checked', 'approved', 'held']),
  /** The evidence, in a few sentences. */
  note: z.string(),
  /** The round is one step of the goal. Its tests bind, and the proof of the whole still starts from before it. */
  isPart: z.literal(true).optional(),
  /** For a part that changed tests: the commit whose tests those were. The proof of the whole asks about them again. */
  base: z.string().optional(),
  /** The relative metrics that the round met. Later rounds must keep those gains, and need no more. */
  metrics: z.array(z.string()).optional(),
});
export type Round = z.infer<typeof roundSchema>;

/** People changed the branch from `parent` to `commit`. That difference is accepted, and nothing beneath it. */
const pushSchema = z.object({ kind: z.literal('push'), parent: z.string(), commit: z.string() });
export type Push = z.infer<typeof pushSchema>;

/** All that has been accepted since the goal began, the earliest first. */
export const acceptedSchema = z.array(z.discriminatedUnion('kind', [roundSchema, pushSchema]));
export type Accepted = z.infer<typeof acceptedSchema>;

interface WithRounds {
  accepted?: Accepted;
}

export function roundOf(proof: Proof, title: string | undefined): Round {
  const { commit, witnesses = [], gates, approvedBy } = proof;
  const held = gates.filter(({ outcome }) => outcome === 'held');
  const sentences = [
    describeWitnesses(witnesses) || 'No test fails without that change.',
    ...gates.filter(({ isKeptWithRound }) => isKeptWithRound).map(({ note }) => note),
    ...held.map(({ note }) => `${approvedBy ? `Approved by ${approvedBy}` : 'Needs approval'}: ${note}`),
  ];
  const outcome = held.length > 0 && !approvedBy ? 'held' : completionOf(proof);
  const metrics = proof.checks.filter(isRelative).map(checkLabel);
  return { kind: 'round', commit, title, outcome, note: sentences.join(' '), metrics };
}

/** A part of the round under way. `base` is what it started from. */
export function roundPart(proof: Proof, title: string | undefined, base: string | undefined): Round {
  const changedTests = proof.gates.some(changesTests);
  return { ...roundOf(proof, title), isPart: true, base: changedTests ? base : undefined, metrics: undefined };
}

export function withAccepted({ accepted = [] }: WithRounds, entry: Round | Push): Accepted {
  // A whole round's commit holds the pushes before it.
  const isWhole = entry.kind === 'round' && !entry.isPart;
  return [...accepted.filter(({ kind }) => !isWhole || kind === 'round'), entry];
}

export function roundsOf({ accepted = [] }: WithRounds): Round[] {
  return accepted.filter((entry) => entry.kind === 'round');
}

/** The latest whole round that was accepted, which the present one is judged against. */
export function lastRound(goal: WithRounds): Round | undefined {
  return roundsOf(goal).findLast(({ isPart }) => !isPart);
}

/** The parts of the present round that have been accepted. */
export function partsOf(goal: WithRounds): Round[] {
  const rounds = roundsOf(goal);
  return rounds.slice(rounds.findLastIndex(({ isPart }) => !isPart) + 1);
}
