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
    const { opening, label = '' } = match.groups ?? {};
    const name = narrow(marked.text.slice(...(match.indices?.groups?.value ?? [])))
      .replace(/^[`"']+|[`"']+$/g, '')
      .replace(/^(?:refs\/heads|origin)\//, '');
    // After other words, `Base:` is a label only where a sentence ends, or where its capital sets it apart.
    const before = prose.slice(Math.max(0, match.index - 40), match.index);
    const isLabel =
      opening !== undefined ||
      /[.,;!?\p{Cc}] $/u.test(before) ||
      (label[0] === 'B' && /(?:^|\s)\P{Lu}\S* $/u.test(before));
    if (!isLabel || !REF_PART.test(name) || /^_No$|^n\/a$/i.test(name)) continue;
    names.add(name);
    rest = withoutMatch(rest, match);
  }
  const [base, other] = trusted ? names : [];
  if (other) throw new InputError(`The goal names two bases, \`${other}\` and \`${base}\`. Keep one \`Base:\` line.`);
  return { base, rest };
}

/** Each job pushes its state about once a minute, and GitHub advises few pushes. */
export const MOST_JOBS = 8;

const PARALLEL =
  /(?:^ *(?:[-*+•] +|#{1,6} +)?|(?<=[.,;!?] ))[*_]{0,2}parallel[*_]{0,2} ?:[*_]{0,2}\s{0,3}(?<value>[\w.-]{1,12}?)(?: (?:jobs?|steps?|workers?|runners?))?[.,;]?(?= *$|(?<=[.,;]) | +[\p{L} ]{3,12}: )/gimu;

/** How many jobs a `Parallel:` line allows, and the text without that line. Only `trusted` text allows any. */
export function takeParallel(marked: Marked, trusted = true): { parallel?: number; rest: Marked } {
  const counts = new Set<number>();
  let rest = marked;
  for (const match of [...narrow(marked.prose).matchAll(PARALLEL)].toReversed()) {
    const value = match.groups?.value ?? '';
    // A plan may say of a task that it is not parallel, and an issue form of a field that it is empty.
    if (/^(?:no|none|off|false)$/i.test(value)) continue;
    if (!/^\d+$/.test(value) || Number(value) === 0) {
      if (trusted && /^\d|^(?:two|three|four|five|six|eight|auto|max)$/i.test(value))
        throw new InputError(`"Parallel: ${value}" is not understood. Give a number of jobs, such as \`Parallel: 4\`.`);
      continue;
    }
    if (trusted) counts.add(Math.min(Number(value), MOST_JOBS));
    rest = withoutMatch(rest, match);
  }
  if (counts.size > 1) throw new InputError('The goal gives two numbers of jobs. Keep one `Parallel:` line.');
  return { parallel: [...counts][0], rest };
}

function withoutMatch({ text, prose }: Marked, match: RegExpExecArray): Marked {
  const cut = (whole: string): string => whole.slice(0, match.index) + whole.slice(match.index + match[0].length);
  return { text: cut(text), prose: cut(prose) };
}
