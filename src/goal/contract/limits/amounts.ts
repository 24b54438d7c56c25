import { InputError } from '../../../lib/errors/errors.ts';
import { narrow } from '../../../lib/text/markdown.ts';
import { type Amounts, resources } from '../../budget/limits.ts';
import { AND } from '../words.ts';

const NUMBERS = {
  one: 1,
  two: 2,
  three: 3,
  four: 4,
  five: 5,
  six: 6,
  seven: 7,
  eight: 8,
  nine: 9,
  ten: 10,
  twenty: 20,
};
/** Numbers that are noticed and not read, so that an amount with one is refused. */
const OTHER_NUMBER =
  'eleven|twelve|[a-z]{3,5}teen|[a-z]{3,5}ty|hundred|dozen|half|few|couple|an(?= hour)|[一二兩两三四五六七八九十百半]';
const MULTIPLIERS = { k: 1e3, thousand: 1e3, 千: 1e3, 萬: 1e4, 万: 1e4, m: 1e6, million: 1e6 };
const MULTIPLIER = Object.keys(MULTIPLIERS).join('|');
const DIGITS = '\\d{1,15}(?:[.,_]\\d{1,15}| \\d{3}(?!\\d)){0,6}';
export const NUMBER = `${DIGITS}|(?:${Object.keys(NUMBERS).join('|')})\\b`;
export const UNIT = [
  `(?:(?<multiplier>${MULTIPLIER}) ?)?(?<tokens>(?:[個个] ?)?(?:tokens?|[詞词]元|令牌))`,
  '(?<turns>turns?|rounds?|iterations?|[輪轮]|回合)',
  '(?<minutes>minutes?|mins?|m|分[鐘钟])',
  '(?<hours>hours?|hrs?|h|[個个]?小[時时])',
  '(?<cost>usd|dollars?|\\$|美元|美金)',
].join('|');
const AMOUNT = new RegExp(
  `^(?:(?:us)?\\$\\s*(?<dollars>${DIGITS})(?:\\s*usd)?|(?<number>${NUMBER})\\s{0,9}(?:more\\s+)?(?:${UNIT}))(?![a-z]|(?<=\\d)[.,]?\\d)`,
  'i',
);
const ANY_AMOUNT = new RegExp(
  `\\$\\s*\\d|(?<![a-z\\d])(?:${NUMBER}|(?:${OTHER_NUMBER})(?![a-z])) ?(?:${UNIT})(?![a-z])`,
  'i',
);

/** What a limit's name measures, such as the "iterations" of `--max-iterations`. */
const RESOURCES: Record<keyof Amounts, string> = {
  turns: 'turns?|rounds?|iterations?|loops?|(?:迭代次|[輪轮]|回合)[數数]',
  tokens: 'tokens?',
  minutes: 'minutes|mins',
  cost: '(?:budget|cost)[-_ ]usd|usd|dollars?|cost|spend|[費费]用',
};
/** The last few leave the unit to the number. */
export const RESOURCE = `${Object.values(RESOURCES).join('|')}|budget|time|duration|runtime|[時时][間间]`;
/** A name that can only be a limit's: `max-iterations`, `Token budget`, `turnLimit`. */
export const LIMIT_NAME = `(?:max(?:imum)?[-_ ]?|最[大多] ?)(?:number of |total[-_ ])?(?:${RESOURCE})|(?:${RESOURCE}|total)[-_ ]?(?:budget|limit|cap|上限|[預预]算)`;
/** What may lead to an amount without changing what it means. */
export const JOINER = `${AND}|with|at most|no more than|up to|max(?:imum)?(?: of)?|within|最多`;
const NAMED = new RegExp(
  `^(?<name>${LIMIT_NAME}|${RESOURCE})[*_]{0,3}(?: {0,3}[:=|][*_]{0,3} {0,9}| {1,9})(?:(?:${JOINER}|of|is) )?["'\`]?(?=(?:us)?\\$|\\d)`,
  'i',
);
const BARE_NUMBER = new RegExp(
  `^${DIGITS}(?: ?(?:${MULTIPLIER}))?(?![a-z\\d%]|[.,]\\d| (?:s|secs?|seconds?|days?)\\b)`,
  'i',
);
const FORMS = 'Write amounts like `10 turns`, `500k tokens`, `45m` or `$3`.';

