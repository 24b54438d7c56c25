import { lineAfter, lineBefore } from '../../lib/text/markdown.ts';
import { LIMIT_NAME } from './limits/amounts.ts';
import { CHANGE } from './words.ts';

/** Each section's labels, as a regular expression source. */
const SECTIONS = {
  outcome: 'outcome|objective|目[標标]|[結结]果',
  doneWhen: 'done[ -]when|acceptance criteria|definition of done|完成[條条]件|[驗验]收[標标][準准]',
  check:
    '(?:validation|verification|verify|test|testing|check) commands?|checks?|[檢检]查|(?:[驗验][證证]|[測测][試试])[命指]令',
  validation: 'validation|verification|verify|[驗验][證证]',
  metric: 'metrics?|指[標标]',
  mustNot: 'must[ -]not|禁止|不得',
  protect: `protect|protected (?:paths|files)|(?:must[ -]not[ -]|do not |don['’]t |never |不[要得]|禁止)(?:${CHANGE})(?:(?:,| or) (?:${CHANGE})){0,3}(?: (?:these|the following)(?: files| paths| folders)?)?`,
  mayChange: 'may[ -]change|可以?修改|允[許许]修改',
  budget: 'budget|[預预]算',
  stopIf:
    '(?:stop(?: as blocked| and (?:ask|report))?|give up|abort|pause|halt)[ -]if(?: blocked)?|stop (?:as blocked when|and (?:ask|report) when|when blocked)|blocked (?:if|when)|(?:blocked )?stop(?:ping)? (?:conditions?|rules?)|停止[條条]件',
  onBlock: 'on[ -]block|受阻[時时]|阻塞[時时]',
  context: 'context|背景|上下文',
};

export type SectionName = keyof typeof SECTIONS;

/** Where a section opens. One with no name, such as an unknown heading, only ends the section before it. */
export interface Label {
  name?: SectionName | undefined;
  text: string;
  start: number;
  end: number;
  isHeading: boolean;
}

export const TASK = /^\s*(?:[-*+•]|\d{1,3}[.)]) +\[[ x]\]/i;

const NAMES = Object.entries(SECTIONS).map(([name, source]): [SectionName, RegExp] => [
  name as SectionName,
  new RegExp(`^(?:${source})$`, 'i'),
]);
const KNOWN = Object.values(SECTIONS).join('|');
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
/** After one of these a label is part of a longer name, as in "health check". */
const MODIFIED =
  /(?:^|[^a-z])(?:an?|the|our|its|their|each|every|no|health|version|sanity|null|empty|type|status|spell|bounds?|permission|security|input|form|schema|error|retry|performance|frame|memory|latency|size|bundle|success|key|custom|daily|monthly|an? \S+) $/i;
/** No name starts with one of these, so a label after it stands alone. */
const UNMODIFIED = /(?:^| )(?:it|this|you|is|are|and|or|but|then|also|please|pass(?:es)?|green) $/i;
const IS_LIMIT_NAME = new RegExp(`(?<![a-z])(?:${LIMIT_NAME})$`, 'i');

/** The labels of a text whose code is blanked out and whose signs are narrow. */
export function labelsIn(prose: string): Label[] {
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
    const isEntry = !name && bold !== undefined && previous?.name === 'budget' && /\d/.test(lineAfter(prose, start));
    if (inline === undefined ? !isEntry : standsAlone(label, prose, previous)) labels.push(label);
  }
  return labels;
}

function sectionNamed(label: string): SectionName | undefined {
  const bare = /\p{L}(?:.*\p{L})?/u.exec(label.slice(0, 100).replace(/ \([^)]*\)/, ''))?.[0] ?? '';
  return NAMES.find(([, pattern]) => pattern.test(bare))?.[0];
}

/** Whether `Name:` is a label, or the end of a phrase such as "Version check:". */
function standsAlone(label: Label, prose: string, previous: Label | undefined): boolean {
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
  return isBudget && countsTurns(label, prose);
}

/** After other words, "budget:" is the goal's if it counts turns, which "the team budget: $500" does not. */
function countsTurns({ end }: Label, prose: string): boolean {
  return /^[^.]{0,40}[\d ]turns?\b/i.test(lineAfter(prose, end));
}
