import * as z from 'zod';
import type { Witness } from '../../../goal/state/proof/witness.ts';
import { inline } from '../../../lib/markdown/escape.ts';
import { details, list } from '../../../lib/markdown/layout.ts';
import { count, listSome } from '../../../lib/text/clip.ts';
import type { Brief, Rendering, StoredFinding } from '../gate.ts';
import type { Fate } from './suites.ts';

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
  /** Changed files that the tests concerned do not load, so that their mutants say nothing. */
  unloaded: z.array(z.string()).optional(),
  /** Only tests changed, so the mutants are of the code that they run. */
  isOfTestedCode: z.literal(true).optional(),
  seconds: z.number(),
});
export type Mutation = z.infer<typeof mutationSchema>;

export interface MutationRun extends Omit<Mutation, 'seconds'> {
  /** Some mutant was caught by a witness, or by a test that the baseline does not have. */
  isCaughtByNewTest?: boolean;
  /** Where only tests changed, the functions in which they catch what the old tests missed. */
  witnesses?: Witness[];
}

export const mutationEvidenceSchema = z.object({ mutation: mutationSchema });
export type MutationEvidence = z.infer<typeof mutationEvidenceSchema>;

const SURVIVORS_IN_VIEW = 5;
const SURVIVORS =
  'The tests did not notice the edits marked "Not noticed". That alone is no reason to reject, since many such edits change nothing that matters. Use them to see which lines are untested, and reject only if one of those lines is wrong.';

export type TriedMutant = Survivor & { fate: Fate };

export function tally(tried: readonly TriedMutant[]): Omit<Mutation, 'seconds'> {
  const { caught = [], survived = [], discarded = [], untried = [] } = Object.groupBy(tried, ({ fate }) => fate);
  const survivors = survived
    .map(({ path, line, from, to }) => ({ path, line, from, to }))
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  return { caught: caught.length, survivors, discarded: discarded.length, untried: untried.length };
}

export function countTried({ caught, survivors }: Mutation): number {
  return caught + survivors.length;
}

const span = (text: string): string => `\`${text.replaceAll('`', "'")}\``;

export function describeSurvivor({ path, line, from, to }: Survivor): string {
  return `${span(`${path}:${line}`)}: ${to === '' ? `dropping ${span(from)}` : `${span(from)} changed to ${span(to)}`}`;
}

export function describeMutation(mutation: Mutation): string {
  const { caught, discarded, untried, isOfTestedCode } = mutation;
  const tried = countTried(mutation);
  return [
    tried > 0
      ? `The tests caught ${caught} of ${count(tried, 'deliberate small fault')} in ${isOfTestedCode ? 'the code that the changed tests run' : 'the changed lines'}.`
      : 'No deliberate fault was tried.',
    discarded > 0 && `${discarded} more did not build or load.`,
    untried > 0 && `${untried} ${untried === 1 ? 'was' : 'were'} not tried, for lack of time.`,
    describeUnloaded(mutation),
  ]
    .filter(Boolean)
    .join(' ');
}

function describeUnloaded({ unloaded }: Mutation): string | undefined {
  return unloaded && `The tests for this change do not load ${listSome(unloaded)}, so no fault was counted there.`;
}

export function renderMutation({ note, evidence }: StoredFinding<MutationEvidence>): Rendering {
  const mutation = evidence?.mutation;
  if (!mutation || countTried(mutation) === 0)
    return { gaps: [`Whether the tests would notice a fault in the change. ${inline(note)}`] };
  const survivors = mutation.survivors.map((survivor) => inline(describeSurvivor(survivor), 400));
  const folded = survivors.slice(SURVIVORS_IN_VIEW);
  return {
    shown: [
      mutation.caught > 0 && inline(describeMutation({ ...mutation, discarded: 0, untried: 0, unloaded: undefined })),
    ],
    gaps: [
      ...survivors
        .slice(0, SURVIVORS_IN_VIEW)
        .map((survivor) => `The tests did not notice a deliberate fault at ${survivor}`),
      mutation.untried > 0 && `There was no time to try ${count(mutation.untried, 'more deliberate fault')}.`,
      mutation.unloaded && inline(describeUnloaded(mutation) ?? '', 2500),
    ],
    moreGaps: details(
      `${count(folded.length, 'more deliberate fault')} that the tests did not notice`,
      list(folded, 60),
    ),
  };
}

export function briefOnMutation({ evidence }: StoredFinding<MutationEvidence>): Brief {
  const survivors = evidence?.mutation.survivors ?? [];
  return {
    outcome: 'for you to weigh',
    facts: survivors.slice(0, 20).map((survivor) => `Not noticed: ${describeSurvivor(survivor)}`),
    guidance: [survivors.length > 0 && SURVIVORS],
  };
}
