import { styleText } from 'node:util';
import { type Case, type CaseResult, type PastChange, titleOf } from '../../../backtest/case.ts';
import type { FoundCases } from '../../../backtest/find.ts';
import { type Caps, hasCaps } from '../../../goal/budget/caps.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { reasons } from '../../../lib/errors/reasons.ts';
import { clipMiddle, count, listSome } from '../../../lib/text/clip.ts';
import { figure } from '../../../report/spending/figures.ts';
import { columns, forTerminal, indented, oneLine, paragraphs, safe } from '../../../report/terminal/text.ts';
import type { Settings } from '../../../settings/settings.ts';

export interface Row {
  real: Case;
  result: CaseResult | undefined;
}

interface BacktestOutcome {
  rows: Row[];
  /** What ended the backtest early. */
  stop: Stop | undefined;
  folder: string;
}

const shortId = ({ commit }: PastChange): string => commit.slice(0, 7);

export function limitsText(
  settings: Settings,
  cases: number,
  totalLimit: number,
  isPriced: boolean,
  caps: Caps,
): string {
  const { 'max-cost': cost, 'max-tokens': tokens, 'max-minutes': minutes } = settings;
  const each = [
    isPriced && cost !== null && figure('cost', Math.min(cost, totalLimit)),
    tokens !== null && `${figure('tokens', tokens)} tokens`,
    `${minutes} minutes`,
  ];
  const whole = !isPriced
    ? 'No price is known for a model, so cost is not capped.'
    : totalLimit === Infinity
      ? 'Cost has no limit.'
      : `Running ${count(cases, 'case')} costs at most ${figure('cost', totalLimit)}.`;
  const capped = hasCaps(caps) ? " It also counts toward the repository's daily and monthly caps." : '';
  return `${whole}${capped} Each case may use ${each.filter(Boolean).join(', ')}.`;
}

function passedOverLines({ passedOver, shortfall }: FoundCases): string[] {
  const groups = [...Map.groupBy(passedOver, ({ why }) => why)];
  const failed = passedOver.find(({ fault }) => fault);
  const fault = failed?.fault;
  return [
    ...(groups.length > 0 ? ['Passed over:'] : []),
    ...groups.map(
      ([why, changes]) => `  ${count(changes.length, 'commit')} (${listSome(changes.map(shortId), 4)}): ${why}`,
    ),
    ...(failed && fault ? [`At ${shortId(failed)}: ${forTerminal(fault.message)}`] : []),
    ...(fault?.output ? [indented(clipMiddle(fault.output, 1200))] : []),
    ...(shortfall ? [shortfall] : []),
  ];
}

export function casesReport(found: FoundCases, totalLimit: string): string {
  const { cases } = found;
  const rows = cases.map((real) => [
    shortId(real),
    real.writtenAt.slice(0, 10),
    oneLine(titleOf(real), 60),
    oneLine(real.failing[0] ?? '', 50) + (real.failing.length > 1 ? ` and ${real.failing.length - 1} more` : ''),
  ]);
  return paragraphs(
    styleText('bold', cases.length > 0 ? `${count(cases.length, 'case')} found` : 'No case was found'),
    cases.length > 0 && columns([['COMMIT', 'DATE', 'CHANGE', 'FAILS BEFORE IT'], ...rows]),
    passedOverLines(found),
    cases.length > 0 && `${totalLimit}\nNext: the same command without \`--dry-run\` runs them.`,
  );
}

interface Totals extends Record<'judged' | 'solved' | 'provenNotSolved' | 'namesOnly' | 'cost' | 'minutes', number> {
  /** All that the judged cases cost, the unsolved ones too, for each that was solved. */
  costPerSolved?: number;
  /** With a stronger model: the cases that were solved without it, and those that it took over. */
  solvedAlone?: number;
  takenOver?: number;
}

function totalsOf(rows: readonly Row[]): Totals {
  const results = rows.flatMap(({ result }) => result ?? []);
  const judged = results.filter(({ judgement }) => judgement);
  const unsolved = judged.filter(({ judgement }) => !judgement?.isSolved);
  const solved = judged.filter(({ judgement }) => judgement?.isSolved);
  const costOf = (some: CaseResult[]): number => some.reduce((sum, { cost }) => sum + cost, 0);
  const isPriced = judged.every((result) => result.isPriced);
  return {
    judged: judged.length,
    solved: solved.length,
    costPerSolved: isPriced && solved.length > 0 ? costOf(judged) / solved.length : undefined,
    ...(judged.some(({ tookOver }) => tookOver !== undefined) && {
      solvedAlone: solved.filter(({ tookOver }) => !tookOver).length,
      takenOver: judged.filter(({ tookOver }) => tookOver).length,
    }),
    provenNotSolved: unsolved.filter(({ reason }) => reason === 'proven').length,
    namesOnly: unsolved.filter(({ judgement }) => judgement?.names).length,
    cost: costOf(results),
    minutes: results.reduce((sum, { minutes }) => sum + minutes, 0),
  };
}

