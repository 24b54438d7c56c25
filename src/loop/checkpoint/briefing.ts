import type { Briefing, FinalClaim } from '../../agents/verifier/brief.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { describeProposedRules, replyTo } from '../../goal/state/replies.ts';
import { lastRound } from '../../goal/state/rounds.ts';
import { assumptionsOf, latestWith, tickedBoxes } from '../../goal/state/turn.ts';
import { clip, listSome } from '../../lib/text/clip.ts';
import { briefOnGates } from '../../proof/gates/words.ts';

/** What the verifier is told of a goal. */
export function briefingOf(goal: Goal, claim: FinalClaim): Briefing {
  const { background, requests, steering, journal, contract, accepted = [], leftOut = [] } = goal;
  const merged = [...new Set(journal.flatMap((turn) => turn.merged ?? []))];
  const remarks = [
    lastRound(goal) &&
      `Earlier work on this goal is accepted, and is part of the old code. Judge this round: ${clip(goal.roundTitle ?? contract.title, 200)}. It must also leave the earlier work sound.`,
    accepted.some(({ kind }) => kind === 'push') && 'What people pushed to the branch is part of the old code.',
    merged.length > 0
      ? `Branches that the worker merged: ${listSome(merged)}. What came from the base is not in the diff.`
      : 'The worker merged no branch.',
  ];
  const description = latestWith(goal, 'description')?.description;
  const open = requests.filter(({ state }) => state === 'delivered');
  const account = [
    claim.summary,
    ...open
      .flatMap((request) => replyTo(request, goal) ?? [])
      .map(({ request, outcome, text = '' }) => `Reply to ${request} (${outcome}): ${clip(text, 1500)}`),
    ...assumptionsOf(goal).map((text) => `Assumed: ${text}`),
    describeProposedRules(goal),
  ];
  return {
    claim: { ...claim, summary: account.filter(Boolean).join('\n') },
    background,
    requests: open,
    comments: [
      ...requests.filter(({ state }) => state === 'answered').map(({ text }) => `Answered earlier: ${clip(text, 400)}`),
      ...steering.map(({ author, text }) => `${author}: ${text}`),
    ],
    description: [latestWith(goal, 'title')?.title, description].filter(Boolean).join('\n\n'),
    boxes: tickedBoxes(description),
    stopIf: contract.stopIf,
    remarks: remarks.filter((remark) => typeof remark === 'string'),
    leftOut,
    onGates: (proof) => briefOnGates(proof, claim),
  };
}
