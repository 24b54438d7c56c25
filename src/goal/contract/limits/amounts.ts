import { InputError } from '../../../lib/errors/errors.ts';
import { narrow } from '../../../lib/text/markdown.ts';
import type { Amounts } from '../../budget/limits.ts';
import { words } from '../words.ts';

const { units, multipliers, resources, numbers } = words;
const DIGITS = '\\d{1,15}(?:[.,_]\\d{1,15}| \\d{3}(?!\\d)){0,6}';
const NUMBER = `${DIGITS}|(?:${Object.keys(numbers).join('|')})(?= )`;
const MULTIPLIER = Object.keys(multipliers).join('|');
const UNIT = [
  `(?:(?<multiplier>${MULTIPLIER}) ?)?(?<tokens>${units.tokens})`,
  `(?<turns>${units.turns})`,
  `(?<minutes>${units.minutes})`,
  `(?<hours>${units.hours})`,
  `(?<cost>${units.dollars})`,
].join('|');
const AMOUNT = `(?:(?:us)?\\$\\s*(?<dollars>${DIGITS})(?:\\s*usd)?|(?<number>${NUMBER})\\s{0,9}(?:more\\s+)?(?:${UNIT}))(?![a-z]|(?<=\\d)[.,]?\\d)`;
const LEADING_AMOUNT = new RegExp(`^${AMOUNT}`, 'i');
const ANY_AMOUNT = new RegExp(
  `(?<![a-z\\d])(?:${AMOUNT}|(?:${words.otherNumbers}) ?(?:${units.turns}|${units.tokens}|minutes|hours?|dollars|分[鐘钟]|[個个]?小[時时])(?![a-z]))`,
  'i',
);

/** What a limit's name measures, such as the "iterations" of `--max-iterations`. */
const RESOURCE = Object.values(resources).join('|');
/** A name that can only be a limit's: `max-iterations`, `Token budget`, `turnLimit`. */
export const LIMIT_NAME = `(?:max(?:imum)?[-_ ]?|最[大多] ?)(?:number of |total[-_ ])?(?:${RESOURCE})|(?:${RESOURCE}|total)[-_ ]?(?:budget|limit|cap|上限|[預预]算)`;
const NAMED = new RegExp(
  `^(?<name>${LIMIT_NAME}|${RESOURCE})[*_]{0,3}(?: {0,3}[:=|][*_]{0,3} {0,9}| {1,9}(?:(?:of|is|exceeds?|reach(?:es)?) )?)(?:(?:${words.atMost}|up to) )?["']?(?=(?:us)?\\$|\\d)`,
  'i',
);
const BARE_NUMBER = new RegExp(
  `^${DIGITS}(?: ?(?:${MULTIPLIER}))?(?![a-z\\d%]|[.,]\\d| (?:s|secs?|seconds?|days?)\\b)`,
  'i',
);

const JOINING = `${words.stopBefore}|${words.atMost}|${words.and}|up to|with`;
const fillerOf = (known: string): RegExp =>
  new RegExp(`^(?:[\\s,;.、。+*|/-]+|(?:${known})(?:(?<![a-z])|(?![a-z]))|${words.stopAfter})`, 'i');
const FILLER = fillerOf(JOINING);
const SENTENCE_FILLER = fillerOf(`${JOINING}|${words.aroundLimit}|[():~<>=≤_"']`);
/** What may stand among the amounts after `resume`. */
export const GRANT_FILLER = fillerOf(`${JOINING}|for|only|just|another|please`);
const FORMS = 'Write amounts like `10 turns`, `500k tokens`, `45m` or `$3`.';

export interface ParsedAmounts {
  amounts: Partial<Amounts>;
  /** What the text says besides. */
  rest: string;
}

/** Limits, and the words that state them. */
export interface Statement {
  amounts: Partial<Amounts>;
  source: string;
}

type Amount = [name: keyof Amounts, value: number, source: string];