function verdictOf(result: CaseResult | undefined): string {
  if (result?.fault) return 'could not run';
  if (!result?.judgement) return result ? 'unfinished' : 'not run';
  const { isSolved, names } = result.judgement;
  return isSolved ? 'solved' : names ? 'not solved (name)' : 'not solved';
}

function detailLines({ real, result }: Row): string[] {
  if (!result) return [];
  const { judgement, fault, issue, transcripts, diff } = result;
  const names = judgement?.names;
  const lines = [
    fault && oneLine(fault, 300),
    judgement?.why && oneLine(judgement.why, 300),
    names && `The tests expect the name ${listSome(names)}, which the objective does not give.`,
    ...transcripts.map((path) => `Transcript: ${path}`),
    diff && `Diff: ${diff}`,
  ];
  return [
    `${shortId(real)}, from ${issue ? `issue #${issue}` : 'its message'}`,
    indented(lines.filter(Boolean).join('\n')),
  ];
}

function nextOf({ rows, stop, folder }: BacktestOutcome): string {
  if (!stop && rows.some(({ result }) => result?.fault))
    return 'The same command tries again the cases that could not run.';
  if (!stop) return safe(`The same command shows these results again at no cost. To run afresh, delete ${folder}`);
  if (stop.reason === 'max_cost')
    return 'The backtest has reached its limit on cost. With a higher `--max-cost`, it carries on.';
  if (stop.reason === 'repository_budget')
    return 'The backtest has reached `daily-cost` or `monthly-cost`. The same command carries on when there is room.';
  const cause = [`${reasons[stop.reason].headline}.`, stop.detail, stop.output].filter(Boolean).join(' ');
  return `${forTerminal(cause)}\nThe same command carries on from here.`;
}

export function resultsReport(found: FoundCases, outcome: BacktestOutcome, settings: Settings): string {
  const { model, 'stronger-model': stronger } = settings;
  const { rows } = outcome;
  const {
    judged,
    solved,
    provenNotSolved,
    namesOnly,
    cost,
    minutes,
    costPerSolved,
    solvedAlone = 0,
    takenOver = 0,
  } = totalsOf(rows);
  const each = costPerSolved === undefined ? '' : `, which is ${figure('cost', costPerSolved)} for each solved case`;
  const isPriced = rows.every(({ result }) => result?.isPriced !== false);
  const cells = rows.map(({ real, result }) => [
    shortId(real),
    verdictOf(result) + (result?.tookOver ? ', taken over' : ''),
    result?.reason ?? '',
    ...(result
      ? [result.isPriced ? figure('cost', result.cost) : 'unknown', figure('minutes', result.minutes)]
      : ['', '']),
    oneLine(titleOf(real), 60),
  ]);
  return paragraphs(
    [
      styleText(
        'bold',
        `${solved} of ${judged} solved${judged < rows.length ? `, with ${rows.length - judged} to go` : ''}`,
      ),
      safe(
        `${model}${stronger ? ` and ${stronger}` : ''} took ${figure('minutes', minutes)} minutes${isPriced ? ` and ${figure('cost', cost)}${each}` : ''}.`,
      ),
      ...(stronger
        ? [
            safe(
              `${model} solved ${solvedAlone} alone. ${stronger} took over ${takenOver}, and solved ${solved - solvedAlone}.`,
            ),
          ]
        : []),
      `Called proven and not solved: ${provenNotSolved}.`,
      ...(namesOnly > 0 ? [`Failed only on a name that the real tests expect: ${namesOnly}.`] : []),
    ],
    columns([['COMMIT', 'RESULT', 'GOAL ENDED', 'COST', 'MINUTES', 'CHANGE'], ...cells]),
    rows.flatMap(detailLines),
    passedOverLines(found),
    nextOf(outcome),
  );
}

/** A line for each commit that was looked at, and then one for the whole. */
export function jsonReport(
  { cases, passedOver, shortfall }: FoundCases,
  outcome: BacktestOutcome | undefined,
  totalLimit: number,
): string {
  const rows = outcome?.rows ?? cases.map((real) => ({ real, result: undefined }));
  const lines = [
    ...passedOver.map((change) => ({
      type: 'passed-over',
      commit: change.commit,
      title: titleOf(change),
      why: change.why,
      detail: change.fault?.message,
    })),
    ...rows.map(({ real, result }) => {
      const { judgement, isPriced, cost, ...rest }: Partial<CaseResult> = result ?? {};
      const { isSolved: solved, why, names } = judgement ?? {};
      const facts = { commit: real.commit, title: titleOf(real), failing: real.failing };
      return { type: 'case', ...facts, ...rest, cost: isPriced ? cost : undefined, solved, why, names };
    }),
    {
      type: 'result',
      cases: cases.length,
      'max-cost': totalLimit,
      shortfall,
      ...(outcome && totalsOf(rows)),
      stopped: outcome?.stop?.reason,
    },
  ];
  return lines.map((line) => JSON.stringify(line)).join('\n');
}
