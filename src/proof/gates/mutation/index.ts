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
  'Your tests still pass with each of these edits. Where one shows a gap, add an assertion that it would fail. Where it changes nothing that matters, leave it. Then claim complete again; you are asked only once.';

/** The tests notice small wrong versions of the change. One that they miss is a question, and never fails the proof. */
export const mutationGate: Gate<MutationEvidence> = {
  id: 'mutation',
  title: 'Mutation test',
  schema: mutationEvidenceSchema,
  async run(candidate, { witnesses = [] }) {
    const run = await mutate(candidate, witnesses);
    if ('whyNone' in run) return { outcome: 'skipped', note: run.whyNone };
    const { isCaughtByNewTest: _, ...mutation } = run;
    const isKeptWithRound = countTried(mutation) > 0 || undefined;
    const finding = { note: describeMutation(mutation), isKeptWithRound, evidence: { mutation } };
    if (mutation.survivors.length === 0) return { ...finding, outcome: mutation.caught > 0 ? 'passed' : 'skipped' };
    const detail = mutation.survivors.slice(0, MOST_SHOWN).map(describeSurvivor).join('\n');
    return { ...finding, outcome: 'skipped', detail, advice: ADVICE };
  },
  render: renderMutation,
  brief: briefOnMutation,
};
