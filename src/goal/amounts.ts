import type { Meters } from './budget.ts';
import { InputError } from './errors.ts';
import { words } from './words.ts';

const { units, multipliers } = words;
const NUMBER = '\\d+(?:[.,_]\\d+| \\d{3}(?!\\d))*';
const UNIT = [
  `(?<multiplier>${Object.keys(multipliers).join('|')})?\\s*(?<tokens>${units.tokens})`,
  `(?<turns>${units.turns})`,
  `(?<minutes>${units.minutes})`,
  `(?<hours>${units.hours})`,
  `(?<cost>${units.dollars})`,
].join('|');
const AMOUNT = new RegExp(
  `^(?:(?:us)?\\$\\s*(?<dollars>${NUMBER})(?:\\s*usd)?|(?<number>${NUMBER})\\s*(?:more\\s+)?(?:${UNIT}))(?![a-z])`,
  'i',
);
const FILLER = new RegExp(
  `^(?:[\\s,;.、。+*|/-]|(?:${words.and}|${words.atMost}|${words.stopBefore}|up to|with)(?![a-z])|${words.stopAfter})+`,
  'i',
);
const FORMS = 'Write amounts like `10 turns`, `500k tokens`, `45m` or `$3`.';

/** Full-width digits and signs become plain ones; the length stays the same. */
function narrow(text: string): string {
  return text.replace(/[！-～]/g, (character) => character.normalize('NFKC'));
}

/** Reads the amounts at the start of `text`, and returns what follows them. */
export function leadingAmounts(text: string): { amounts: Partial<Meters>; rest: string } {
  const amounts: Partial<Meters> = {};
  let rest = text;
  for (;;) {
    const candidate = narrow(rest).replace(FILLER, '');
    const match = AMOUNT.exec(candidate);
    if (!match?.groups) return { amounts, rest: rest.trim() };
    const [name, value] = readAmount(match[0], match.groups);
    if (name in amounts && name !== 'minutes') throw new InputError(`\`${match[0]}\` is a second limit on ${name}.`);
    amounts[name] = (amounts[name] ?? 0) + value;
    rest = rest.slice(rest.length - candidate.length + match[0].length);
  }
}

function readAmount(source: string, groups: Record<string, string | undefined>): [keyof Meters, number] {
  const digits = groups.dollars ?? groups.number ?? '';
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

/** A `Budget:` section. A limit that is not understood is an error, since ignoring it would spend money. */
export function parseBudget(text: string): Partial<Meters> {
  const { amounts, rest } = leadingAmounts(text);
  const unread = narrow(rest).replace(FILLER, '').split('\n')[0] ?? '';
  if (unread !== '' && (/\d/.test(unread) || Object.keys(amounts).length === 0)) throw unreadable(unread);
  return amounts;
}

/** The words after `resume`: an optional grant, then an optional hint. */
export function parseGrant(text: string): { grant: Partial<Meters>; hint: string } {
  const { amounts, rest } = leadingAmounts(text);
  const hint = rest.replace(/^[\s,;.:，。；、]+/, '');
  if (/^[$€£]?\s*\d/.test(narrow(hint)) && !/^\d+[.)] /.test(hint)) throw unreadable(hint);
  return { grant: amounts, hint };
}

const CLAUSE_START = '(?<=^|[.,;:!?(。、*-]\\s{0,3}|\\b(?:and|or|then|but|please) )';

/** Limits stated in a sentence. "The upload should stop after 5 minutes" is a requirement, so it must open a clause. */
export function proseBudget(prose: string): Partial<Meters> {
  const text = narrow(prose);
  const after = (pattern: string): Partial<Meters>[] =>
    [...text.matchAll(new RegExp(pattern, 'gim'))].map(
      (match) => leadingAmounts(text.slice(match.index + match[0].length).slice(0, 80)).amounts,
    );
  const anyUnit = after(
    `${CLAUSE_START}(?:${words.stopBefore})|(?<!\\d[.,]?)(?=\\d[^\\n,;。]{0,20}${words.stopAfter})`,
  );
  const turns = after(`${CLAUSE_START}(?:${words.atMost})|${words.stopBefore}`).flatMap((amounts) =>
    amounts.turns ? [{ turns: amounts.turns }] : [],
  );
  return Object.assign({}, ...turns, ...anyUnit);
}

function unreadable(text: string): InputError {
  return new InputError(`The limit \`${text.slice(0, 60)}\` is not understood. ${FORMS}`);
}
