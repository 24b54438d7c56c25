import type { Goal } from '../../goal/state/goal.ts';
import type { NoticeContent, Stop, ThreadReply } from '../../goal/state/notice.ts';
import { isQuestion } from '../../goal/state/proof/evidence.ts';
import { findingsOf, type Turn } from '../../goal/state/turn.ts';
import { type Consequence, reasons } from '../../lib/errors/reasons.ts';
import { code, fenced, inline, quote } from '../../lib/markdown/escape.ts';
import { type Block, list, page, table, titled } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import { refusesClaim } from '../../loop/checkpoint/feedback.ts';
import { modeCard } from '../../loop/modes/index.ts';
import { isJudgement } from '../../proof/gates/words.ts';
import { headline } from '../status.ts';
import { turnsInPull } from './description.ts';
import { forkPatch, leftOutWork } from './left-out.ts';
import { pictureTables } from './pictures.ts';
import { progressList } from './progress-list.ts';
import { checkName, resultCell } from './proof.ts';
import { assumptionList } from './pull-request.ts';
import { cardUrl, commitLink, reportingPull, type Site, withCommand } from './site.ts';
import { spendLine } from './spend.ts';
import { caveats, handOff, lead, nextAction } from './status.ts';

/** The comment after a turn, at a stop, or in answer to a command. */
export function noticeComment(goal: Goal, notice: Exclude<NoticeContent, { kind: 'reply' }>, site: Site): string {
  const url = cardUrl(goal, site);
  const toCard = url ? ` · [Status](${url})` : '';
  if (notice.kind === 'answer') return answerComment(notice.text, site) + toCard;
  if (notice.kind === 'aside')
    return page(
      quote(notice.text, 12_000),
      `<sub>A model's answer, from the record and the code · ${spendLine(goal)}${toCard}</sub>`,
    );
  const { stop } = notice;
  const turn = notice.kind === 'turn' ? goal.journal.find(({ number }) => number === notice.turn) : undefined;
  const pull = stop?.reason === goal.stop?.reason ? reportingPull(goal) : undefined;
  const isInPull = pull !== undefined && goal.status === 'complete';
  return page(
    stop && `### ${headline(goal, stop)}`,
    stop && lead(goal, stop),
    stop && nextAction(goal, site, stop),
    stop && goal.adopted && assumptionList(goal),
    ...(turn ? turnBlocks(turn, site, !(isInPull && turnsInPull(goal).includes(turn))) : []),
    stop?.reason === 'plan_ready' && progressList(modeCard(goal).list, site),
    stop && goal.adopted && stop.reason === goal.stop?.reason && pictureTables(goal.proof, site),
    ...(stop && !isInPull ? handOff(goal, stop, !turn?.summary) : []),
    stop && forkPatch(goal, site),
    stop && leftOutWork(goal, site, pull),
    caveats(goal, site),
    `<sub>${spendLine(goal, stop ? goal.spent : turn?.spent)}${toCard}</sub>`,
  );
}

function turnBlocks(turn: Turn, site: Site, withSummary: boolean): Block[] {
  const { number, commit, changes, summary, proposal, notes } = turn;
  const { checks, gates } = findingsOf(turn);
  const change =
    commit && changes
      ? `${commitLink(commit, site)} · ${count(changes.files, 'file')}, +${changes.added} −${changes.removed}`
      : 'no commit';
  const wasJudged = gates.some(isJudgement);
  const refusals = gates.filter((gate) => refusesClaim(gate, proposal) && (gate.outcome === 'failed' || !wasJudged));
  const questions = refusals.length === 0 && !wasJudged ? gates.filter(isQuestion) : [];
  return [
    `**Turn ${number}** · ${change}`,
    withSummary && summary && quote(summary, proposal === 'continue' ? 700 : 4000),
    list([
      // After a revert, the checks' results are not of this turn's commit.
      ...(turn.attempt?.outcome === 'dropped' ? [] : checks).map(
        (result) => `${checkName(result)} ${resultCell(result)}`,
      ),
      ...refusals.map(
        (gate) =>
          `The worker's claim that the goal is ${proposal} was refused. **${gate.title}:** ${inline(gate.note, 600)}`,
      ),
      ...questions.map(({ title, note }) => `The worker is asked about this. **${title}:** ${inline(note, 600)}`),
      ...notes.map((note) => inline(note, 500)),
    ]),
  ];
}

