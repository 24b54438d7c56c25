import { clipMiddle } from './clip.ts';

/** A shorter excerpt says nothing. */
export const SHORTEST_EXCERPT = 300;

/** Text that may be shortened to make room. A section with no text is left out, along with its heading. */
export interface Section {
  /** Names the section, on a line above its text. The heading is never shortened. */
  heading?: string;
  /** A string loses its middle. A function shortens its own text to about `limit`, which may be `Infinity`. */
  text: string | ((limit: number) => string);
  /** The most characters that the text may have, however much room there is. */
  most?: number;
  /** The largest fraction of the room that the text may take. */
  share?: number;
  /** The characters that the text keeps even if the whole then overflows. The default is `SHORTEST_EXCERPT`. */
  least?: number;
}

/** A string is kept whole. Empty entries are skipped, so that a list can hold conditions. */
export type Sections<Kind extends Section = Section> = readonly (Kind | string | false | undefined)[];

/**
 * Joins `sections` in `size` characters, and returns those that it shortened as `cut`. Short sections stay whole, and
 * long ones share the rest equally. Only strings, headings and each section's `least` can overflow the size.
 */
export function fitSections<Kind extends Section>(
  sections: Sections<Kind>,
  size: number,
  separator = '\n\n',
): { text: string; cut: Kind[] } {
  const entries = sections.flatMap((entry) => {
    if (!entry) return [];
    if (typeof entry === 'string') return [{ fixed: entry, section: undefined, whole: '' }];
    const whole = shorten(entry, Infinity);
    const fixed = entry.heading ? `${entry.heading}\n` : '';
    return whole === '' ? [] : { fixed, section: entry as Kind | undefined, whole };
  });
  const room = Math.max(0, size - entries.map(({ fixed }) => fixed).join(separator).length);

  const demands = entries.map((entry) => {
    const { least = SHORTEST_EXCERPT, most = Infinity, share = 1 } = entry.section ?? {};
    const cap = Math.floor(Math.min(most, Math.max(least, room * share)));
    const wanted = Math.min(entry.whole.length, cap);
    return { ...entry, cap, wanted, reserved: Math.min(wanted, least) };
  });
  const extra = equalShare(
    demands.map(({ wanted, reserved }) => wanted - reserved),
    demands.reduce((left, { reserved }) => left - reserved, room),
  );

  const cut: Kind[] = [];
  const texts = demands.map(({ fixed, section, whole, cap, reserved }) => {
    if (!section) return fixed;
    const text = shorten(section, Math.min(cap, reserved + extra));
    if (text !== whole) cut.push(section);
    return fixed + text;
  });
  return { text: texts.join(separator), cut };
}

/** The largest size to which the longer of `sizes` can be cut so that all fit in `room`. `Infinity` if all fit whole. */
export function equalShare(sizes: readonly number[], room: number): number {
  let left = Math.max(0, room);
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Infinity;
}

function shorten({ text }: Section, limit: number): string {
  return typeof text === 'string' ? clipMiddle(text, limit) : text(limit);
}
