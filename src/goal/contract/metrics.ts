import { InputError } from '../../lib/errors/errors.ts';
import { codeIn, lineAfter, type Marked, narrow, SPAN } from '../../lib/text/markdown.ts';
import { type Bound, type Check, checkLabel, isOpenEnded, type Metric, type RelativeMetric } from './check.ts';
import { looksLikeCommand } from './checks.ts';
import { itemsOf } from './sections.ts';

const COMPARISON = /^(?<label>.*?)\s*(?<op><=|>=|==|[<>=≤≥])\s*(?<target>-?\d+(?:,\d{3})*(?:\.\d+)?)(?![\d,]\d)/;
const OPERATORS: Record<string, Bound['op']> = { '≤': '<=', '≥': '>=', '==': '=' };

const PERCENT = '(?<percent>\\d{1,6}(?:[.,]\\d{1,3})?) ?(?:%|per ?cent)';
const COMPARATIVE = '(?:(?<lower>lower|less|fewer|smaller)|higher|more|larger|greater)';
const SUPERLATIVE = '(?:(?<lower>lowest|as low as possible)|highest|as high as possible)';
const RELATIVE = [
  `^(?<label>.*?)[ :,](?:(?:by|at least|>=?|≥) ?){0,2}${PERCENT} ${COMPARATIVE}\\b`,
  `^(?<label>.*?) ${COMPARATIVE} by (?:at least )?${PERCENT}`,
  `^(?<label>.*?)[ :,]${SUPERLATIVE}\\W*$`,
  `^\\W*${SUPERLATIVE} (?<label>[^<>=≤≥]*?)[.。]?$`,
].map((pattern) => new RegExp(pattern, 'i'));
const LONGEST_TARGET = 300;

export function metricsInSection(body: Marked): Check[] {
  const items = itemsOf(body);
  // A plan's "Metrics" often lists aims or names counters, which is prose.
  const isMeant = (item: Marked): boolean =>
    codeIn(item).some(looksLikeCommand) ||
    (item.prose.startsWith(SPAN) && (/[<>=≤≥] ?-?\d/.test(narrow(item.prose)) || isRelativeTarget(item))) ||
    (items.length === 1 && /(?<![a-z\d])\d|\b(?:low|high)est\W*$/i.test(narrow(item.prose)));
  return items.filter(isMeant).map((item) => {
    const [command] = codeIn(item);
    const metric = relativeIn(targetOf(item)) ?? boundIn(targetOf(item));
    if (!command || !metric?.label) {
      throw new InputError(
        `The metric "${item.text.slice(0, 80)}" is not understood. Give the command in backticks, the label that its output prints, and a target: \`npm run bench\` p95 < 250, p95 20% lower, or p95 lowest.`,
      );
    }
    return { command, metric };
  });
}

function isRelativeTarget(item: Marked): boolean {
  return relativeIn(targetOf(item)) !== undefined;
}

/** What follows the command. */
function targetOf(item: Marked): string {
  const start = new RegExp(`^[^${SPAN}]*${SPAN}+`).exec(item.prose)?.[0].length ?? 0;
  return lineAfter(item.text, start).normalize('NFKC');
}

function labelFrom(text: string): string {
  return text.replace(/^[\s,:`"']+|[\s,:`"']+$/g, '');
}

function boundIn(text: string): Metric | undefined {
  const { label = '', op, target = '' } = COMPARISON.exec(text)?.groups ?? {};
  if (!op) return undefined;
  return {
    label: labelFrom(label),
    op: OPERATORS[op] ?? (op as Bound['op']),
    target: Number(target.replaceAll(',', '')),
  };
}

function relativeIn(text: string): RelativeMetric | undefined {
  const plain = text.slice(0, LONGEST_TARGET).replace(/\s+/g, ' ').replaceAll('**', '').trim();
  const { label, lower, percent } = RELATIVE.map((pattern) => pattern.exec(` ${plain}`)?.groups).find(Boolean) ?? {};
  // In "p95 < 200, which is 20% lower" the bound is the target.
  if (label === undefined || COMPARISON.test(label)) return undefined;
  const metric: RelativeMetric = { label: labelFrom(label), better: lower ? 'lower' : 'higher' };
  return percent === undefined ? metric : { ...metric, percent: Number(percent.replace(',', '.')) };
}

/** Turns are kept or dropped by one number. */
export function refuseTwoOpenEnded(checks: readonly Check[]): void {
  const [first, second] = new Set(checks.filter(isOpenEnded).map(checkLabel));
  if (second)
    throw new InputError(
      `Only one metric can ask for the lowest or the highest, and both "${first}" and "${second}" do. Give one of them a bound or a percentage.`,
    );
}
