import { lineAfter, lineBefore } from '../../lib/text/markdown.ts';
import { ambiguous, LIMIT_NAME, statedAmounts } from './limits/amounts.ts';
import { words } from './words.ts';

export type SectionName = keyof typeof words.sections;

/** Where a section opens. One with no name, such as an unknown heading, only ends the section before it. */
export interface Label {
  name?: SectionName | undefined;
  text: string;
  start: number;
  end: number;
  isHeading: boolean;
}

export const TASK = /^\s*(?:[-*+•]|\d{1,3}[.)]) +\[[ x]\]/i;

const NAMES = Object.entries(words.sections).map(([name, source]): [SectionName, RegExp] => [
  name as SectionName,
  new RegExp(`^(?:${source})$`, 'i'),
]);
const KNOWN = Object.values(words.sections).join('|');
const BOUNDARY = new RegExp(
  [
    '^ *#{1,6} +(?<heading>[^\\n]*)',
    '^(?<underlined>\\p{L}[\\p{L} ]{0,40})\\n(?:={3,}|-{3,}) *$',
    '^ *(?:-{3,}|\\*{3,}|_{3,}) *$',
    '^ *(?:\\*\\*|__)(?<bold>[^*_\\n]{1,60})(?:(?<=:)(?:\\*\\*|__)|(?:\\*\\*|__)(?: ?:| *$))',
    `(?:^[ \\t]*(?:[-*+•]|\\d{1,3}[.)]) +|(?<![\\p{L}\\p{N}_/-]))[*_]{0,3}(?<inline>${KNOWN})[*_]{0,3} ?:(?!:)(?:[*_]{1,3}(?=\\s|$))?`,
  ].join('|'),
  'gimu',
);
const MODIFIED = new RegExp(`(?:^|[^a-z])(?:${words.modifier}|an? \\S+) $`, 'i');
const UNMODIFIED = new RegExp(`(?:^| )(?:${words.noModifier}) $`, 'i');
const IS_LIMIT_NAME = new RegExp(`(?<![a-z])(?:${LIMIT_NAME})$`, 'i');

/**
 * The labels of a text whose code is blanked out and whose signs are narrow. Words that may or may not be a limit are
 * an error only in a text that `setsLimits`.
 */
export function labelsIn(prose: string, setsLimits = true): Label[] {
  const labels: Label[] = [];
  for (const match of prose.matchAll(BOUNDARY)) {
    const { heading, underlined, bold, inline } = match.groups ?? {};
    const [text = '', onSameLine = ''] = (heading ?? underlined ?? bold ?? inline ?? '').split(/:(.*)/);
    const name = sectionNamed(text);
    const start = match.index;
    const isHeading = (heading ?? underlined) !== undefined;
    const kept = name && isHeading ? onSameLine.replace(/^[*_]+/, '').length : 0;
    // Bold words may state something, as "**Max turns:** 5" does, so they stay in the text.
    const isKeptWhole = !name && (bold !== undefined || IS_LIMIT_NAME.test(text.trim()));
    const label: Label = { name, text, start, end: isKeptWhole ? start : start + match[0].length - kept, isHeading };
    const previous = labels.at(-1);
    if (setsLimits && isHeading && !name && onSameLine === '' && IS_LIMIT_NAME.test(text.trim())) {
      const [, value] = /^\s*(\$?\d[^\n]*)/.exec(prose.slice(start + match[0].length, start + 200)) ?? [];
      if (value) throw ambiguous(`${text}: ${value}`);
    }
    const isEntry = !name && bold !== undefined && previous?.name === 'budget' && /\d/.test(lineAfter(prose, start));
    if (inline === undefined ? !isEntry : standsAlone(label, prose, previous, setsLimits)) labels.push(label);
  }
  return labels;
}

function sectionNamed(label: string): SectionName | undefined {
  const bare = /\p{L}(?:.*\p{L})?/u.exec(label.slice(0, 100).replace(/ \([^)]*\)/, ''))?.[0] ?? '';
  return NAMES.find(([, pattern]) => pattern.test(bare))?.[0];
}

/** Whether `Name:` is a label, or the end of a phrase such as "Version check:". */
function standsAlone(label: Label, prose: string, previous: Label | undefined, setsLimits: boolean): boolean {
  const line = lineBefore(prose, label.start);
  // The words since the line, the clause or some code last began.
  const phrase = (line.split(/[.!?;:,|)] |[。、;,(]|\p{Cc}| [-–—/] /u).at(-1) ?? '').replace(/^[^\p{L}\p{N}]+/u, '');
  const isBudget = label.name === 'budget';
  if (isBudget && IS_LIMIT_NAME.test(phrase + label.text) && phrase !== '') return false;
  if (TASK.test(line)) return isBudget && phrase.length < 4 && countsTurns(label, prose);
  if (!phrase.endsWith(' ')) return phrase === '' || /[.!?]$/.test(phrase);
  if (prose.startsWith('**', label.start) || UNMODIFIED.test(phrase)) return true;
  const isCapitalised = (text: string): boolean => !/^\p{Ll}/u.test(text);
  const isInBold = line.split('**').length % 2 === 0;
  // In "bump the version Check:" the capital parts the label from the word before it.
  const hasNewCapital = /^\p{Lu}/u.test(label.text) && /(?:^| )\p{Ll}\S* $/u.test(phrase);
  if (MODIFIED.test(phrase) && !hasNewCapital) return isBudget && countsTurns(label, prose);

  const followsSection = previous?.name !== undefined && previous.end >= label.start - line.length;
  if (followsSection && (isCapitalised(label.text) || !isCapitalised(previous.text))) return true;
  // A capital shows a new start only where the words before it are not themselves a title.
  const isSentence = /(?:^| )[^\p{Lu} ]/u.test(phrase) || (label.start === line.length && /\S \S/.test(phrase));
  if (isCapitalised(label.text) && isSentence && !isInBold && /\p{Ll}|\p{Lo}/u.test(phrase)) return true;
  return isBudget && (setsLimits ? isMeantAsBudget(label, prose, phrase) : countsTurns(label, prose));
}

/** After other words, "budget:" limits the goal if it counts turns. "The team budget: $500" could mean either. */
function isMeantAsBudget(label: Label, prose: string, phrase: string): boolean {
  if (countsTurns(label, prose)) return true;
  const { amounts, rest } = statedAmounts(lineAfter(prose, label.end).split(/\. /, 1)[0] ?? '');
  const isName = !/\S \S/.test(phrase);
  if (isName || rest !== '' || Object.keys(amounts).length === 0) return false;
  throw ambiguous(lineAfter(prose, label.start));
}

function countsTurns({ end }: Label, prose: string): boolean {
  return /^[^.]{0,40}[\d ]turns?\b/i.test(lineAfter(prose, end));
}