export interface ParsedAmounts {
  amounts: Partial<Amounts>;
  /** What the text says besides. */
  rest: string;
}

type Amount = [name: keyof Amounts, value: number, source: string];

/** Matches the signs, or the one of `words`, that may stand among amounts. */
export function fillerOf(words: string): RegExp {
  return new RegExp(`^(?:[\\s,;.、。+*|/()-]+|(?:${JOINER}|${words})(?:(?<![a-z])|(?![a-z])))`, 'i');
}

/** Reads the amounts at the start of `text`. `rest` follows the last of them, and `unread` the filler after that. */
export function leadingAmounts(text: string, filler: RegExp, read = amountAt): ParsedAmounts & { unread: string } {
  const amounts: Partial<Amounts> = {};
  const plain = narrow(text);
  let end = 0;
  let position = 0;
  for (;;) {
    const ahead = plain.slice(position, position + 200);
    const amount = read(ahead);
    const length = (amount?.[2] ?? filler.exec(ahead)?.[0])?.length;
    if (!length) return { amounts, rest: text.slice(end).trim(), unread: plain.slice(position) };
    position += length;
    if (!amount) continue;
    const [name, value, source] = amount;
    // Only "1h 30m" is a sum.
    const isSum = name === 'minutes' && value < 60 && (amounts.minutes ?? 0) % 60 === 0;
    if (name in amounts && !isSum) throw new InputError(`\`${source}\` is a second limit on ${name}.`);
    amounts[name] = (amounts[name] ?? 0) + value;
    end = position;
  }
}

/** Whether an amount with one of the budget's units occurs anywhere, be it readable or not. */
export function mentionsAmount(text: string): boolean {
  return ANY_AMOUNT.test(text);
}

export function amountAt(text: string): Amount | undefined {
  const match = AMOUNT.exec(text);
  return match?.groups && [...readAmount(match[0], match.groups), match[0]];
}

/** `turns: 5`, `max-iterations=2` or `Time limit: 45m`. */
export function namedAmountAt(text: string): Amount | undefined {
  const named = NAMED.exec(text);
  if (!named) return undefined;
  const value = text.slice(named[0].length);
  const resource = resources.find((name) => new RegExp(RESOURCES[name], 'i').test(named.groups?.name ?? ''));
  const withUnit = amountAt(value);
  if (withUnit && (withUnit[0] === resource || !resource)) return [withUnit[0], withUnit[1], named[0] + withUnit[2]];
  // In "tokens: 2m" the letter is a multiplier.
  const [number] = BARE_NUMBER.exec(value) ?? [];
  const bare = number && resource ? amountAt(`${number} ${resource === 'cost' ? 'usd' : resource}`) : undefined;
  const hasOtherUnit = withUnit && withUnit[2] !== number;
  return bare && bare[0] === resource && !hasOtherUnit ? [bare[0], bare[1], named[0] + number] : undefined;
}

function readAmount(source: string, groups: Record<string, string | undefined>): [keyof Amounts, number] {
  const written = (groups.dollars ?? groups.number ?? '').toLowerCase();
  const digits = String(NUMBERS[written as keyof typeof NUMBERS] ?? written);
  const plain = /^\d{1,3}(?:[,_ ]\d{3})+(?:\.\d+)?$/.test(digits) ? digits.replace(/[,_ ]/g, '') : digits;
  const scale: number = groups.hours
    ? 60
    : (MULTIPLIERS[groups.multiplier?.toLowerCase() as keyof typeof MULTIPLIERS] ?? 1);
  const name = groups.tokens ? 'tokens' : groups.turns ? 'turns' : groups.minutes || groups.hours ? 'minutes' : 'cost';
  const counted = name === 'tokens' || name === 'turns';
  const value = Number(plain) * scale;
  if (!Number.isFinite(value) || (counted && !groups.multiplier && plain.includes('.'))) {
    throw new InputError(`\`${source}\` could be read in more than one way. ${FORMS}`);
  }
  if (value === 0) throw new InputError(`\`${source}\` leaves nothing to work with: a limit must be above zero.`);
  return [name, counted ? Math.round(value) : value];
}

export function unreadable(text: string): InputError {
  return new InputError(`The limit \`${text.trim().slice(0, 60)}\` is not understood. ${FORMS}`);
}
