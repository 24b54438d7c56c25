import { InputError } from '../../../lib/errors/errors.ts';
import { type Marked, mark, narrow, QUOTE } from '../../../lib/text/markdown.ts';
import { type Amounts, resources } from '../../budget/limits.ts';
import { readSections } from '../sections.ts';
import { fillerOf, leadingAmounts, type ParsedAmounts, unreadable } from './amounts.ts';
import { budgetInSection } from './budget-section.ts';
import { namedLimits } from './names.ts';

/** What may stand among the amounts after `resume`. */
const GRANT_FILLER = fillerOf('for|only|just|another|please');
const HAS_WORDS = /[\p{L}\p{N}]/u;

/** The limits in a writer's labelled lines and flags. Throws `InputError` for one that is unreadable. */
export function statedLimits(text: string): Partial<Amounts> {
  return takeLimits(mark(text)).amounts;
}

/** A `Budget:` section outranks the other spellings, and among those the first counts. */
export function takeLimits(marked: Marked): ParsedAmounts {
  refuseQuotedByMistake(marked);
  let amounts: Partial<Amounts> = {};
  const parts: string[] = [];
  for (const section of readSections(marked)) {
    if (section.name === 'budget') {
      const budget = budgetInSection(section.body);
      amounts = { ...amounts, ...budget.amounts };
      parts.push(withoutLeadingSigns(budget.rest));
    } else {
      const named = namedLimits(section);
      amounts = { ...named.amounts, ...amounts };
      parts.push(`${section.opening} ${withoutLeadingSigns(named.body.text)}`.trim());
    }
  }
  const rest = parts.filter((part) => HAS_WORDS.test(part)).join('\n');
  return { amounts, rest: Object.keys(amounts).length > 0 ? rest : marked.text };
}

/** The words after `resume`. The grant is the amounts that open them, and the hint's labelled lines and flags. */
export function parseGrant(text: string): { grant: Partial<Amounts>; hint: string } {
  const { amounts: grant, rest } = leadingAmounts(text, GRANT_FILLER);
  const words = withoutLeadingSigns(rest);
  if (/^(?:[$€£]\s*\.?)?\d/.test(narrow(words)) && !/^\d+[.)] /.test(words)) throw unreadable(words);
  const { amounts, rest: hint } = takeLimits(mark(words));
  for (const name of resources) {
    const amount = amounts[name];
    if (amount !== undefined) grant[name] = Math.min(amount, grant[name] ?? Infinity);
  }
  return { grant, hint: HAS_WORDS.test(hint) || Object.keys(grant).length === 0 ? hint : '' };
}

/** Markdown adds the line below a quotation to it, even with no `>`, so its author may be either person. */
function refuseQuotedByMistake({ text, prose }: Marked): void {
  for (const { index, 0: line } of text.matchAll(/^ *[^>\s].*/gm)) {
    if (prose[index] === QUOTE && Object.keys(statedLimits(line)).length > 0)
      throw new InputError(
        `\`${line.trim().slice(0, 60)}\` is shown as part of the quotation above it. If it is your limit, leave a blank line before it. Otherwise start it with \`>\`.`,
      );
  }
}

function withoutLeadingSigns(text: string): string {
  return text.replace(/^(?:[\s,;:)，。；、]|\.(?!\w))+/, '');
}
