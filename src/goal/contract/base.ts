import { InputError } from '../../lib/errors/errors.ts';
import { REF_PART } from '../../lib/text/branch-name.ts';
import { type Marked, narrow, SPAN } from '../../lib/text/markdown.ts';

const LABEL = '[*_]{0,2}(?<label>base)(?: branch)?[*_]{0,2}';
const VALUE = `(?<value>${SPAN}+|[^\\s\\p{Cc}]+?)`;
const BASE = new RegExp(
  `(?:(?<opening>^ *(?:[-*+•] +|#{1,6} +)?)|(?<=[^\\s] ))${LABEL}(?: ?:[*_]{0,2} *|(?<=^#+ base branch) *\\n+)${VALUE}[.,;]?(?= *$|(?<=[.,;]) | +[\\p{L} ]{3,12}: )`,
  'dgimu',
);

/** The branch that a `Base:` line names, and the text without that line. Only `trusted` text names one. */
export function takeBase(marked: Marked, trusted = true): { base?: string; rest: Marked } {
  const prose = narrow(marked.prose);
  const names = new Set<string>();
  let rest = marked;
  for (const match of [...prose.matchAll(BASE)].toReversed()) {
    const { index, 0: whole, groups: { opening, label = '' } = {} } = match;
    const name = narrow(marked.text.slice(...(match.indices?.groups?.value ?? [])))
      .replace(/^[`"']+|[`"']+$/g, '')
      .replace(/^(?:refs\/heads|origin)\//, '');
    // After other words it is a label only where a sentence ends, or where its capital sets it apart.
    const before = prose.slice(Math.max(0, index - 40), index);
    const isLabel =
      opening !== undefined ||
      /[.,;!?\p{Cc}] $/u.test(before) ||
      (label[0] === 'B' && /(?:^|\s)\P{Lu}\S* $/u.test(before));
    if (!isLabel || !REF_PART.test(name) || /^_No$|^n\/a$/i.test(name)) continue;
    names.add(name);
    const cut = (text: string): string => text.slice(0, index) + text.slice(index + whole.length);
    rest = { text: cut(rest.text), prose: cut(rest.prose) };
  }
  const [base, other] = trusted ? names : [];
  if (other) throw new InputError(`The goal names two bases, \`${other}\` and \`${base}\`. Keep one \`Base:\` line.`);
  return { base, rest };
}
