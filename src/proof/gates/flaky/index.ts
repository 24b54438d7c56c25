import * as z from 'zod';
import { checkLabel } from '../../../goal/contract/check.ts';
import type { Proof } from '../../../goal/state/proof/evidence.ts';
import { describeWitnesses, type Witness } from '../../../goal/state/proof/witness.ts';
import { inline } from '../../../lib/markdown/escape.ts';
import { count, listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import type { Finding, Gate } from '../gate.ts';
import { witnessGate } from '../witness/index.ts';
import { type Counts, isPlainlyFlaky, isTouched, repeatOn, type Suspect, TELLING_FAILURES } from './repeat.ts';
import { suspectsOf } from './suspects.ts';

const ADVICE =
  'A pass on a second try does not count. Remove the cause, without skipping, retrying or weakening the test. If it lies outside the goal, say so.';
const GUIDANCE =
  'If the goal is about a test that still fails at times, reject. Reject too if a test was steadied by skipping, retrying or weakening it.';

const schema = z.object({ flaky: z.array(z.string()) });
type Evidence = z.infer<typeof schema>;

/** A test that the goal is about passes every time. It is repeated on the old code and on the new. */
export const flakyGate: Gate<Evidence> = {
  id: 'flaky',
  title: 'Repeated runs',
  schema,
  appliesTo: async (candidate, proof) => (await suspectsOf(candidate, proof)).length > 0,
  async run(candidate, proof) {
    const findings: Finding<Evidence>[] = [];
    for (const suspect of await suspectsOf(candidate, proof)) findings.push(await judge(candidate, proof, suspect));
    const worst = findings.find(({ advice }) => advice) ?? findings.find(({ witnesses }) => witnesses);
    return { outcome: 'skipped', ...worst, note: findings.map(({ note }) => note).join(' ') };
  },
  render: (finding) => ({
    headline: 'Needs approval: a test still fails at times',
    gaps: [finding.outcome === 'skipped' && inline(finding.note, 2500)],
  }),
  brief: () => ({ guidance: [GUIDANCE] }),
};

/** The tests, or checks that name none, that a proof objects to as flaky. Later proofs repeat them, so that a lucky run cannot end the goal. */
export function flakyIn({ gates }: Proof): string[] {
  return schema.safeParse(gates.find(({ gate }) => gate === flakyGate.id)?.evidence).data?.flaky ?? [];
}

async function judge(candidate: Candidate, { witnesses = [] }: Proof, suspect: Suspect): Promise<Finding<Evidence>> {
  const { whole, names, files, hasFlaked, isNamed } = suspect;
  const about = [names, files].find(({ length }) => length > 0) ?? [checkLabel(whole)];
  const label = listSome(about, 3);
  const touched = await isTouched(candidate, suspect);
  if (!touched && !isNamed) return { outcome: 'skipped', note: `${label} failed once, and loads no changed file.` };

  const old = await repeatOn(candidate, suspect, candidate.baseline.commit);
  const now = await repeatOn(candidate, suspect, candidate.commit);
  const share = ({ failed, runs }: Counts): string => `${failed} of ${count(runs, 'run')}`;
  const before = old.runs > 0 ? `${share(old)} before the change, and in ` : '';
  const once = hasFlaked ? ' It also failed once in the checks, and passed on a second try.' : '';
  const note = `${label} failed in ${before}${share(now)} with the change.${once}`;

  if (hasFlaked || now.failed > 0) {
    const objection = {
      code: 'flaky',
      note,
      advice: ADVICE,
      detail: now.excerpt,
      evidence: { flaky: names.length > 0 ? names : [checkLabel(whole)] },
    };
    if (isNamed) return { ...objection, outcome: 'failed' };
    // A change that is shown to do something else answers only for the flakiness that it brought.
    const isNew = old.failed === 0 && (old.runs === 0 || now.failed >= TELLING_FAILURES);
    return witnesses.length === 0 || isNew ? { ...objection, outcome: 'held', about } : { outcome: 'skipped', note };
  }
  const isCured = isPlainlyFlaky(old) && now.runs >= old.runs;
  if (!isCured || !touched) return { outcome: 'skipped', note: `${note} Those runs show no cure of a flaky test.` };
  if (witnesses.length > 0) return { outcome: 'passed', note, witnesses };
  const cured: Witness[] = [{ kind: 'repeats', name: about.join(', '), before: old.failed, after: old.runs }];
  const finding = { outcome: 'passed', note: describeWitnesses(cured), detail: old.excerpt, witnesses: cured } as const;
  return { outcome: 'passed', note, witnesses: cured, revises: { gate: witnessGate.id, finding } };
}
