import { FENCE, lineBefore, type Marked, narrow, QUOTE, SPAN, slice, split, trim } from '../../lib/text/markdown.ts';
import { type Label, labelsIn, type SectionName, TASK } from './labels.ts';
import { JOINER, RESOURCE } from './limits/amounts.ts';

export interface Section {
  name: SectionName;
  /** The label or the heading, as it was typed. */
  opening: string;
  body: Marked;
  /** The section stands under a heading such as "Expected behaviour" or "Task 2". */
  isAboutProduct: boolean;
}

const BULLET = '(?:[-*+•] +(?:\\[[ x]\\] +)?|\\d{1,3}(?:[.)] +|[）、]))';
const LISTED = new RegExp(`^\\s*${BULLET}`, 'i');
const CODE_ONLY = new RegExp(`^[\\s${SPAN}${FENCE}]+$`);
/** Headings under which a report or a plan describes the product. */
const ABOUT_PRODUCT =
  /(?<![a-z])(?:expected|actual|current|behaviou?r|requirements?|task|steps?|reproduc|propos|solution|environment|config|settings|[預预]期|[實实][際际])/i;
const OPENS_WITH_AMOUNT = new RegExp(`^[-*+• ]*(?:(?:${JOINER}) )*(?:\\$|\\d+(?![\\d.)])|(?:${RESOURCE}):)`, 'i');

/** Cuts a goal's text at its labels. Text that belongs to none of the known ones is part of the outcome. */
export function readSections(marked: Marked): Section[] {
  const prose = narrow(marked.prose);
  const labels: Label[] = [{ text: '', start: 0, end: 0, isHeading: false }, ...labelsIn(prose)];
  return labels
    .flatMap((label, index): Section[] => {
      const limit = labels[index + 1]?.start ?? prose.length;
      const isAboutProduct = !label.name && ABOUT_PRODUCT.test(label.text);
      const end =
        isAboutProduct && limit === prose.length ? closingWords(prose, label.end) : endOf(label, prose, limit);
      const opening = marked.text.slice(label.start, label.end);
      return [
        { name: label.name ?? 'outcome', opening, body: trim(slice(marked, label.end, end)), isAboutProduct },
        { name: 'outcome', opening: '', body: trim(slice(marked, end, limit)), isAboutProduct: false },
      ];
    })
    .filter(({ body }) => !/^(?:_No response_|None|n\/a)?$/i.test(body.text));
}

/** Where the paragraph starts that closes a text after its last list. That paragraph speaks of the whole, not of the last task. */
function closingWords(prose: string, from: number): number {
  const gap = prose.lastIndexOf('\n\n');
  const followsList = gap > from && LISTED.test(lineBefore(prose, prose.slice(0, gap).trimEnd().length));
  return followsList && !LISTED.test(prose.slice(gap)) ? gap : prose.length;
}

/** A heading's section runs to the next label. Any other ends with its own list item, or at a later paragraph. */
function endOf({ name, start, end, isHeading }: Label, prose: string, limit: number): number {
  if (!name || isHeading || name === 'outcome' || name === 'context') return limit;
  const indentOf = (line: string): number => line.length - line.trimStart().length;
  const opening = lineBefore(prose, start) + prose.slice(start, end);
  const [first = '', ...lines] = prose.slice(end, limit).split('\n');
  let offset = end + first.length;
  let last = first.trim();
  let isInList = LISTED.test(first);
  let isAfterGap = false;
  for (const line of lines) {
    const isListed = LISTED.test(line);
    const isBlank = line.trim() === '';
    const isAwaited = last === '' || last.endsWith(':') || (name === 'budget' && OPENS_WITH_AMOUNT.test(line));
    if (!isBlank && !isAwaited) {
      const isSibling = isListed && first.trim() !== '' && LISTED.test(opening) && indentOf(line) <= indentOf(opening);
      const isOtherLabel = !isListed && name !== 'budget' && /^ *\p{L}[\p{L} ]{0,40}: *$/u.test(line);
      const goesOn = (isInList && (isListed || indentOf(line) > 1)) || (CODE_ONLY.test(line) && !line.includes(FENCE));
      const isNextBlock = line.includes(FENCE) && last.includes(FENCE);
      if (isSibling || isOtherLabel || (isAfterGap && !goesOn && !isNextBlock)) return offset;
    }
    offset += line.length + 1;
    isAfterGap = isBlank;
    isInList ||= isListed;
    if (!isBlank) last = line.trim();
  }
  return limit;
}

const ITEM_BREAK = new RegExp(`(?:^|\\n) *${BULLET}?|[;；] *${BULLET}?|(?<=\\s)\\(?\\d{1,2}[)）] *`, 'gi');

/** A section's entries, whether they are lines, bullets, numbered or between semicolons. */
export function itemsOf(body: Marked): Marked[] {
  return split(body, ITEM_BREAK);
}

/** Only the entries that are no quotations. */
export function ownItemsOf(body: Marked): Marked[] {
  return itemsOf(body).filter(({ prose }) => !prose.startsWith(QUOTE));
}

/** Only the entries that carry a bullet or a number, or only those with a task box. */
export function listedItemsOf(body: Marked, needsBox: boolean): Marked[] {
  const listed = needsBox ? TASK : new RegExp(`^${BULLET}|\\s\\(?1[)）]`, 'i');
  return split(body, /\n/g)
    .filter((line) => listed.test(line.prose))
    .flatMap(itemsOf);
}
