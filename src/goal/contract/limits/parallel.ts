import { InputError } from '../../../lib/errors/errors.ts';
import { type Marked, narrow } from '../../../lib/text/markdown.ts';

/** Each job pushes its state about once a minute, and GitHub advises few pushes. */
export const MOST_JOBS = 8;

const PARALLEL =
  /(?:^ *(?:[-*+•] +|#{1,6} +)?|(?<=[.,;!?] ))[*_]{0,2}parallel[*_]{0,2} ?:[*_]{0,2}\s{0,3}(?<value>[\w.-]{1,12}?)(?: (?:jobs?|steps?|workers?|runners?))?[.,;]?(?= *$|(?<=[.,;]) | +[\p{L} ]{3,12}: )/gimu;

/** How many jobs a `Parallel:` line allows, and the text without that line. Only `trusted` text allows any. */
export function takeParallel(marked: Marked, trusted = true): { parallel?: number; rest: Marked } {
  const counts = new Set<number>();
  let rest = marked;
  for (const { index, 0: whole, groups: { value = '' } = {} } of [
    ...narrow(marked.prose).matchAll(PARALLEL),
  ].toReversed()) {
    // A plan may say of a task that it is not parallel, and an issue form of a field that it is empty.
    if (/^(?:no|none|off|false)$/i.test(value)) continue;
    if (!/^\d+$/.test(value) || Number(value) === 0) {
      if (trusted && /^\d|^(?:two|three|four|five|six|eight|auto|max)$/i.test(value))
        throw new InputError(`"Parallel: ${value}" is not understood. Give a number of jobs, such as \`Parallel: 4\`.`);
      continue;
    }
    if (trusted) counts.add(Math.min(Number(value), MOST_JOBS));
    const cut = (text: string): string => text.slice(0, index) + text.slice(index + whole.length);
    rest = { text: cut(rest.text), prose: cut(rest.prose) };
  }
  if (counts.size > 1) throw new InputError('The goal gives two numbers of jobs. Keep one `Parallel:` line.');
  return { parallel: [...counts][0], rest };
}
