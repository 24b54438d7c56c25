import { hash } from 'node:crypto';
import * as z from 'zod';
import { dayOf } from '../../budget/caps.ts';
import { amountsSchema } from '../../budget/limits.ts';
import { type CheckResult, checkResultSchema, resultFor } from '../../state/checks.ts';
import { failuresOf, fingerprintOf, KNOWN_FAILURES } from '../../state/proof/evidence.ts';
import type { Round } from '../../state/rounds.ts';
import { UNKNOWN_MODEL } from '../../state/spending/records.ts';
import type { Charge } from '../../state/spending/spending.ts';
import type { Step } from '../../state/steps.ts';

type Json = Record<string, unknown>;

const ABOUT_MCP = /^(?:(?:The|No) MCP server|`mcp`) /;

// Only what changes shape is named here. The rest passes through, and the present schema then checks all of it.
const gates = z.array(z.looseObject({ gate: z.string(), outcome: z.string(), note: z.string() }));
const checks = z.array(checkResultSchema);
const paths = z.array(z.string());
const story = z.looseObject({ id: z.string(), title: z.string(), text: z.string(), passes: z.boolean() });
const mutation = z.looseObject({ caught: z.number(), survivors: z.array(z.unknown()) });
const v2Schema = z.looseObject({
  contract: z.looseObject({ stories: z.array(story).optional() }),
  stories: z.array(z.object({ id: z.string(), needsApproval: z.boolean() })),
  steps: z.looseObject({ list: z.array(z.looseObject({ id: z.string() })) }).optional(),
  journal: z.array(
    z.looseObject({ commit: z.string().optional(), checks: checks.optional(), gates: gates.optional() }),
  ),
  proof: z.looseObject({ gates, checks, mutation: mutation.optional() }).optional(),
  approval: z.looseObject({ findings: gates }).optional(),
  baseline: z.looseObject({ commit: z.string(), checks, rewritten: paths }).optional(),
  measured: z.object({ key: z.string(), generated: paths }).optional(),
  cautions: z.array(z.string()).optional(),
  spent: amountsSchema,
  stop: z.looseObject({ at: z.number().optional() }).optional(),
  inbox: z.looseObject({ activeSince: z.string() }),
  conditions: z.looseObject({ model: z.string() }).optional(),
});
type V2 = z.infer<typeof v2Schema>;
type Story = z.infer<typeof story>;
type Finding = z.infer<typeof gates>[number];

/** A goal of version 2 in the shape of version 3. */
export function fromV2(stored: Json): Json {
  const goal = v2Schema.parse(stored);
  const { proof, approval, adopted, baseline, journal } = goal;
  return {
    ...goal,
    ...withSteps(goal),
    ...withoutFolders(goal),
    forkPoint: goal.forkPoint ?? (adopted ? undefined : baseline?.commit),
    charges: goal.charges ?? chargesFromTotal(goal),
    accepted: lastStoryAsPart(goal),
    cautionTopics: goal.cautions?.filter((text) => ABOUT_MCP.test(text)).map((text) => ({ topic: 'mcp', text })),
    journal: journal.map((turn) => ({ ...turn, part: turn.story })),
    proof: proof && withEvidenceInGates(proof, goal),
    approval: approval && {
      ...approval,
      findings: approval.findings.map((found) => withApprovedFailures(found, goal)),
    },
  };
}

/** A followed file's progress was a list of accepted stories. It is now the state of a step for each story. */
function withSteps({ contract, stories: accepted, steps, origin }: V2): Json {
  const open = contract.stories?.filter(({ passes }) => !passes) ?? [];
  const progressOf = (id: string): Json | undefined => {
    const found = accepted.find((done) => done.id === id);
    return found && { state: 'merged', isRecorded: true, needsApproval: found.needsApproval };
  };
  const withProgress = (list: readonly { id: string }[]): Json[] =>
    list.map((step) => ({ ...step, ...progressOf(step.id) }));
  const isDone = open.every(({ id }) => progressOf(id));
  const unplanned = stepsInOrder(open).filter(({ id }) => !steps?.list.some((step) => step.id === id));

  // `Parallel:` was added to a goal whose stories were done, so the work at hand is a planner's.
  if (contract.parallel && isDone && unplanned.length > 0 && !steps?.areRemoved)
    return { contract: { ...contract, stories: undefined } };
  // Steps that were removed before the stories were done belong to an earlier plan, even if their ids are the same.
  if (steps && (isDone || !steps.areRemoved))
    return { steps: { ...steps, list: withProgress([...steps.list, ...unplanned]) } };
  // The mode plans a file of which nothing is done.
  if (accepted.length === 0) return { steps: undefined };
  const key = hash('sha256', String(origin)).slice(0, 6);
  return { steps: { key, list: withProgress(stepsInOrder(open)), isApproved: true } };
}

function stepsInOrder(stories: readonly Story[]): Step[] {
  return stories.map(({ id, title, text }, index) => ({
    id,
    objective: `${title}\n${text}`.trim(),
    after: stories.slice(Math.max(0, index - 1), index).map((earlier) => earlier.id),
    state: 'waiting',
  }));
}

/** The next story must not break what the last one made pass, so it is judged against that story's commit. */
function lastStoryAsPart({ contract, stories: accepted, journal }: V2): Round[] | undefined {
  const last = accepted.at(-1);
  const hasNext = contract.stories?.some(({ id, passes }) => !passes && !accepted.some((done) => done.id === id));
  if (!last || !hasNext || contract.parallel) return undefined;
  const turns = journal.slice(0, journal.findLastIndex((turn) => turn.story === last.id) + 1);
  const commit = turns.findLast((turn) => turn.commit)?.commit;
  // A part without a title is not shown, so it needs no evidence.
  return commit ? [{ kind: 'round', isPart: true, commit, outcome: 'checked', note: '' }] : undefined;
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

function withEvidenceInGates(proof: NonNullable<V2['proof']>, goal: V2): Json {
  const { fixed, granted, mutation, comparisons } = proof;
  const wasMutated = mutation && mutation.caught + mutation.survivors.length > 0;
  const additions: Record<string, Json | undefined> = {
    tests: { evidence: { fixed, granted } },
    mutation: mutation && { evidence: { mutation }, isKeptWithRound: wasMutated || undefined },
    verifier: { evidence: { comparisons: comparisons ?? [] } },
  };
  const found = proof.gates.map((finding) => withFingerprint(finding, proof.checks, goal));
  return { ...proof, gates: found.map((finding) => ({ ...finding, ...additions[finding.gate] })) };
}

/** The checks may have run again since the approval. The turn that had the same finding has the approved results. */
function withApprovedFailures(finding: Finding, goal: V2): Finding {
  const turn = goal.journal.findLast(({ gates: found }) => found?.some(({ note }) => note === finding.note));
  return withFingerprint(finding, turn?.checks ?? [], goal);
}

/** An approval of known failures stands by its fingerprint. One of changed tests stands by its paths. */
function withFingerprint(finding: Finding, results: readonly CheckResult[], { baseline }: V2): Finding {
  if (finding.gate !== 'checks' || finding.outcome !== 'held') return finding;
  // Only the baseline has every name. Known failures are among its failures, so as many are the same ones.
  const withAllNames = results.map((result) => {
    const before = resultFor(baseline?.checks ?? [], result);
    const isCut = result.tests && result.tests.cases.length < result.tests.failed;
    return isCut && before && before.tests?.failed === result.tests?.failed ? before : result;
  });
  return { ...finding, code: KNOWN_FAILURES, fingerprint: fingerprintOf(KNOWN_FAILURES, failuresOf(withAllNames)) };
}
