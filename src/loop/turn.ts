import { createHash } from 'node:crypto';
import { addMeters } from '../budget/limits.ts';
import { redact } from '../git/redact.ts';
import { type Turn, turnNotice } from '../goal/goal.ts';
import { afterTurn, isNote, remedyFor } from '../goal/stall.ts';
import { currentStory } from '../goal/stories.ts';
import { undoProtected } from '../proof/gates/protected.ts';
import { RENEWAL_MS } from '../store/lease.ts';
import { listSome } from '../text/clip.ts';
import type { Assignment, TurnResult } from '../worker/worker.ts';
import { keep, pushWork, type Work } from './branch.ts';
import { recapOf } from './recap.ts';
import type { Bench, Run } from './run.ts';

/**
 * One stretch of work, then a commit and a push. However the turn ends, its work is saved before the cause is thrown.
 * Returns what stopped the worker, if its last proposal still deserves a hearing.
 */
export async function takeTurn(
  run: Run,
  bench: Bench,
  assignment: Pick<Assignment, 'mailbox' | 'signal'>,
): Promise<TurnResult['halt']> {
  const { holding, host } = run;

  const before = holding.goal.spent;
  host.emit({ type: 'step', text: `Turn ${before.turns}` });

  const stopSnapshots = keepTakingSnapshots(run, bench);
  let result: TurnResult = {
    proposal: 'continue',
    summary: '',
    mentioned: [],
    worked: true,
    note: 'The turn was cut short.',
  };
  let interruption: unknown;
  try {
    result = await bench.worker.takeTurn({
      ...assignment,
      goal: () => holding.goal,
      fresh: holding.goal.conditions?.isFresh || remedyFor(holding.goal.stall) === 'fresh_context',
      recap: () => recapOf(run),
    });
  } catch (error) {
    interruption = error;
  }
  await stopSnapshots();
  holding.lost.throwIfAborted();
  const { conditions } = holding.goal;
  if (result.isUnmetered && conditions) holding.update({ conditions: { ...conditions, isUnmetered: true } });

  const wasCutShort =
    interruption !== undefined || (result.halt !== undefined && !result.halt.reason.startsWith('max_'));
  const nothingHappened = result.halt !== undefined && !result.worked;
  if (!nothingHappened) await commitTurn(run, bench, result, wasCutShort);
  // The goal stops here, so a turn that cost nothing can be given back without risk of a loop.
  else if (holding.goal.spent.tokens === before.tokens)
    holding.update({ spent: addMeters(holding.goal.spent, { turns: -1 }) });
  if (wasCutShort || nothingHappened) throw interruption ?? result.halt;
  return result.halt;
}

async function commitTurn(run: Run, { checkout }: Bench, result: TurnResult, wasCutShort: boolean): Promise<void> {
  const { holding, repository } = run;
  const found = await collect(run, checkout);
  const { journal, spent, stall, feedback } = holding.goal;
  const { proposal, summary, changedTests } = result;
  const turn: Turn = {
    number: spent.turns,
    proposal,
    summary,
    changedTests,
    story: currentStory(holding.goal)?.id,
    settled: wasCutShort,
    checks: [],
    gates: [],
    notes: [],
    spent,
  };
  const record = (work: Work, fields: Partial<Turn> = {}): void => {
    const notes = [...(result.note ? [result.note] : []), ...work.notes];
    holding.update({ journal: [...journal, { ...turn, notes, ...fields }] });
  };
  holding.update({
    feedback: wasCutShort ? feedback : [],
    stall: wasCutShort ? stall : afterTurn(stall, ...(await progressOf(run, found.tree, result.mentioned))),
  });

  record(found);
  const pushed = await pushWork(
    run,
    found,
    turn.story ? `${turn.story}: ${summary}` : summary,
    async (work, parent) => {
      record(work, { commit: work.head, changes: await repository.changeCounts(parent, work.head) });
    },
  ).catch((error: unknown) => {
    record(found);
    throw error;
  });
  if (holding.goal.journal.at(-1)?.commit === undefined) record(pushed);
  if (wasCutShort)
    return holding.update({
      outbox: [...holding.goal.outbox, turnNotice(holding.goal, turn)],
    });
  await checkout.workTree.resetTo(pushed.tree);
  await checkout.setHead(pushed.head, holding.goal.branch);
}

/** The tree in the checkout, less what may not be committed. */
async function collect({ holding, repository, secrets }: Run, checkout: Bench['checkout']): Promise<Work> {
  const { head = '', merging, baseline, plan } = holding.goal;
  const snapshot = await checkout.workTree.snapshot();
  // What a merge of the base brought in is not the worker's doing.
  const given = merging ? (await repository.merge(head, merging)).tree : head;
  const allowed = await undoProtected(
    repository,
    { baseline: baseline?.commit ?? head, head, given, tree: snapshot.tree },
    plan ?? { protect: [] },
  );
  const masked = await redact(repository, head, allowed.tree, secrets);
  const notes = [
    allowed.paths.length > 0 && `Changes to protected paths were undone: ${listSome(allowed.paths)}.`,
    masked.paths.length > 0 && `A secret was taken out of ${listSome(masked.paths)} before the commit.`,
    ...snapshot.leftOut.slice(0, 10).map(({ path, why }) => `${listSome([path])} was left out of the commit: ${why}.`),
  ];
  return { head, tree: masked.tree, notes: notes.filter((note) => note !== false) };
}

async function progressOf(
  { holding, repository }: Run,
  tree: string,
  mentioned: readonly string[],
): Promise<[string, string[]]> {
  const changes = (await repository.changes(holding.goal.baseline?.commit ?? tree, tree)).filter(
    ({ path }) => !isNote(path),
  );
  if (changes.length > 0) return [createHash('sha256').update(JSON.stringify(changes)).digest('hex').slice(0, 16), []];
  const files = new Set(await repository.files(tree));
  return ['', mentioned.filter((word) => files.has(word))];
}

/** Unfinished work goes up with each renewal of the lease. Returns a function that ends it. */
function keepTakingSnapshots(run: Run, { checkout }: Bench): () => Promise<unknown> {
  let taking: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    // Files can vanish under a snapshot of a running command. The next one will do.
    taking = taking.then(async () => keep(run, await collect(run, checkout))).catch(() => {});
    void taking.then(() => run.holding.save()).catch(() => {});
  }, RENEWAL_MS);
  return () => {
    clearInterval(timer);
    return taking;
  };
}
