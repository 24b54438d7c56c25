import { styleText } from 'node:util';
import { checkLabel, isRelative } from '../../goal/contract/check.ts';
import { type Baseline, type CheckResult, describeResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import { type Goal, isAnswered } from '../../goal/state/goal.ts';
import { describeLeftOut, patchOf } from '../../goal/state/left-out.ts';
import type { Proof } from '../../goal/state/proof/evidence.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { assumptionsOf, latestWith } from '../../goal/state/turn.ts';
import { clip } from '../../lib/text/clip.ts';
import { modeCard, taskOf } from '../../loop/modes/index.ts';
import { witnessSentence } from '../../proof/gates/witness/index.ts';
import { picturesIn, renderAll } from '../../proof/gates/words.ts';
import { describeLeftToCi, recipeRows } from '../../recipe/describe.ts';
import { backgroundSentence } from '../background.ts';
import { sharesOf, takeoverSentences, workText } from '../models.ts';
import { budgetRows, figure, isCostUnknown } from '../spending/figures.ts';
import type { SpendReport } from '../spending/report.ts';
import { spendText } from '../spending/text.ts';
import {
  adviceFor,
  cautionsOf,
  goalWitnessSentence,
  headline,
  listedGates,
  omissionsOf,
  ROUND_OUTCOMES,
  shownRounds,
} from '../status.ts';
import { reviewReport } from './review.ts';
import { columns, forTerminal, indented, mark, oneLine, paragraphs, safe } from './text.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

function checkLines(results: readonly CheckResult[], width: number, baseline?: Baseline): string[] {
  return results.map((result) => {
    const before = resultFor(baseline?.checks ?? [], result);
    const change =
      before && describeResult(before) !== describeResult(result) ? ` (was ${describeResult(before)})` : '';
    const passed = isRelative(result) ? 'skipped' : 'passed';
    return `${mark(isPassing(result) ? passed : result.advisory ? 'held' : 'failed')} ${oneLine(`${checkLabel(result)}: ${describeResult(result)}${change}`, width - 2)}`;
  });
}

function budgetLines(goal: Goal): string[] {
  return budgetRows(goal).map(
    (row) =>
      row.label.padEnd(8) +
      ('remark' in row ? row.remark : `${styleText('cyan', row.bar)} ${row.spent} of ${row.limit}`),
  );
}

function modelLines(goal: Goal): string[] {
  const rows = (sharesOf(goal) ?? []).map((share) => [
    oneLine(share.model, 80),
    figure('cost', share.cost),
    workText(share),
  ]);
  return [...columns(rows), ...takeoverSentences(goal).map(safe)];
}

function gateLines(proof: Proof): string[] {
  return listedGates(proof).flatMap((gate) => [
    `${mark(gate.outcome)} ${gate.title}: ${oneLine(gate.note, 700)}`,
    ...(gate.detail && gate.outcome !== 'passed' ? [indented(gate.detail)] : []),
  ]);
}

function leadLines(sentence: string | undefined): string[] {
  return sentence ? [oneLine(sentence, 1000)] : [];
}

export function livePanel(goal: Goal | undefined, activity: string, frame: number, width: number): string {
  const part = goal && taskOf(goal).part;
  const turn = goal?.spent.turns ? `Turn ${goal.spent.turns}${part ? `, ${part.id}` : ''}` : 'Starting';
  const now = `${styleText('cyan', SPINNER.charAt(frame % SPINNER.length))} ${oneLine(`${turn} · ${activity}`, width - 3)}`;
  const rest = goal ? [...checkLines(goal.checks.slice(0, 6), width - 1), ...budgetLines(goal)] : [];
  return ['', now, ...rest, styleText('dim', 'Ctrl+C saves and pauses')].join('\n');
}

/** `pictures` is the folder in which the proof's pictures have been saved. */
export function goalReport(goal: Goal, pictures?: string): string {
  const { stop, contract, proof, review } = goal;
  if (review && stop)
    return paragraphs(
      reviewReport(review.result?.report, stop),
      budgetLines(goal).filter((line) => !line.startsWith('Turns')),
    );
  const summary = latestWith(goal, 'summary')?.summary;
  const { list, proposal = '', questions = [] } = modeCard(goal);
  const background = backgroundSentence(goal);
  return paragraphs(
    [
      styleText('bold', forTerminal(headline(goal))),
      ...leadLines(goalWitnessSentence(goal)),
      `Goal ${goal.id}: ${oneLine(contract.title, 200)}`,
    ],
    assumptionsOf(goal).map((text) => `Assumed: ${oneLine(text, 500)}`),
    stop?.detail && forTerminal(stop.detail),
    stop?.output && indented(stop.output),
    stop?.reason === 'draft_ready' && indented(proposal),
    stop?.reason === 'draft_questions' && questions.map((question) => `- ${oneLine(question, 500)}`),
    summary && (isAnswered(goal) ? indented(summary) : ["The worker's summary:", indented(clip(summary, 2000))]),
    list && [
      oneLine(list.title, 200),
      ...list.rows.map(({ icon, id, text }) => oneLine(`${icon} ${id ? `${id}: ` : ''}${text}`, 1200)),
    ],
    shownRounds(goal).map(({ outcome, title, note }) => oneLine(`${ROUND_OUTCOMES[outcome]}: ${title}. ${note}`, 700)),
    proof && renderAll(proof, 'differenceLines').flatMap((lines = []) => lines.map((line) => oneLine(line, 400))),
    pictures &&
      picturesIn(proof)?.pairs.map(({ name, before, after }) => {
        const [old, now] = [before, after].map((file) => (file ? `${pictures}/${file}` : 'none'));
        return `Picture ${oneLine(name, 80)}:\n${indented(`Before: ${old}\nAfter:  ${now}`)}`;
      }),
    checkLines(goal.checks, 400, goal.work.baseline),
    describeLeftOut(goal.leftOut ?? []).map((sentence) => `${mark('held')} ${oneLine(sentence, 2500)}`),
    safe(patchOf(goal.leftOut)),
    proof?.forkPoint && oneLine(`${goal.base} has gained commits, so the evidence is for an older base.`, 400),
    (goal.status === 'complete' || goal.status === 'blocked') && proof && gateLines(proof),
    stop?.reason === 'needs_approval' && proof?.changedTests && ["The worker's reason:", indented(proof.changedTests)],
    background && `Background: ${background}`,
    budgetLines(goal),
    modelLines(goal),
    [...cautionsOf(goal), ...(goal.cautions ?? [])].map((caution) => `${mark('held')} ${oneLine(caution, 600)}`),
    omissionsOf(goal).map((omission) => `${mark('held')} ${oneLine(omission, 2500)}`),
    `Next: ${nextAction(goal)}`,
  );
}

function nextAction(goal: Goal): string {
  const { stop, status, work, base, branch } = goal;
  if (!stop) return 'If no process is working on it, `goalkeeper resume` carries on.';
  if (stop.reason === 'repository_budget' && !stop.advice)
    return 'When there is room, or with a higher cap, `goalkeeper resume` carries on.';
  if (status !== 'complete' || isAnswered(goal)) return forTerminal(adviceFor(goal, stop));
  return work.pushed
    ? safe(`Review with \`git diff ${base}...${branch}\`, then \`git merge ${branch}\`.`)
    : 'Read the summary. No file changed.';
}

export function proofReport(verdict: string, proof: Proof, baseline: Baseline): string {
  return paragraphs(
    [
      styleText('bold', verdict),
      ...leadLines(witnessSentence(proof)),
      `${proof.commit.slice(0, 7)} against ${baseline.commit.slice(0, 7)}. No model was asked whether the change does what it should.`,
    ],
    checkLines(proof.checks, 400, baseline),
    renderAll(proof, 'line').flatMap((line) => (line ? oneLine(line, 700) : [])),
    gateLines(proof),
  );
}

export function goalTable(rows: readonly { where: string; goal: Goal }[]): string {
  const cells = rows.map(({ where, goal }) =>
    [
      goal.id,
      where,
      goal.status,
      `${goal.spent.turns}`,
      figure('tokens', goal.spent.tokens),
      isCostUnknown(goal) ? 'unknown' : figure('cost', goal.spent.cost),
      goal.contract.title,
    ].map((cell) => oneLine(cell, 60)),
  );
  return columns([['ID', 'WHERE', 'STATE', 'TURNS', 'TOKENS', 'COST', 'GOAL'], ...cells]).join('\n');
}

export function recipeLines(recipe: Recipe): string {
  const lines = [
    // A script keeps its lines, so that it can be pasted into a shell.
    ...recipeRows(recipe).map(({ part, text, from }) =>
      text.includes('\n') ? `${part}: this script  (${from})\n${indented(text)}` : `${part}: ${text}  (${from})`,
    ),
    ...describeLeftToCi(recipe).map((line) => line.replaceAll('\n', '; ')),
  ];
  return lines.length > 0 ? `\nRecipe:\n${indented(lines.join('\n'))}\n` : '';
}

export function spendLines(title: string, report: SpendReport): string {
  const { totals, tables, remarks } = spendText(report);
  const laidOut = tables.map(({ header, rows }) =>
    columns([header, ...rows].map((cells) => cells.map((cell) => oneLine(cell, 40)))).join('\n'),
  );
  return `${title}\n${indented([totals.join('\n'), ...laidOut, remarks.join('\n')].filter(Boolean).join('\n\n'))}`;
}
