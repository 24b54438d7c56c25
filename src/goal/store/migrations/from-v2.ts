import { hash } from 'node:crypto';
import * as z from 'zod';
import { dayOf } from '../../budget/caps.ts';
import { amountsSchema } from '../../budget/limits.ts';
import { type CheckResult, checkResultSchema } from '../../state/checks.ts';
import { failuresOf, fingerprintOf, KNOWN_FAILURES } from '../../state/proof/evidence.ts';
import { UNKNOWN_MODEL } from '../../state/spending/records.ts';
import type { Charge } from '../../state/spending/spending.ts';

type Json = Record<string, unknown>;

// Only what changes shape is named here. The rest passes through, and the present schema then checks all of it.
const gates = z.array(z.looseObject({ gate: z.string(), outcome: z.string() }));
const paths = z.array(z.string());
const story = z.looseObject({ id: z.string(), title: z.string(), text: z.string(), passes: z.boolean() });
const v2Schema = z.looseObject({
  contract: z.looseObject({ stories: z.array(story).optional() }),
  stories: z.array(z.object({ id: z.string(), needsApproval: z.boolean() })),
  steps: z.looseObject({ list: z.array(z.looseObject({ id: z.string() })) }).optional(),
  journal: z.array(z.looseObject({})),
  checks: z.array(checkResultSchema),
  proof: z
    .looseObject({ gates, mutation: z.looseObject({ caught: z.number(), survivors: z.array(z.unknown()) }).optional() })
    .optional(),
  approval: z.looseObject({ findings: gates }).optional(),
  baseline: z.looseObject({ commit: z.string(), rewritten: paths }).optional(),
  measured: z.object({ key: z.string(), generated: paths }).optional(),
  spent: amountsSchema,
  stop: z.looseObject({ at: z.number().optional() }).optional(),
  inbox: z.looseObject({ activeSince: z.string() }),
  conditions: z.looseObject({ model: z.string() }).optional(),
});
type V2 = z.infer<typeof v2Schema>;

/** A goal of version 2 in the shape of version 3. */
export function fromV2(stored: Json): Json {
  const goal = v2Schema.parse(stored);
  const { proof, approval, checks, adopted, baseline, journal } = goal;
  return {
    ...goal,
    ...withSteps(goal),
    ...withoutFolders(goal),
    forkPoint: goal.forkPoint ?? (adopted ? undefined : baseline?.commit),
    charges: goal.charges ?? chargesFromTotal(goal),
    journal: journal.map((turn) => ({ ...turn, part: turn.story })),
    proof: proof && withEvidenceInGates(proof, checks),
    approval: approval && { ...approval, findings: withFingerprints(approval.findings, checks) },
  };
}

/** The stories of a followed file become steps. A parallel goal's steps stay, if they cover its open stories. */
function withSteps({ contract, stories: accepted, steps, origin }: V2): Json {
  const open = contract.stories?.filter(({ passes }) => !passes) ?? [];
  const recorded = (id: string): Json | undefined => {
    const found = accepted.find((done) => done.id === id);
    return found && { isRecorded: true, needsApproval: found.needsApproval };
  };
  const left = open.filter(({ id }) => !recorded(id));
  // `Parallel:` was added to a goal whose stories were all done, so its steps are a planner's.
  const isPlannersWork = contract.parallel && left.length === 0 && open.some(({ id }) => !hasStep(steps, id));
  if (isPlannersWork) return { contract: { ...contract, stories: undefined } };
  if (steps && left.every(({ id }) => hasStep(steps, id)))
    return { steps: { ...steps, list: steps.list.map((step) => ({ ...step, ...recorded(step.id) })) } };
  if (accepted.length === 0 && (contract.parallel || open.length === 0)) return { steps: undefined };
  const list = open.map(({ id, title, text }, index) => ({
    id,
    objective: `${title}\n${text}`.trim(),
    after: open.slice(Math.max(0, index - 1), index).map((earlier) => earlier.id),
    state: recorded(id) ? 'merged' : 'waiting',
    ...recorded(id),
  }));
  return { steps: { key: hash('sha256', String(origin)).slice(0, 6), list, isApproved: true } };
}

function hasStep(steps: V2['steps'], id: string): boolean {
  return steps?.list.some((step) => step.id === id) ?? false;
}

/** A whole folder could be named as generated. Only a new run of the checks shows which files that stood for. */
function withoutFolders({ baseline, measured }: V2): Json {
  const isFile = (path: string): boolean => !path.endsWith('/');
  const generated = measured?.generated ?? [];
  if (!baseline || [...baseline.rewritten, ...generated].every(isFile)) return {};
  return {
    baseline: { ...baseline, rewritten: baseline.rewritten.filter(isFile) },
    measured: { key: '', generated: generated.filter(isFile) },
  };
}

/** A goal with only a total is charged for the day on which it last stopped or started. */
function chargesFromTotal({ spent: { tokens, cost }, stop, inbox, conditions }: V2): Charge[] {
  const day = dayOf(stop?.at ?? Date.parse(inbox.activeSince));
  return tokens + cost === 0 ? [] : [{ day, model: conditions?.model ?? UNKNOWN_MODEL, tokens, cost }];
}

function withEvidenceInGates(proof: NonNullable<V2['proof']>, checks: readonly CheckResult[]): Json {
  const { fixed, granted, mutation, comparisons } = proof;
  const wasMutated = mutation && mutation.caught + mutation.survivors.length > 0;
  const additions: Record<string, Json | undefined> = {
    tests: { evidence: { fixed, granted } },
    mutation: mutation && { evidence: { mutation }, isKeptWithRound: wasMutated || undefined },
    verifier: { evidence: { comparisons: comparisons ?? [] } },
  };
  const found = withFingerprints(proof.gates, checks);
  return { ...proof, gates: found.map((finding) => ({ ...finding, ...additions[finding.gate] })) };
}

/** An approval of known failures stands by its fingerprint. One of changed tests stands by its paths. */
function withFingerprints(found: z.infer<typeof gates>, checks: readonly CheckResult[]): z.infer<typeof gates> {
  const fingerprint = fingerprintOf(KNOWN_FAILURES, failuresOf(checks));
  return found.map((finding) =>
    finding.gate === 'checks' && finding.outcome === 'held'
      ? { ...finding, code: KNOWN_FAILURES, fingerprint }
      : finding,
  );
}
