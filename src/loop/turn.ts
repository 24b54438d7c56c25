import { hash } from 'node:crypto';
import type { Mailbox } from '../agents/agent.ts';
import type { TurnPrompt } from '../agents/worker/prompts.ts';
import type { TurnResult } from '../agents/worker/worker.ts';
import { remaining } from '../goal/budget/limits.ts';
import type { Goal, Stall } from '../goal/state/goal.ts';
import { describeLeftOut } from '../goal/state/left-out.ts';
import { isNote, remedyFor, withTurnCounted } from '../goal/state/stall.ts';
import { presentRefusals, presentTakeover, TAKEOVER_CAUSES } from '../goal/state/takeover.ts';
import { startedWork } from '../goal/state/work.ts';
import { RENEWAL_MS } from '../goal/store/lease.ts';
import { Halt } from '../lib/errors/errors.ts';
import { clip, clipMiddle, listSome } from '../lib/text/clip.ts';
import type { Snapshot } from '../sandbox/tree/work-tree.ts';
import { type CollectedWork, collectWork } from './branch/collect.ts';
import { extendEarlierPatches, findSettledPaths } from './branch/left-out.ts';
import { applySubmodules, readSubmodules, type Submodules } from './branch/submodules.ts';
import { branchWith, savePatch, treeWithPatch } from './branch/work.ts';
import { readWorkerHistory, type WorkerHistory } from './branch/worker-history.ts';
import { ANSWERED_WITH_CHANGES, claimFor } from './checkpoint/claim.ts';
import { pushTurn } from './checkpoint/sync.ts';
import { modeOf } from './modes/index.ts';
import type { WorkSession } from './session.ts';

const LONGEST_DIFF = 200_000;

const CUT_SHORT: TurnResult = {
  proposal: 'continue',
  summary: '',
  mentioned: [],
  worked: true,
  note: 'The turn was cut short.',
};

/**
 * One stretch of the worker's work. However it ends, the work is saved before the cause is thrown.
 * Returns the limit that stopped the worker, if one did: its last claim is still tested then.
 */
export async function takeTurn(session: WorkSession, mailbox: Mailbox): Promise<Halt | undefined> {
  const { state, lease, host } = session;
  const before = state.goal.spent;
  host.emit({ type: 'step', text: `Turn ${before.turns}`, opens: true, startsTurn: true });
  const start = session.settings.transcript ? await treeWithPatch(session) : undefined;
  const submodules = await readSubmodules(session);
  const { result, interruption } = await runWorker(session, mailbox);
  lease.lost.throwIfAborted();
  const { conditions, spent } = state.goal;
  if (result.isUnmetered && conditions)
    state.apply({ type: 'run_configured', conditions: { ...conditions, isUnmetered: true } });

  const { halt } = result;
  if (halt && !result.worked && !(halt.reason.startsWith('max_') && modeOf(state.goal).hasWorkToProve?.(state.goal))) {
    // The goal stops here, so a turn that cost nothing can be given back without risk of a loop.
    if (spent.tokens === before.tokens) state.apply({ type: 'turn_refunded' });
    throw halt;
  }
  const stopping = interruption ?? (halt?.reason.startsWith('max_') ? undefined : halt);
  const failure = await saveTurn(session, result, stopping !== undefined, submodules);
  if (start) await showDiff(session, start);
  const cause = stopping ?? failure;
  if (cause === undefined) return halt;
  await pushTurn(session).finally(() => state.apply({ type: 'turn_cut_short' }));
  throw cause;
}

/** Gives a turn whose run died its entry in the journal, with the work that it had saved. */
export async function endTurnUnworked(session: WorkSession): Promise<void> {
  await session.worker();
  const failure = await saveTurn(session, CUT_SHORT, true, await readSubmodules(session));
  if (failure !== undefined) throw failure;
}

async function showDiff(session: WorkSession, start: string): Promise<void> {
  const { repository, host, secrets } = session;
  const tree = await treeWithPatch(session);
  const diff = tree === start ? '' : await repository.diff(start, tree).catch(() => 'The diff is too large to show.');
  if (diff !== '') host.emit({ type: 'diff', text: clipMiddle(secrets.mask(diff), LONGEST_DIFF) });
}

/** Unfinished work goes up with each renewal of the lease meanwhile. */
async function runWorker(
  session: WorkSession,
  mailbox: Mailbox,
): Promise<{ result: TurnResult; interruption?: unknown }> {
  const { state, clock, worker, checkout } = session;
  const ended = new AbortController();
  const overtime = new AbortController();
  const signal = AbortSignal.any([session.signal, overtime.signal]);
  let snapshot: Promise<unknown> | undefined;
  try {
    using _snapshots = clock.every(RENEWAL_MS, () => {
      // Files can vanish under a snapshot of a running command. The next one will do.
      snapshot ??= saveUnfinishedWork(session, ended.signal)
        .catch(() => {})
        .finally(() => (snapshot = undefined));
    });
    using _deadline = clock.every(1000, () => {
      const reserve = modeOf(state.goal).reserve?.(state.goal);
      if (reserve && remaining(state.goal).minutes <= reserve) overtime.abort(new Halt('max_minutes'));
    });
    const fresh = state.goal.conditions?.isFresh || remedyFor(state.goal.stall) === 'fresh_context';
    const prompt = await promptFor(session);
    return { result: await (await worker()).takeTurn({ goal: () => state.goal, fresh, prompt, mailbox, signal }) };
  } catch (interruption) {
    const isOvertime = overtime.signal.aborted && !session.signal.aborted;
    return isOvertime
      ? { result: { ...CUT_SHORT, halt: new Halt('max_minutes') } }
      : { result: CUT_SHORT, interruption };
  } finally {
    ended.abort();
    // The worker can make a process do anything, so none may be running while its work is measured.
    await checkout.processes.endTurn();
    await snapshot;
  }
}

