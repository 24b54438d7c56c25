import * as z from 'zod';
import { count } from '../../../lib/text/clip.ts';

/** A small wrong version of a changed line that the tests did not notice. An empty `to` is a dropped statement. */
const survivorSchema = z.object({ path: z.string(), line: z.number(), from: z.string(), to: z.string() });
export type Survivor = z.infer<typeof survivorSchema>;

export const mutationSchema = z.object({
  /** A test failed or hung. */
  caught: z.number(),
  survivors: z.array(survivorSchema),
  /** They did not build or load. */
  discarded: z.number(),
  /** The time ran out first. */
  untried: z.number(),
  seconds: z.number(),
});
export type Mutation = z.infer<typeof mutationSchema>;

const span = (text: string): string => `\`${text.replaceAll('`', "'")}\``;

export function describeSurvivor({ path, line, from, to }: Survivor): string {
  return `${span(`${path}:${line}`)}: ${to === '' ? `dropping ${span(from)}` : `${span(from)} changed to ${span(to)}`}`;
}

export function describeMutation({ caught, survivors, discarded, untried }: Mutation): string {
  const tried = caught + survivors.length;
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
