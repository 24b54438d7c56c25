import { lineAfter, lineBefore, type Marked, narrow, SPAN, trim } from '../../../lib/text/markdown.ts';
import type { Amounts } from '../../budget/limits.ts';
import { TASK } from '../labels.ts';
import type { Section } from '../sections.ts';
import { words } from '../words.ts';
import { ambiguous, LIMIT_NAME, namedAmountAt, unreadable } from './amounts.ts';

const DASHES = '(?:--|[–—])';
const NAME = new RegExp(
  `(?<![\\w./-])(?:(?<dashes>${DASHES})(?:${LIMIT_NAME}|budget|turns|tokens|iterations)(?==| +\\S| *$)|[*_]{0,2}(?:${LIMIT_NAME})(?=[*_]{0,2} ?[:=]| \\$?\\d))`,
  'gim',
);
const VALUE = new RegExp(`\\d|\\b(?:${Object.keys(words.numbers).join('|')})\\b`, 'i');
const OTHER_FLAGS = new RegExp(`(?:^| )${DASHES}[a-z][\\w-]*(?:[= ](?:"[^"]*"|'[^']*'|[^\\s-]\\S*))?`, 'gi');
/** A word before the name that makes it the thing spoken of. */
const TAKES_OBJECT =
  /\b(?:an?|the|its|our|new|to|of|for|on|by|as|like|when|if|that|with|without|using|is|default|(?:add|support|accept|allow|implement|document|remove|rename|handle|parse|honou?r|respect|ignore|reject|set|use|give)(?:s|d|ed|ing)?|passing) $/i;
const TAKES_SUBJECT =
  /^(?:flag|option|argument|parameter|setting|is|was|has|does|should|must|will|can|to|in|as|[a-z]+s)(?:n['’]t)?\b/i;
const COMMAND_LINE = /^(?:\$ |(?:i )?r[au]n |\S+ $|\S*[./]\S+ |(?:npx|node|python3?|cargo|go) )/i;

/**
 * Limits in the spelling of other tools, such as `--max-iterations=2` or `Token budget: 50k`. They are taken out of the
 * body, so that the path or the command before one is still read.
 */
export function namedLimits(section: Section): { amounts: Partial<Amounts>; body: Marked } {
  const amounts: Partial<Amounts> = {};
  const { text, prose } = section.body;
  const plain = narrow(prose);
  const body: Marked = { text: '', prose: '' };
  let done = 0;
  for (const match of plain.matchAll(NAME)) {
    const isFlag = match.groups?.dashes !== undefined;
    const [prefix = ''] = /^[-–—*_]*/.exec(match[0]) ?? [];
    const stated = lineAfter(plain, match.index + prefix.length);
    const [word = ''] = /^[*_]*(?: ?[:=][*_]* *| +)\S*/.exec(stated.slice(match[0].length - prefix.length)) ?? [];
    // A name with no value, as in "add a --max-turns flag", sets nothing.
    const hasValue = VALUE.test(word) || (isFlag && word.startsWith('='));
    if (!hasValue || match.index < done) continue;
    const source = match[0] + word;
    const after = lineAfter(plain, match.index + source.length);
    const meaning = meaningOf(section, {
      isFlag,
      start: match.index,
      before: lineBefore(plain, match.index),
      source,
      after,
    });
    if (meaning === 'prose') continue;
    if (meaning === 'either') throw ambiguous(source);
    const amount = namedAmountAt(stated);
    if (!amount) throw unreadable(prefix + stated);
    amounts[amount[0]] = Math.min(amount[1], amounts[amount[0]] ?? Infinity);
    body.text += text.slice(done, match.index);
    body.prose += prose.slice(done, match.index);
    done = match.index + prefix.length + amount[2].length;
  }
  return { amounts, body: trim({ text: body.text + text.slice(done), prose: body.prose + prose.slice(done) }) };
}

interface Place {
  isFlag: boolean;
  start: number;
  before: string;
  source: string;
  after: string;
}

function meaningOf({ name, isAboutProduct }: Section, place: Place): 'limit' | 'prose' | 'either' {
  const { isFlag, start, before, source } = place;
  const clause =
    before
      .replace(OTHER_FLAGS, '')
      .split(new RegExp(`[.!?;,] |[。(]|${SPAN}`))
      .at(-1) ?? '';
  const lead = clause.replace(/^\s*(?:[-*+•#]+ |\d{1,3}[.)] )?\s*/, '');
  const after = place.after
    .replace(OTHER_FLAGS, '')
    .replace(/^ ?(?:[km] )?(?:turns|tokens|minutes|mins|hours?|usd)\b/i, '')
    .trim();
  const endsClause = /[.,;。]$/.test(source) || /^(?:$|[.,;!)。]|please\b|\w+(?: \w+)?:)/i.test(after);
  if (TASK.test(before) || (isAboutProduct && (lead !== '' || !isFlag))) return 'prose';
  if (!endsClause && TAKES_SUBJECT.test(after)) return 'prose';
  if (lead === '') return endsClause || (isFlag && start === before.length) ? 'limit' : 'either';
  if (/^(?:fix|do) (?:it|this) (?:with|using) $/i.test(lead)) return 'either';
  if (TAKES_OBJECT.test(lead))
    return endsClause && start === before.length && /^fix .* with $/i.test(lead) ? 'either' : 'prose';
  if (!isFlag && !(endsClause && /[:=]/.test(source))) return 'prose';
  const isAfterCommand = name === 'check' || name === 'validation' || name === 'metric';
  if (isAfterCommand && !before.includes(SPAN)) return 'either';
  if (isFlag && start > before.length && COMMAND_LINE.test(lead)) return 'prose';
  if (!isFlag && !/\S \S/.test(lead)) return 'prose';
  return endsClause ? 'limit' : 'either';
}