async function saveUnfinishedWork(session: WorkSession, signal: AbortSignal): Promise<void> {
  if (session.state.task.onlyReads) return;
  const { tree } = await collectWork(session, await session.checkout.workTree.liveSnapshot(signal));
  await savePatch(session, tree);
  session.lease.renew();
}

/** The task, with what git and the goal's mode say of the work so far. The size does not grow with the goal. */
async function promptFor({ state, repository }: WorkSession): Promise<TurnPrompt> {
  const { goal, task } = state;
  const { head, baseline } = startedWork(goal);
  const changed = (await repository.changes(baseline.commit, head)).map(({ path }) => path);
  const recap = `Changed so far (git diff ${baseline.commit.slice(0, 12)}): ${clip(listSome(changed, 20), 1000)}`;
  const ofMode = (await modeOf(goal).prompt?.(goal, repository)) ?? [];
  return { task: task.text, sections: [changed.length > 0 && recap, takeoverText(goal), ...ofMode] };
}

function takeoverText(goal: Goal): string | undefined {
  const takeover = presentTakeover(goal);
  if (!takeover) return undefined;
  return [
    `# You took over at turn ${takeover.turn}`,
    `Another model worked until then, and ${TAKEOVER_CAUSES[takeover.reason]}. Keep what is sound of its work, replace the rest, and check what its summaries say.`,
    ...presentRefusals(goal).map(({ turn, note }) => `Refused in turn ${turn}. ${clip(note, 600)}`),
  ].join('\n');
}

type TurnsWork = CollectedWork &
  Omit<WorkerHistory, 'staged'> &
  Pick<Snapshot, 'generated' | 'gone'> & { failure?: unknown };

/** If the checkout cannot be read at all, the work is what the latest renewal saved. */
async function workOfTurn(session: WorkSession, submodules: Submodules): Promise<TurnsWork> {
  const { checkout, state } = session;
  const unchanged = { notes: [], leftOut: [], generated: [], gone: [], commits: [] };
  if (state.task.onlyReads) return { ...unchanged, tree: await treeWithPatch(session) };
  try {
    const { staged, ...history } = await readWorkerHistory(session, checkout);
    const snapshot = await applySubmodules(session, await checkout.workTree.snapshot(staged), submodules);
    return { ...snapshot, ...history, ...(await collectWork(session, snapshot, history.merge?.branch.merging)) };
  } catch (failure) {
    const notes = ['The checkout could not be read, so the changes since the latest save are not in the commit.'];
    state.apply({ type: 'caution_noted', text: `In turn ${state.goal.spent.turns}: ${notes.join()}` });
    return { ...unchanged, tree: await treeWithPatch(session), notes, failure };
  }
}

/**
 * The journal's entry and the work are one event, so no save can hold one without the other. Returns what kept the
 * checkout from being read, if anything did.
 */
async function saveTurn(
  session: WorkSession,
  result: TurnResult,
  wasCutShort: boolean,
  submodules: Submodules,
): Promise<unknown> {
  const { state, repository } = session;
  const { tree, notes, leftOut, generated, gone, commits, merge, failure } = await workOfTurn(session, submodules);
  const committed = await findSettledPaths(repository, state.goal.leftOut, startedWork(state.goal).head, tree);
  const patches = await extendEarlierPatches(repository, tree, state.goal.leftOut, leftOut);
  if (merge) notes.push(`Merged \`${merge.name}\` at ${merge.branch.merging?.slice(0, 7)}.`);
  const stall = wasCutShort ? state.goal.stall : await stallAfter(session, tree, result.mentioned);
  const branch = await branchWith(session, tree, merge?.branch);
  const claim = await claimFor(session, result);
  if (claim.proposal === 'answered' && branch.patch && !state.task.onlyReads) notes.push(ANSWERED_WITH_CHANGES);
  const { commitMessage, note } = result;
  const { spent } = state.goal;
  const entry = {
    number: spent.turns,
    model: state.goal.conditions?.model,
    part: state.task.part?.id,
    commits: commits.length > 0 ? commits : undefined,
    subject: (commits.find(({ isMerge }) => !isMerge)?.message ?? commitMessage)?.split('\n', 1)[0],
    merged: merge?.name,
    leftOut: describeLeftOut(generated.map((path) => ({ path, why: '`setup` or a check generates it' }))),
    spent,
    notes: note ? [note, ...notes] : notes,
  };
  state.apply({
    type: 'turn_ended',
    branch,
    stall,
    leftOut: patches,
    settled: [...gone, ...committed],
    turn: { phase: 'saved', ...claim, ...entry },
  });
  return failure;
}

async function stallAfter(
  { state, repository }: WorkSession,
  tree: string,
  mentioned: readonly string[],
): Promise<Stall> {
  const changes = await repository.changes(startedWork(state.goal).baseline.commit, tree);
  const progress = changes.filter(({ path }) => !isNote(path));
  if (progress.length > 0)
    return withTurnCounted(state.goal.stall, hash('sha256', JSON.stringify(progress)).slice(0, 16), []);
  const files = new Set(await repository.files(tree));
  const filesRead = mentioned.filter((word) => files.has(word));
  return withTurnCounted(state.goal.stall, '', filesRead);
}
