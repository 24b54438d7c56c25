import * as z from 'zod';

// Only what changes shape is named here. The rest passes through, and the present schema then checks all of it.
const gates = z.array(z.looseObject({ gate: z.string() }));
const v1Schema = z.looseObject({
  status: z.string(),
  head: z.string().optional(),
  pushed: z.boolean(),
  merging: z.string().optional(),
  conflicts: z.array(z.string()),
  plan: z.looseObject({}).optional(),
  baseline: z.looseObject({ setup: z.string() }).optional(),
  proof: z.looseObject({ gates, newTests: z.string().optional() }).optional(),
  journal: z.array(
    z.looseObject({ settled: z.boolean(), checks: z.array(z.unknown()), gates, notes: z.array(z.string()) }),
  ),
  steering: z.array(z.looseObject({})),
  stories: z.array(z.object({ id: z.string(), isHeld: z.boolean() })),
  inbox: z.looseObject({ handled: z.array(z.string()) }),
  outbox: z.array(z.looseObject({})),
});
type V1 = z.infer<typeof v1Schema>;
type Json = Record<string, unknown>;

const GATE_TITLES: Record<string, string> = {
  checks: 'Checks',
  protected: 'Protected paths',
  clean_room: 'Fresh checkout',
  machinery: 'Original test configuration',
  tests: 'Original tests',
  verifier: 'Verifier',
};

/** A goal of version 1, with its journal and its baseline, in the shape of version 2. */
export function fromV1(stored: Json): Json {
  const { head, pushed, merging, conflicts, plan, window, proof, journal, steering, inbox, outbox, ...rest } =
    v1Schema.parse(stored);
  const { awake, ...read } = inbox;
  const { ledger, ...planned } = plan ?? {};
  const comment = /^comment-(\d+)$/.exec(inbox.handled[0] ?? '')?.[1];
  return {
    ...rest,
    initialLimits: window,
    baseline: rest.baseline && { ...rest.baseline, notes: [] },
    stories: rest.stories.map(({ id, isHeld }) => ({ id, needsApproval: isHeld })),
    work:
      head === undefined
        ? { kind: 'unstarted', pushed }
        : {
            kind: plan ? 'started' : 'opened',
            head,
            pushed,
            merging,
            conflicts,
            plan: plan && { ...planned, prd: ledger, recipe: recipeOf(rest.baseline?.setup) },
          },
    proof: proof && toProof(proof),
    journal: journal.map(toTurn),
    steering: steering.map((entry, index) => ({ key: `steering-${index}`, ...entry })),
    inbox: { ...read, activeSince: awake, firstComment: comment && Number(comment) },
    outbox: outbox.map(toNotice),
  };
}

/** Version 1 kept one script. Its checks stay in the plan. */
function recipeOf(script = ''): Json {
  const setup = script === '' ? [] : [{ command: script, from: 'the first run' }];
  return { tools: [], env: [], setup, services: [], checks: [], leftToCi: [] };
}

function titled(found: z.infer<typeof gates>): Json[] {
  return found.map((result) => ({ ...result, title: GATE_TITLES[result.gate] }));
}

/** Version 1 looked for no witness. What it saw of the new tests is kept as a finding of its own. */
function toProof({ newTests, gates: found, ...proof }: NonNullable<V1['proof']>): Json {
  const tried = newTests ? [{ gate: 'new_tests', title: 'New tests', outcome: 'skipped', note: newTests }] : [];
  return { ...proof, gates: [...titled(found), ...tried] };
}

function toTurn({ settled, checks, gates: found, ...turn }: V1['journal'][number]): Json {
  if (!settled) return { ...turn, phase: 'saved' };
  if (turn.notes.includes('The turn was cut short.')) return { ...turn, phase: 'cut_short' };
  return { ...turn, phase: 'judged', checks, gates: titled(found) };
}

function toNotice({ answer, aside, ...notice }: Json): Json {
  if (answer !== undefined) return { ...notice, kind: 'answer', text: answer };
  if (aside !== undefined) return { ...notice, kind: 'aside', text: aside };
  return { ...notice, kind: ['reply', 'turn', 'stop'].find((kind) => kind in notice) };
}