/** The answer in a review's thread. The first line is from git, and the rest is marked as whose words it is. */
export function threadReply(reply: ThreadReply, site: Site): string {
  const { comment, path, commit, hasChanged, account, evidence, rule } = reply;
  const acceptance = comment ? 'Reply "yes" here' : withCommand('Comment `/goal add that rule`', site);
  return page(
    path &&
      `${code(path)} ${hasChanged ? 'has changed since the review' : 'is unchanged'}, as of ${commitLink(commit, site)}.`,
    account && quote(account, 6000),
    evidence && `**The verifier:** ${inline(evidence, 500)}`,
    rule &&
      titled(
        'A rule for later work?',
        quote(rule),
        `${acceptance} to add that line to \`AGENTS.md\` in this pull request.`,
      ),
  );
}

export function trackingIssue({ tracking, contract }: Goal, site: Site): string {
  const kind = tracking?.name ? `the standing goal ${code(tracking.name)}` : 'a goal';
  return page(
    `This issue tracks ${kind} that [a workflow](${site.runUrl}) sets. The comment below shows its state, and commands work here.`,
    quote(contract.text, 6000),
  );
}

export function answerComment(text: string, site: Site): string {
  return inline(withCommand(text, site), 3000);
}

/** For a job that failed and could not record that in a goal. `wasWorking` means that the goal is stored as active. */
export function faultComment({ reason, detail, output }: Stop, site: Site, wasWorking = false): string {
  const wording: Consequence = reasons[reason];
  return page(
    `### ❌ ${wording.title ?? wording.headline}`,
    answerComment(detail, site),
    output && fenced(output),
    wasWorking && 'No run is working on the goal now. What was saved before the failure is safe.',
    `**Next:** Fix that, then ${wasWorking ? withCommand('`/goal resume`', site) : 'give the command again'}. [Log](${site.runUrl})`,
  );
}

export function statusComment(goal: Goal, site: Site, hasLostRunner: boolean): string {
  const url = cardUrl(goal, site);
  return page(
    `### ${hasLostRunner ? '⚠️ Active, but its runner is gone' : headline(goal)}`,
    lead(goal),
    hasLostRunner
      ? withCommand('**Next:** `/goal resume` carries on from the saved work. So does the next scheduled run.', site)
      : nextAction(goal, site),
    list(goal.checks.map((result) => `${checkName(result)} ${resultCell(result)}`)),
    caveats(goal, site),
    `<sub>${spendLine(goal)}${url ? ` · [Status](${url})` : ''}</sub>`,
  );
}

const COMMANDS = [
  ['/goal <objective>', 'Start a goal, or add to one whose pull request is open.'],
  ['/goal start', "Start with the issue's title and body."],
  ['/goal follow <file>', 'Start with a Markdown plan of the repository, or a `prd.json`.'],
  ['/goal draft <intent>', 'Propose an exact goal, and change nothing.'],
  ['/goal side <question>', 'Ask about the work, without disturbing it.'],
  ['/goal set <objective>', 'Replace the goal, with a fresh budget.'],
  ['/goal edit <objective>', 'Revise it. Work and spend stay.'],
  ['/goal status', 'Report.'],
  ['/goal pause', 'Stop now and save.'],
  ['/goal resume [grant] [hint]', 'Carry on. A grant is `5 turns`, `$3`, `500k tokens` or `30m`.'],
  ['/goal approve', "Accept a draft, a plan or work that waits for approval, or dismiss a review's findings."],
  ['/goal review [words]', 'Review a pull request by running it, and change nothing.'],
  ['/goal check', 'Prove a pull request, with no model.'],
  ['/goal spend', 'Show what all goals have cost today and this month.'],
  ['/goal doctor', 'Test the permissions, the key and the checks, at no cost.'],
  ['/goal doctor fix', 'Work out afresh how the tests run, with a model if need be.'],
  ['/goal clear', 'End the goal. Branch and pull request stay.'],
] as const;

export function helpComment(site: Site): string {
  return page(
    table(
      ['Command', 'Effect'],
      COMMANDS.map(([usage, effect]) => [withCommand(`\`${usage}\``, site), effect]),
    ),
    'One sentence makes a goal. To be exact, add lines that start with `Done when:`, `Check:`, `Metric:`, `Must not:`, `May change:`, `Stop if:`, `Base:`, `Parallel:` or `Budget:`. An ordinary comment steers a running goal.',
  );
}
