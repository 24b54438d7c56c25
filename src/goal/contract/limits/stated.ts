import { InputError } from '../../../lib/errors/errors.ts';
import { type Marked, mark, narrow, QUOTE } from '../../../lib/text/markdown.ts';
import { type Amounts, resources } from '../../budget/limits.ts';
import { readSections, type Section } from '../sections.ts';
import { ambiguous, GRANT_FILLER, leadingAmounts, type ParsedAmounts, statedAmounts, unreadable } from './amounts.ts';
import { limitClauses, limitSentences } from './clauses.ts';
import { namedLimits } from './names.ts';
import { budgetInSection, stopConditions } from './sections.ts';

const HAS_WORDS = /[\p{L}\p{N}]/u;

/** The limits that a writer's text states, in any spelling. Throws `InputError` for one that is unreadable or in doubt. */
export function statedLimits(text: string): Partial<Amounts> {
  return takeLimits(mark(text)).amounts;
}

/** A `Budget:` section outranks the other spellings, and among those the first counts. */
export function takeLimits(marked: Marked): ParsedAmounts {
  refuseQuotedByMistake(marked);
  let amounts: Partial<Amounts> = {};
  const parts: string[] = [];
  const unread: string[] = [];
  for (const section of readSections(marked)) {
    const found = limitsInSection(section);
    const isBudget = section.name === 'budget';
    amounts = isBudget ? { ...amounts, ...found.amounts } : { ...found.amounts, ...amounts };
    const rest = withoutLeadingSigns(found.rest).trim();
    if (HAS_WORDS.test(rest)) parts.push(isBudget ? rest : `${section.opening} ${rest}`.trim());
    if (!isBudget && !section.isAboutProduct) unread.push(rest);
  }
  if (amounts.cost === undefined) for (const text of unread) refuseUnreadCost(text);
  return { amounts, rest: Object.keys(amounts).length > 0 ? parts.join('\n') : marked.text };
}

/** The words after `resume`. The grant is the amounts that open them, and any limit that the hint states. */
export function parseGrant(text: string): { grant: Partial<Amounts>; hint: string } {
  const { amounts: grant, rest } = leadingAmounts(text, GRANT_FILLER);
  const words = withoutLeadingSigns(rest);
  if (/^(?:[$€£]\s*\.?)?\d/.test(narrow(words)) && !/^\d+[.)] /.test(words)) throw unreadable(words);
  const { amounts, rest: hint } = takeLimits(mark(words));
  for (const name of resources) {
    const amount = amounts[name];
    if (amount !== undefined) grant[name] = Math.min(amount, grant[name] ?? Infinity);
  }
  refuseBareAmount(hint);
  return { grant, hint: HAS_WORDS.test(hint) || Object.keys(grant).length === 0 ? hint : '' };
}

/** "But only spend $1" may be a grant, or the answer to the worker's question about a fee. */
function refuseBareAmount(hint: string): void {
  for (const clause of mark(hint).prose.split(/[,;.!?] |\n|\bbut\b/i)) {
    const { amounts, rest } = statedAmounts(clause.replace(/\b(?:just|more|another)\b|[!?]/gi, ''));
    if (rest === '' && (amounts.cost ?? amounts.turns)) throw ambiguous(clause);
  }
}

/** "Add a README, max $1" ends like a limit. To take it for prose would be to spend the default. */
function refuseUnreadCost(text: string): void {
  const clauses = narrow(mark(text).prose).split(/[,;.!?](?:\s+|$)|\n|\b(?:but|with)\b/i);
  const last = clauses.findLast((clause) => HAS_WORDS.test(clause)) ?? '';
  if (last.length > 200 || !/\$|dollar|usd/i.test(last) || !/budget|spend|max|at most/i.test(last)) return;
  const { amounts, rest } = statedAmounts(last);
  if (rest === '' && amounts.cost !== undefined) throw ambiguous(last.trim());
}

function limitsInSection(section: Section): ParsedAmounts {
  if (section.name === 'budget') {
    const { amounts, remarks } = budgetInSection(section.body);
    return { amounts, rest: remarks.join('\n') };
  }
  const named = namedLimits(section);
  const stop = section.name === 'stopIf' ? stopConditions(named.body) : undefined;
  const amounts: Partial<Amounts> = {};
  let rest = stop?.conditions.join('; ') ?? named.body.text;
  for (const statement of [...limitSentences(section), ...limitClauses({ ...section, body: named.body })]) {
    Object.assign(amounts, statement.amounts);
    rest = rest.replace(statement.source, '');
  }
  return { amounts: { ...amounts, ...stop?.amounts, ...named.amounts }, rest };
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
  return text.replace(/^(?:[\s,;:，。；、]|\.(?!\w))+/, '');
}
