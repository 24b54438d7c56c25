import * as z from 'zod';
import { inline } from '../../../lib/markdown/escape.ts';
import { details, list } from '../../../lib/markdown/layout.ts';
import { count } from '../../../lib/text/clip.ts';
import type { Brief, Rendering, StoredFinding } from '../gate.ts';

/** A small wrong version of a changed line that the tests did not notice. An empty `to` is a dropped statement. */
const survivorSchema = z.object({ path: z.string(), line: z.number(), from: z.string(), to: z.string() });
type Survivor = z.infer<typeof survivorSchema>;

const mutationSchema = z.object({
  /** The mutants on which a test failed or hung. */
  caught: z.number(),
  survivors: z.array(survivorSchema),
  /** The mutants that did not build or load. */
  discarded: z.number(),
  /** The mutants for which no time was left. */
  untried: z.number(),
  seconds: z.number(),
});
export type Mutation = z.infer<typeof mutationSchema>;

export const mutationEvidenceSchema = z.object({ mutation: mutationSchema });
export type MutationEvidence = z.infer<typeof mutationEvidenceSchema>;

const SURVIVORS_IN_VIEW = 5;
const SURVIVORS =
  'The tests did not notice the edits listed under Mutation test. That alone is no reason to reject, since many such edits change nothing that matters. Use them to see which lines are untested, and reject only if one of those lines is wrong.';

export function countTried({ caught, survivors }: Mutation): number {
  return caught + survivors.length;
}

const span = (text: string): string => `\`${text.replaceAll('`', "'")}\``;

export function describeSurvivor({ path, line, from, to }: Survivor): string {
  return `${span(`${path}:${line}`)}: ${to === '' ? `dropping ${span(from)}` : `${span(from)} changed to ${span(to)}`}`;
}

export function describeMutation(mutation: Mutation): string {
  const { caught, discarded, untried } = mutation;
  const tried = countTried(mutation);
  return [
    tried > 0
      ? `The tests caught ${caught} of ${count(tried, 'small wrong version')} of the changed lines.`
      : 'No mutant was tried.',
    discarded > 0 && `${discarded} more did not build or load.`,
    untried > 0 && `${untried} ${untried === 1 ? 'was' : 'were'} not tried, for lack of time.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function renderMutation({ note, evidence }: StoredFinding<MutationEvidence>): Rendering {
  const mutation = evidence?.mutation;
  if (!mutation || countTried(mutation) === 0)
    return { gaps: [`Whether the tests would notice a wrong version of the change. ${inline(note)}`] };
  const survivors = mutation.survivors.map((survivor) => inline(describeSurvivor(survivor), 400));
  const folded = survivors.slice(SURVIVORS_IN_VIEW);
  return {
    shown: [mutation.caught > 0 && inline(describeMutation({ ...mutation, discarded: 0, untried: 0 }))],
    gaps: [
      ...survivors.slice(0, SURVIVORS_IN_VIEW).map((survivor) => `The tests did not notice ${survivor}`),
      mutation.untried > 0 && `${count(mutation.untried, 'mutant')} had no time to be tried.`,
    ],
    moreGaps: details(`${count(folded.length, 'more edit')} that the tests did not notice`, list(folded, 60)),
  };
}

export function briefOnMutation({ evidence }: StoredFinding<MutationEvidence>): Brief {
  const survivors = evidence?.mutation.survivors ?? [];
  return {
    outcome: 'no verdict',
    facts: survivors.slice(0, 20).map((survivor) => `Not noticed: ${describeSurvivor(survivor)}`),
    guidance: [survivors.length > 0 && SURVIVORS],
  };
}
