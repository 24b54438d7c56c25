import { InputError } from '../../../lib/errors/errors.ts';
import { type Marked, narrow, split } from '../../../lib/text/markdown.ts';
import type { Amounts } from '../../budget/limits.ts';
import { ownItemsOf } from '../sections.ts';
import { mentionsAmount, statedAmounts, unreadable } from './amounts.ts';

/** What makes an amount something other than a total for the goal. */
const QUALIFIER = /^(?:per|each|every|apiece|day|week|month)\b|^每/i;

/** A `Budget:` section. A limit that is not understood is an error, since ignoring it would spend money. */
export function budgetInSection(body: Marked): { amounts: Partial<Amounts>; remarks: string[] } {
  const budget: Partial<Amounts> = {};
  const remarks: string[] = [];
  const lines = body.text.split('\n');
  for (const [index, typed] of lines.entries()) {
    const line = narrow(typed).replaceAll('`', ' ');
    const entry = line.replace(/^\s*(?:\d{1,3}[.)] |• |[-*+] \[[ x]\])/i, '');
    const { amounts, rest, end } = statedAmounts(entry);
    const names = Object.keys(amounts);
    // A later line may be a remark with a number in it, such as "see issue 12".
    const isLimit =
      index === 0 || names.length > 0 || /^\s*[-*+|•] |[:=] *[$€£]?\d/.test(line) || /^[$€£]?\d/.test(rest);
    if (mentionsAmount(rest) || (isLimit && /\d/.test(rest))) throw unreadable(/^[$€£]?\d/.test(rest) ? rest : entry);
    if (names.length > 0 && QUALIFIER.test(rest)) throw unreadable(entry);
    const twice = names.find((name) => name in budget);
    if (twice) throw new InputError(`\`${entry.trim().slice(0, 60)}\` is a second limit on ${twice}.`);
    Object.assign(budget, amounts);
    if (names.length === 0) remarks.push(typed);
    else if (rest !== '') remarks.push(typed.slice(line.length - entry.length + end));
  }
  if (Object.keys(budget).length === 0) throw unreadable(lines[0] ?? '');
  return { amounts: budget, remarks };
}

/** A `Stop if:` section: its conditions, and the limits among them, which code enforces. */
export function stopConditions(body: Marked): { conditions: string[]; amounts: Partial<Amounts> } {
  const amounts: Partial<Amounts> = {};
  const conditions = ownItemsOf(body).flatMap((item) => {
    const limits = split(item, /[,，] |，| or |或|\. /gi).map(({ prose }) => limitInCondition(prose));
    for (const limit of limits) Object.assign(amounts, limit);
    return limits.every(Boolean) ? [] : [item.text];
  });
  return { conditions, amounts };
}

/** "20 turns have passed" is a limit. "One test takes 5 minutes" and "3 turns pass without progress" are not. */
export function limitInCondition(condition: string): Partial<Amounts> | undefined {
  if (/\b(?:without|in a row|consecutive|same|no progress|per|each)\b|[連连][續续]/i.test(condition)) return undefined;
  const { amounts, rest } = statedAmounts(condition);
  if (Object.keys(amounts).length > 0 && rest === '') return amounts;
  const isAboutSpending = /\b(?:turns?|spen[dt]|elapsed|ha(?:ve|s) passed|budget)\b/i.test(condition);
  if (isAboutSpending && mentionsAmount(condition)) throw unreadable(condition);
  return undefined;
}