/** Reads the amounts at the start of `text`, and returns what follows them. */
export function leadingAmounts(text: string, filler = FILLER): ParsedAmounts {
  const { amounts, end } = scan(text, filler, amountAt);
  return { amounts, rest: text.slice(end).trim() };
}

/**
 * As `leadingAmounts`, for text that is known to state a limit: it may be a sentence, or name the resource first.
 * `end` is where the last amount ends.
 */
export function statedAmounts(text: string): ParsedAmounts & { end: number } {
  const { amounts, end, stop } = scan(text, SENTENCE_FILLER, (rest) => amountAt(rest) ?? namedAmountAt(rest));
  return { amounts, end, rest: text.slice(stop).trim() };
}

/** Whether an amount with one of the budget's units occurs anywhere, be it readable or not. */
export function mentionsAmount(text: string): boolean {
  return ANY_AMOUNT.test(narrow(text));
}

/** `end` is where the last amount ends, and `stop` where the filler after it does. */
function scan(
  text: string,
  filler: RegExp,
  read: (text: string) => Amount | undefined,
): { amounts: Partial<Amounts>; end: number; stop: number } {
  const amounts: Partial<Amounts> = {};
  const plain = narrow(text);
  let end = 0;
  let stop = 0;
  for (;;) {
    const ahead = plain.slice(stop, stop + 200);
    const amount = read(ahead);
    const length = (amount?.[2] ?? filler.exec(ahead)?.[0])?.length;
    if (!length) return { amounts, end, stop };
    stop += length;
    if (!amount) continue;
    const [name, value, source] = amount;
    // Only "1h 30m" is a sum.
    const isSum = name === 'minutes' && value < 60 && (amounts.minutes ?? 0) % 60 === 0;
    if (name in amounts && !isSum) throw new InputError(`\`${source}\` is a second limit on ${name}.`);
    amounts[name] = (amounts[name] ?? 0) + value;
    end = stop;
  }
}

function amountAt(text: string): Amount | undefined {
  const match = LEADING_AMOUNT.exec(text);
  return match?.groups && [...readAmount(match[0], match.groups), match[0]];
}

/** `turns: 5`, `max-iterations=2` or `Time limit: 45m`. */
export function namedAmountAt(text: string): Amount | undefined {
  const named = NAMED.exec(text);
  if (!named) return undefined;
  const value = text.slice(named[0].length);
  const resource = (['turns', 'tokens', 'minutes', 'cost'] as const).find((name) =>
    new RegExp(resources[name], 'i').test(named.groups?.name ?? ''),
  );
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
  const digits = String(numbers[written as keyof typeof numbers] ?? written);
  const plain = /^\d{1,3}(?:[,_ ]\d{3})+(?:\.\d+)?$/.test(digits) ? digits.replace(/[,_ ]/g, '') : digits;
  const scale: number = groups.hours
    ? 60
    : (multipliers[groups.multiplier?.toLowerCase() as keyof typeof multipliers] ?? 1);
  const name = groups.tokens ? 'tokens' : groups.turns ? 'turns' : groups.minutes || groups.hours ? 'minutes' : 'cost';
  const counted = name === 'tokens' || name === 'turns';
  const value = Number(plain) * scale;
  if (!Number.isFinite(value) || (counted && !groups.multiplier && plain.includes('.'))) {
    throw new InputError(`\`${source}\` could be read in more than one way. ${FORMS}`);
  }
  if (value === 0) throw new InputError(`\`${source}\` leaves nothing to work with: a limit must be above zero.`);
  return [name, counted ? Math.round(value) : value];
}

/** For words that may limit the goal or describe what is built. A guess either way would cost money or the feature. */
export function ambiguous(text: string): InputError {
  return new InputError(
    `\`${text.trim().slice(0, 60)}\` could be a limit on this goal, or part of what it asks for. For a limit, write a line such as \`Budget: 5 turns\`. Otherwise put those words in backticks, with the whole command if they belong to one.`,
  );
}

export function unreadable(text: string): InputError {
  return new InputError(`The limit \`${text.trim().slice(0, 60)}\` is not understood. ${FORMS}`);
}
