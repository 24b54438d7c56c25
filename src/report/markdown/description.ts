import { type Goal, isUnfinished, mayCloseIssue } from '../../goal/state/goal.ts';
import { BOX, findingsOf, latestWith, type Turn } from '../../goal/state/turn.ts';
import { prose, quote, withOwnIssue } from '../../lib/markdown/escape.ts';
import { type Block, titled } from '../../lib/markdown/layout.ts';
import { visibleText } from '../../lib/text/markdown.ts';
import { modeCard } from '../../loop/modes/index.ts';
import { isJudgement } from '../../proof/gates/words.ts';
import { progressList } from './progress-list.ts';
import type { Site } from './site.ts';

/** The worker's description, if any. The text is the same while work goes on, so a person's edits keep their place. */
export function workersDescription(goal: Goal): Block {
  const description = latestWith(goal, 'description')?.description;
  if (!description) return undefined;
  const template = new Set(
    visibleText(goal.template ?? '')
      .split('\n')
      .map(wordingOf),
  );
  const confirmed = goal.proof?.verdict?.decision === 'accept' ? (goal.proof.verdict.boxes ?? []) : [];
  const text = prose(visibleText(description), 12_000, {
    // A repository may check for its template's lines. An example such as "Fixes #123" must not take effect.
    isTrusted: (line) => template.has(wordingOf(line)) && !/<|(?:#|gh-|issues\/|pull\/)\d/i.test(line),
    isTicked: (line) => confirmed.includes(wordingOf(line)),
  });
  return [
    withOwnIssue(text, goal.thread, goal.status === 'complete' && mayCloseIssue(goal)),
    "<sub>That is the worker's description. The test results below are Goalkeeper's own.</sub>",
  ].join('\n\n');
}

function wordingOf(line: string): string {
  return (BOX.exec(line)?.[3] ?? line).trim();
}

/** The turns that the description leaves out: each later one that was accepted, and the work that is not. */
export function turnsInPull(goal: Goal): Turn[] {
  const { journal } = goal;
  const described = latestWith(goal, 'description')?.number ?? 0;
  const latest = journal.findLast(
    (turn) => turn.summary && (turn.attempt?.outcome !== 'dropped' || findingsOf(turn).gates.length > 0),
  );
  const isTold = (turn: Turn): boolean =>
    turn === latest
      ? turn.number > described || isUnfinished(goal)
      : turn.number > described && turn.part === undefined && wasAccepted(turn);
  // Once the goal is done, a turn that changed nothing has nothing to add to the description.
  const isIdle = ({ changes, attempt }: Turn): boolean =>
    described > 0 && (!changes?.files || attempt?.outcome === 'dropped') && !isUnfinished(goal);
  return journal.filter((turn) => isTold(turn) && !isIdle(turn));
}

/** Completes the description where the worker did not give it again. */
export function whatChanged(goal: Goal, site: Site): Block {
  const parts = turnsInPull(goal).flatMap(({ summary, replies = [] }) => {
    const done = replies.flatMap(({ outcome, text }) => (outcome === 'done' && text) || []);
    // Beside the replies to a review, "Done." tells nothing.
    return done.length > 0 && summary.length <= 20 ? done : [summary.trim(), ...done];
  });
  const blocks = [...new Set(parts)].filter(Boolean).map((summary) => quote(summary, 4000));
  return titled(
    latestWith(goal, 'description') && blocks.length > 0 ? 'Since that description' : 'What changed',
    ...blocks,
    progressList(modeCard(goal).pullRequestList, site),
  );
}

function wasAccepted(turn: Turn): boolean {
  const isAccepted = findingsOf(turn).gates.some((gate) => isJudgement(gate) && gate.outcome === 'passed');
  return isAccepted && turn.proposal === 'complete';
}
