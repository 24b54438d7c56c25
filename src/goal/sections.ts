import { type Marked, slice, split, trim } from './markup.ts';
import { words } from './words.ts';

export type SectionName = keyof typeof words.sections;

export interface Section {
  name: SectionName;
  body: Marked;
  /** The label stood in the middle of a sentence, so it may be no label at all. */
  doubtful: boolean;
}

const LABELS = Object.values(words.sections).join('|');
const HEADING = '^ *#{1,6} +(?<heading>[^\\n]*)';
const BOLD_LINE = `^ *(?:\\*\\*|__)(?<bold>${LABELS})(?:\\*\\*|__) *$`;
const INLINE = `(?:^ *[-*+] +|(?<![\\p{L}\\p{N}_/.-])|(?<=\\.))[*_]{0,3}(?<inline>${LABELS})[*_]{0,3} ?[:：](?:[*_]{1,3}(?=\\s|$))?`;
const BOUNDARY = new RegExp(`${HEADING}|${BOLD_LINE}|${INLINE}`, 'gimu');

function sectionNamed(label: string): SectionName | undefined {
  const bare = label.replace(/^[^\p{L}]+/u, '').match(/^.*\p{L}/u)?.[0] ?? '';
  const names = Object.keys(words.sections) as SectionName[];
  return names.find((name) => new RegExp(`^(?:${words.sections[name]})$`, 'i').test(bare));
}

/** Cuts a goal's text at its labels. Text before the first, or under any other heading, is part of the outcome. */
export function readSections(marked: Marked): Section[] {
  const sections: Section[] = [];
  let open = { name: 'outcome' as SectionName, start: 0, doubtful: false };
  const close = (end?: number): void => {
    const body = trim(slice(marked, open.start, end));
    const unanswered = /^(?:_No response_|None|n\/a)?$/i.test(body.text);
    if (!unanswered) sections.push({ name: open.name, body, doubtful: open.doubtful });
  };
  for (const match of marked.prose.matchAll(BOUNDARY)) {
    const { heading, bold, inline } = match.groups ?? {};
    const [label = '', onSameLine = ''] = (heading ?? bold ?? inline ?? '').split(/[:：](.*)/);
    const name = sectionNamed(label);
    close(match.index);
    open = {
      name: name ?? 'outcome',
      start: match.index + match[0].length - (name ? onSameLine.length : 0),
      doubtful: /[\p{L}\p{N}] $/u.test(marked.prose.slice(Math.max(0, match.index - 2), match.index)),
    };
  }
  close();
  return sections;
}

const BULLET = '(?:[-*+•] +(?:\\[[ x]\\] +)?|\\d{1,3}(?:[.)] +|[）、]))';
const ITEM_BREAK = new RegExp(`(?:^|\\n) *${BULLET}?|[;；] *${BULLET}?|(?<=\\s)\\(?\\d{1,2}[)）] *`, 'gi');

/** A section's entries, whether they are lines, bullets, numbered or between semicolons. */
export function itemsOf(body: Marked): Marked[] {
  return split(body, ITEM_BREAK);
}

/** Only the entries that carry a bullet or a number. */
export function listedItemsOf(body: Marked): Marked[] {
  const listed = new RegExp(`^${BULLET}|\\s\\(?1[)）]`, 'i');
  return split(body, /\n/g)
    .filter((line) => listed.test(line.prose))
    .flatMap(itemsOf);
}
