import { remaining } from '../budget/limits.ts';
import { abridge, type CheckResult } from '../goal/evidence.ts';
import { hasUnreadRequests, type Stop, type Turn, turnNotice } from '../goal/goal.ts';
import { remedyFor } from '../goal/stall.ts';
import { currentStory } from '../goal/stories.ts';
import { runChecks } from '../proof/checks/run.ts';
import { detect } from '../recipe/detect.ts';
import { listSome } from '../text/clip.ts';
import { baselineCommit, takeBaselineApart } from './baseline.ts';
import { conflictNote, fetchBase, mergeConflictingBase, pushWork, withPatch } from './branch.ts';
import { type Case, findings, hear, stopFor } from './hearing.ts';
import { recordStory } from './ledger.ts';
import { answerRequests } from './replies.ts';
import type { Bench, Run } from './run.ts';

const STALL_ADVICE = 'The last turn made no progress. Change your approach, or report blocked.';

/** The rest of a checkpoint: run the checks and hear the worker's proposal. Returns why the goal should stop, if it should. */
export async function settle(run: Run, bench: Bench, turn: Turn, look: () => Promise<void>): Promise<Stop | undefined> {
  const { holding, host } = run;
  // The push was refused when the turn ended.
  if (holding.patch && holding.goal.conflicts.length === 0) turn = await takeIn(run, bench, turn);
  const baseTip = await fetchBase(run, bench.checkRunner.limits.signal);
  turn = await meetBase(run, bench, turn, baseTip);
  const subject = await caseFor(run, bench, baseTip);
  host.emit({ type: 'step', text: 'Running the checks' });
  const results = await runChecks(
    bench.checkout,
    subject.plan.checks,
    subject.baseline.checks,
    bench.checkRunner.limits,
  );
  const generated = await bench.checkout.workTree.ignoreGenerated();
  await bench.checkout.workTree.resetTo(await withPatch(run, subject.commit));
  holding.update({ checks: results.map(abridge), proof: undefined });

  const { conflicts } = holding.goal;
  const story = currentStory(holding.goal);
  // A run that died after recording a story leaves a claim that was not made for the next one.
  const isHeard = turn.proposal !== 'continue' && conflicts.length === 0 && (!story || story.id === turn.story);
  const heard = isHeard ? await hear(run, bench, subject, turn, results) : undefined;
  const isStoryMet = story && turn.proposal === 'complete' && heard?.verdict?.decision === 'accept';
  if (isStoryMet) {
    await recordStory(run, story, turn, heard);
    const { notes } = await takeIn(run, bench, { ...turn, summary: `Record ${story.id} as done` });
    turn = { ...turn, notes: [...notes, `Story ${story.id} is accepted.`] };
    if (!currentStory(holding.goal)) return settle(run, bench, turn, look);
  }
  const proof = isStoryMet ? undefined : heard;
  await look();
  // A comment that came in meanwhile may change the answer, so the worker gets it first.
  const { steering } = holding.goal;
  const hasMail =
    hasUnreadRequests(holding.goal) ||
    (steering.some(({ delivered }) => !delivered) && remaining(holding.goal).turns > 0);
  const stop = proof?.verdict?.decision === 'accept' && !hasMail ? stopFor(turn, proof) : undefined;
  // A push during the proof leaves the head unproven, so the same claim is heard again on the new commit.
  if (stop && turn.proposal === 'complete' && (await hasMoved(run)))
    return settle(run, bench, await takeIn(run, bench, turn), look);
  if (proof && stop && turn.proposal === 'complete') await answerRequests(run, proof);

  const remedy = remedyFor(holding.goal.stall);

  const settled: Turn = {
    ...turn,
    settled: true,
    checks: results.map(brief),
    gates: heard?.gates.map(({ gate, title, outcome, note }) => ({ gate, title, outcome, note })) ?? [],
    spent: holding.goal.spent,
  };
  const feedback = [
    ...turn.notes,
    ...conflictNote(conflicts),
    ...(generated.length > 0
      ? [
          `The checks generate ${listSome(generated)}, so commits leave that out. To keep one, add \`!path\` to .gitignore.`,
        ]
      : []),
    ...(proof ? findings(turn, proof) : []),
    ...(remedy === 'none' ? [] : [STALL_ADVICE]),
  ];
  holding.update({
    proof,
    feedback,
    journal: holding.goal.journal.with(-1, settled),
    outbox: [...holding.goal.outbox, turnNotice(holding.goal, turn)],
  });
  host.emit({ type: 'turn', turn: settled });
  return stop ?? (remedy === 'pause' ? { reason: 'stalled', detail: '' } : undefined);
}

async function hasMoved({ holding, remote }: Run): Promise<boolean> {
  const { pushed, branch, head } = holding.goal;
  return pushed && (await remote.fetch(`refs/heads/${branch}`)) !== head;
}

/** Pushes any work that is waiting, takes in what people pushed, and brings the worker's checkout up to date. */
async function takeIn(run: Run, { checkRunner, checkout }: Bench, turn: Turn): Promise<Turn> {
  const { holding } = run;
  const { head = '' } = holding.goal;
  let made: Partial<Turn> = {};
  const work = await pushWork(
    run,
    { head, tree: await withPatch(run, head), notes: [] },
    turn.summary,
    async (next, parent) => {
      made = { commit: next.head, changes: await run.repository.changeCounts(parent, next.head) };
    },
  );
  await checkout.workTree.resetTo(work.tree);
  await checkout.setHead(work.head, checkRunner.branch);
  return { ...turn, ...made, notes: [...turn.notes, ...work.notes] };
}

async function meetBase(run: Run, { checkout }: Bench, turn: Turn, baseTip: string): Promise<Turn> {
  const { head = '' } = run.holding.goal;
  const before = { head, tree: await withPatch(run, head), notes: [] };
  const work = await mergeConflictingBase(run, before, baseTip);
  if (work !== before) await checkout.workTree.resetTo(work.tree);
  return { ...turn, notes: [...turn.notes, ...work.notes] };
}

/** The head as it is now, against a baseline that follows any merge of the base. */
async function caseFor(run: Run, { checkRunner }: Bench, baseTip: string): Promise<Case> {
  const { holding, repository } = run;
  const commit = holding.goal.head ?? '';
  const start = await baselineCommit(run, baseTip, commit);
  if (start !== holding.goal.baseline?.commit)
    await takeBaselineApart(run, checkRunner, start, await detect(repository, start));
  const { plan, baseline } = holding.goal;
  if (!plan || !baseline) throw new Error('A turn was taken with no baseline.');
  return { checkRunner, plan, baseline, commit };
}

function brief(result: CheckResult): CheckResult {
  return { ...abridge(result), excerpt: '' };
}
