import { checkLabel } from '../../goal/contract/check.ts';
import { offersNoWork } from '../../goal/state/answer.ts';
import { isBlocking } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { findingsOf, type Turn } from '../../goal/state/turn.ts';
import { code, inline, quote } from '../../lib/markdown/escape.ts';
import { type Block, details, list, page } from '../../lib/markdown/layout.ts';
import { modeCard } from '../../loop/modes/index.ts';
import { backgroundSentence } from '../background.ts';
import { headline } from '../status.ts';
import { understoodSentences } from '../understood.ts';
import { metricCharts } from './chart.ts';
import { leftOutWork } from './left-out.ts';
import { progressList } from './progress-list.ts';
import { checksTable, gateList } from './proof.ts';
import { recipeDetails } from './recipe.ts';
import { branchLink, commitLink, reportingPull, type Site, withCommand } from './site.ts';
import { budgetTable, modelsTable } from './spend.ts';
import { caveats, earlierRounds, handOff, lead, nextAction } from './status.ts';

const TURNS_SHOWN = 20;

/** The present state. The first screen of a phone answers: what state, what next, what was spent. */
export function card(goal: Goal, site: Site, activity?: string): string {
  const { contract, journal, proof, stop } = goal;
  const latestTurns = journal.slice(-TURNS_SHOWN).toReversed();
  const pull = reportingPull(goal);
  const isInPull = pull && (goal.status === 'complete' || stop?.reason === 'needs_approval');
  const background = backgroundSentence(goal);
  const understood = understoodSentences(goal);
  return page(
    `### ${headline(goal)}`,
    lead(goal),
    !stop && activity && `**Latest step:** ${inline(activity, 200)}`,
    `**Goal:** ${inline(contract.title)}`,
    understood && `**Understood:** ${inline(withCommand(understood, site), 1500)}`,
    nextAction(goal, site),
    !pull && earlierRounds(goal, site),
    caveats(goal, site),
    leftOutWork(goal, site, pull),
    budgetTable(goal),
    modelsTable(goal),
    progressList(modeCard(goal).list, site),
    checksTable(goal.work.baseline, goal.checks, journal.length > 0),
    ...metricCharts(goal),
    ...(stop && !isInPull ? handOff(goal, stop) : []),
    isInPull && goal.status !== 'complete' && `${pull} shows what needs your approval.`,
    background && `**Read as background:** ${background}`,
    details(
      `The goal and its rules${goal.revision > 1 ? `, revision ${goal.revision}` : ''}`,
      ...contractBlocks(goal, site),
    ),
    recipeDetails(goal),
    proof && !isInPull && !(goal.adopted && goal.status === 'complete') && details('What was checked', gateList(proof)),
    details(`Turns (${journal.length})`, list(latestTurns.map((turn) => turnLine(turn, site)))),
    footer(goal, site),
  );
}

function contractBlocks(
  { contract, work: { plan, baseline }, base, accepted, forkPoint, adopted }: Goal,
  site: Site,
): Block[] {
  const codes = (items: readonly string[] = []): string =>
    items
      .slice(0, 20)
      .map((item) => code(item))
      .join(', ');
  const sentences = (items: readonly string[] = []): string =>
    items
      .slice(0, 20)
      .map((item) => inline(item))
      .join('; ');
  // A baseline that was put together is on no branch, so a link to it would lead nowhere.
  const start = accepted ? forkPoint : baseline?.commit;
  const place = adopted && start !== forkPoint ? 'of the pull request' : `on ${code(base)}`;
  const line = (label: string, text: string | undefined): Block => text && `**${label}:** ${text}`;
  return [
    quote(contract.text, 3000),
    list([
      line('File', contract.file && code(contract.file)),
      line(
        plan?.detected && contract.checks.length === 0 ? 'Checks (detected)' : 'Checks',
        codes((plan?.checks ?? contract.checks).map(checkLabel)),
      ),
      line('Must also be true', sentences(contract.criteria)),
      line('Stops as blocked if', sentences(contract.stopIf)),
      line('Protected', codes(plan?.protect ?? contract.protect)),
      line('May change', codes(plan?.mayChange)),
      line(
        'Compared with',
        start && `${commitLink(start, site)} ${place}${accepted ? ', with all that was accepted since' : ''}`,
      ),
    ]),
  ];
}

function turnLine(turn: Turn, site: Site): string {
  const { number, commit, summary, notes, attempt } = turn;
  const { checks, gates } = findingsOf(turn);
  const waits = gates.some(({ outcome }) => outcome === 'held') && gates.at(-1)?.outcome === 'passed';
  const hasFailed = checks.some(isBlocking) || gates.some(({ outcome }) => outcome === 'failed');
  const checked = waits ? '✋' : hasFailed ? '❌' : checks.length === 0 ? '➖' : '✅';
  const icon = attempt?.outcome === 'dropped' ? '↩️' : checked;
  return [
    `${icon} **${number}**`,
    commit && commitLink(commit, site),
    turn.proposal === 'answered' ? 'Gave an answer.' : inline(attempt?.summary || summary || (notes[0] ?? ''), 160),
  ]
    .filter(Boolean)
    .join(' ');
}

function footer(goal: Goal, site: Site): string {
  const hasWork = !offersNoWork(goal);
  const { pullRequest } = goal.display;
  const run = goal.conditions?.transcriptRun ?? '';
  const links = [
    hasWork &&
      pullRequest &&
      `[${pullRequest.draft ? 'Draft' : 'Pull request'} #${pullRequest.number}](${pullRequest.url})`,
    hasWork && goal.work.pushed && branchLink(goal, site),
    `[Log](${site.runUrl})`,
    /^\d+$/.test(run) && `[Transcript](${site.url}/actions/runs/${run}#artifacts)`,
    goal.conditions && code(goal.conditions.model),
    goal.conditions?.engine !== 'builtin' && goal.conditions && `engine ${code(goal.conditions.engine)}`,
    `\`${site.command} help\``,
  ];
  return `<sub>${links.filter(Boolean).join(' · ')}</sub>`;
}
