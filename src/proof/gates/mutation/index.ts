import type { Gate } from '../gate.ts';
import {
  briefOnMutation,
  countTried,
  describeMutation,
  describeSurvivor,
  type MutationEvidence,
  mutationEvidenceSchema,
  renderMutation,
} from './evidence.ts';
import { mutate } from './mutate.ts';

const MOST_SHOWN = 30;
const ADVICE =
  'Your tests still pass with each of these edits. Where one shows a gap, add an assertion that it would fail. Where it changes nothing that matters, or the file cannot be built here, leave it. Then claim complete again; you are asked only once.';

/** The tests notice small wrong versions of the change. One that they miss is a question, and never fails the proof. */
export const mutationGate: Gate<MutationEvidence> = {
  id: 'mutation',
  title: 'Deliberate small faults',
  schema: mutationEvidenceSchema,
  async run(candidate, { witnesses = [] }) {
    const run = await mutate(candidate, witnesses);
    if ('whyNone' in run) return { outcome: 'skipped', note: run.whyNone };
    const { isCaughtByNewTest: _, witnesses: __, ...mutation } = run;
    const { caught, survivors, untried, unloaded = [] } = mutation;
    const isKeptWithRound = countTried(mutation) > 0 || undefined;
    const finding = { note: describeMutation(mutation), isKeptWithRound, evidence: { mutation } };
    if (survivors.length + unloaded.length === 0)
      return { ...finding, outcome: caught > 0 && untried === 0 ? 'passed' : 'skipped' };
    const edits = [...unloaded.map((path) => `\`${path}\`: any edit`), ...survivors.map(describeSurvivor)];
    const detail = edits.slice(0, MOST_SHOWN).join('\n');
    return { ...finding, outcome: 'skipped', detail, advice: ADVICE };
  },
  render: renderMutation,
  brief: briefOnMutation,
};
