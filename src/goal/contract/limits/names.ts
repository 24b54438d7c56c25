import { InputError } from '../../../lib/errors/errors.ts';
import { lineAfter, lineBefore, type Marked, narrow, SPAN, trim } from '../../../lib/text/markdown.ts';
import type { Amounts } from '../../budget/limits.ts';
import { TASK } from '../labels.ts';
import type { Section } from '../sections.ts';
import { LIMIT_NAME, NUMBER, namedAmountAt, UNIT, unreadable } from './amounts.ts';

const DASHES = '(?:--|[–—])';
const FLAG = `(?<dashes>${DASHES})(?:${LIMIT_NAME}|budget|turns|tokens|iterations)`;
const LABEL = `[*_]{0,2}(?:${LIMIT_NAME})[*_]{0,2} ?[:=][*_]{0,2}`;
const HAS_NUMBER = `(?=[^\\s\\d]{0,3}(?:${NUMBER}))`;
const VALUE = `[^\\s。]{1,30}?(?: (?:${UNIT}))?(?=[.,;!)]?(?:\\s|$)|。)`;
/** With no value, as in "add a --max-turns flag", a name sets nothing. */
const NAMED_VALUE = new RegExp(`(?<![\\w./-])(?:${FLAG}(?:=| +${HAS_NUMBER})|${LABEL} *${HAS_NUMBER})${VALUE}`, 'gi');
const OTHER_FLAGS = new RegExp(
  `(?:^| )${DASHES}[a-z][\\w-]*(?:[= ](?:"[^"]*"|'[^']*'|[^\\s-]\\S*(?: (?:${UNIT})\\b)?))?`,
  'gi',
);
const ENDS_SENTENCE = /^ *(?:$|[.;!)。]|\p{L}+(?: \p{L}+)?:)/u;
/** In "it crashes with --max-cost 500" the flag is the program's, and must not raise the goal's limit. */
const TAKES_OBJECT = /\b(?:an?|the|to|of|for|on|by|as|like|with|without|using|passing|add|support|accept)$/i;
const OPENS_CLAUSE = new RegExp(`(?:^\\s*(?:[-*+•#]+|\\d{1,3}[.)])?|[.!?;,。(${SPAN}]) *$`);

/**
 * Limits in the spelling of other tools, such as `--max-iterations=2` or `Token budget: 50k`. They are taken out of the
 * body, so that the path or the command before one is still read.
 */
export function namedLimits(section: Section): { amounts: Partial<Amounts>; body: Marked } {
  const amounts: Partial<Amounts> = {};
  const { text, prose } = section.body;
  const body: Marked = { text: '', prose: '' };
  let done = 0;
  for (const match of narrow(prose).matchAll(NAMED_VALUE)) {
    if (!(match.groups?.dashes ? isGoalsFlag(section, match) : isLabelledLine(section, match))) continue;
    const stated = match[0].replace(/^[-–—*_]+|["'*_]+$/g, '');
    const amount = namedAmountAt(stated);
    if (amount?.[2] !== stated) throw unreadable(match[0]);
    const [name, value] = amount;
    amounts[name] = Math.min(value, amounts[name] ?? Infinity);
    body.text += text.slice(done, match.index);
    body.prose += prose.slice(done, match.index);
    done = match.index + match[0].length;
  }
  return { amounts, body: trim({ text: body.text + text.slice(done), prose: body.prose + prose.slice(done) }) };
}

/** A flag is the goal's where it opens the text or ends a sentence. Inside a sentence it is what is spoken of. */
function isGoalsFlag({ name, opening, isAboutProduct }: Section, match: RegExpExecArray): boolean {
  const line = lineBefore(match.input, match.index);
  const before = line.replace(OTHER_FLAGS, '').trim();
  const after = lineAfter(match.input, match.index + match[0].length).replace(OTHER_FLAGS, '');
  if (TASK.test(line) || TAKES_OBJECT.test(before) || (isAboutProduct && before !== '')) return false;
  const opensText = opening === '' && before === '' && line.length === match.index;
  if (!opensText && !ENDS_SENTENCE.test(after)) return false;
  if (['check', 'validation', 'metric'].includes(name) && before !== '' && !before.includes(SPAN))
    throw new InputError(
      `\`${match[0]}\` could be a limit on this goal, or part of the command before it. Put the command in backticks, with the flag if it belongs there.`,
    );
  return true;
}

/** Like a section's label, a limit's name opens a clause or is set apart by its capital. Its value ends the clause. */
function isLabelledLine({ isAboutProduct }: Section, match: RegExpExecArray): boolean {
  const before = lineBefore(match.input, match.index);
  const after = lineAfter(match.input, match.index + match[0].length).replace(OTHER_FLAGS, '');
  const hasNewCapital = /^[*_]*\p{Lu}/u.test(match[0]) && /(?:^| )[^\p{Lu} ]\S* $/u.test(before);
  const standsAlone =
    (OPENS_CLAUSE.test(before) || hasNewCapital) && (/^ *[,(]/.test(after) || ENDS_SENTENCE.test(after));
  return standsAlone && !isAboutProduct && !TASK.test(before);
}
