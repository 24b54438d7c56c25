import { InputError } from '../../../lib/errors/errors.ts';
import { type Marked, narrow } from '../../../lib/text/markdown.ts';
import type { Amounts } from '../../budget/limits.ts';
import {
  amountAt,
  fillerOf,
  leadingAmounts,
  mentionsAmount,
  namedAmountAt,
  type ParsedAmounts,
  unreadable,
} from './amounts.ts';

/**
 * The words of a sentence that states only limits. A `Budget:` can raise a limit, so an amount after any other word is
 * refused: in "2 turns, and charge $500" it is no budget.
 */
const FILLER = fillerOf(
  "[:~<>=≤_\"'`]|you(?:rself)?|also|we|i|it|this|the|an?|goal|run|work(?:ing|ed)?|may|can|should|must|please|is|are|be|been|ha(?:ve|s)|of|to|in|at|as|for|if|when|once|after|than|more|less|no|not|do|don['’]t|never|go|over|under|below|up|about|around|roughly|only|total|overall|hard|cap(?:ped)?|limit(?:ed|s)?|budget|keep|stay|give|stop|blocked|us(?:e[ds]?|age)|t(?:akes?|aken|ook)|spen(?:d|t|ding)|costs?|time|exceed(?:s|ed)?|reach(?:es|ed)?|hits?|pass(?:es|ed)?|elapsed?|gone|by|then|plus|wall[ -]clock|不?超[過过]|已[經经]?|[達达]到|[花用][費费]?了?|以[內内]|上限|abort|halt|quit|trying|之?[後后]就?停止",
);
/** What makes an amount something other than a total for the goal. */
const QUALIFIER = /^(?:per|each|every|apiece|day|week|month)\b|^每/i;

/** A `Budget:` section. A limit that is not understood is an error, since ignoring it would spend money. */
export function budgetInSection(body: Marked): ParsedAmounts {
  const budget: Partial<Amounts> = {};
  const remarks: string[] = [];
  const lines = body.text.split('\n');
  for (const [index, line] of lines.entries()) {
    const entry = line.replace(/^\s*(?:\d{1,3}[.)] |• |[-*+] \[[ x]\])/i, '');
    const { amounts, rest, unread } = leadingAmounts(entry, FILLER, (text) => amountAt(text) ?? namedAmountAt(text));
    const names = Object.keys(amounts);
    const opensWithNumber = /^[$€£]?\d/.test(unread);
    // A later line may be a remark with a number in it, such as "see issue 12".
    const isLimit =
      index === 0 || names.length > 0 || opensWithNumber || /^\s*[-*+|•] |[:=] *[$€£]?\d/.test(narrow(line));
    if (mentionsAmount(unread) || (isLimit && /\d/.test(unread))) throw unreadable(opensWithNumber ? unread : entry);
    if (names.length > 0 && QUALIFIER.test(unread)) throw unreadable(entry);
    const twice = names.find((name) => name in budget);
    if (twice) throw new InputError(`\`${entry.trim().slice(0, 60)}\` is a second limit on ${twice}.`);
    Object.assign(budget, amounts);
    if (names.length === 0) remarks.push(line);
    else if (unread !== '') remarks.push(rest.replace(/^`/, ''));
  }
  if (Object.keys(budget).length === 0) throw unreadable(lines[0] ?? '');
  return { amounts: budget, rest: remarks.join('\n') };
}
