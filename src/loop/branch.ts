import { pathMatcher } from '../contract/paths.ts';
import { Halt } from '../errors/errors.ts';
import type { Repository } from '../git/repository.ts';
import type { Goal } from '../goal/goal.ts';
import { BranchRefused } from '../store/goal-store.ts';
import { clip, listSome } from '../text/clip.ts';
import type { Run } from './run.ts';

const PUSH_ATTEMPTS = 3;

export interface Work {
  head: string;
  /** `head` with the work that is not committed yet. */
  tree: string;
  notes: string[];
}

export async function fetchBase({ holding, remote }: Run, signal?: AbortSignal): Promise<string> {
  const tip = await remote.fetch(`refs/heads/${holding.goal.base}`, signal);
  if (!tip)
    throw new Halt(
      'invalid_settings',
      `The base branch \`${holding.goal.base}\` does not exist, or has no commit yet.`,
    );
  return tip;
}

/** Finds the goal's branch and unfinished work as an earlier run, and people since then, left them. */
export async function openBranch(run: Run, baseTip: string, signal: AbortSignal): Promise<Work> {
  const { holding, remote, repository } = run;
  if (holding.goal.head === undefined) {
    const taken = await remote.refs(`refs/heads/${holding.goal.branch}`);
    let branch = holding.goal.branch;
    for (let suffix = 2; taken.includes(`refs/heads/${branch}`); suffix++) branch = `${holding.goal.branch}-${suffix}`;
    holding.update({ branch, head: baseTip });
    return { head: baseTip, tree: await repository.treeOf(baseTip), notes: [] };
  }
  const tip = await remote.fetch(`refs/heads/${holding.goal.branch}`, signal);
  const known = holding.goal.head;
  const head = await remote.obtain(known, signal);
  if (head) return catchUp(run, { head, tree: await withPatch(run, head), notes: [] }, tip, baseTip);

  const start = tip ?? baseTip;
  const lost = `The commit ${known.slice(0, 7)} is no longer on the server, so the work goes on from ${start.slice(0, 7)}.`;
  const tree = await withPatch(run, start).catch(() => undefined);
  holding.update({ head: start, pushed: tip !== undefined, conflicts: [], merging: undefined });
  const notes = [
    lost,
    ...(tree ? [] : ["The unfinished work did not apply there; it stays in the state ref's history as `work.patch`."]),
  ];
  return keep(run, { head: start, tree: tree ?? (await repository.treeOf(start)), notes });
}

/** `commit` with the unfinished work. */
export function withPatch({ holding, repository }: Run, commit: string): Promise<string> {
  return holding.patch ? repository.applyPatch(commit, holding.patch) : repository.treeOf(commit);
}

/** Commits the work and pushes it with the state, on top of whatever people pushed. */
export async function pushWork(
  run: Run,
  found: Work,
  summary: string,
  beforePush: (work: Work, parent: string) => Promise<void>,
): Promise<Work> {
  const { holding, remote, repository, host } = run;
  let work = await keep(run, found);
  for (let attempt = 1; ; attempt++) {
    const { branch, baseline } = holding.goal;
    work = await catchUp(run, work, await remote.fetch(`refs/heads/${branch}`), baseline?.commit ?? work.head);
    const conflicts = await stillConflicted(run, work.tree);
    holding.update({ conflicts });
    const { merging } = holding.goal;
    if (conflicts.length > 0 || !(holding.patch || merging)) return work;

    const commit = await repository.commit(
      work.tree,
      merging ? [work.head, merging] : [work.head],
      host.commitMessage(holding.goal, summary),
    );
    try {
      await beforePush({ ...work, head: commit }, work.head);
      await holding.advance({ name: branch, from: holding.goal.pushed ? work.head : undefined, to: commit });
      return { ...work, head: commit };
    } catch (error) {
      if (!(error instanceof BranchRefused)) throw error;
      if (attempt === PUSH_ATTEMPTS)
        throw new Halt('push_refused', 'The work is kept as a patch in the state.', clip(error.message, 2000));
      // GitHub may take a branch that is merely behind the base's workflows for one that changes them.
      if (/`workflows?` (?:permission|scope)/.test(error.message))
        work = await mergeBaseIn(run, work, await fetchBase(run));
    }
  }
}

/** Records unfinished work as a patch against the head, for the next save. */
export async function keep({ holding, repository }: Run, work: Work): Promise<Work> {
  const isClean = work.tree === (await repository.treeOf(work.head));
  const patch = isClean ? undefined : await repository.writePatch(work.head, work.tree);
  holding.update({ head: work.head });
  holding.patch = patch;
  return work;
}

/** Moves uncommitted work onto the branch's tip. People's commits are kept, and commits that they dropped stay dropped. */
async function catchUp(run: Run, work: Work, tip: string | undefined, baseTip: string): Promise<Work> {
  const { holding, repository } = run;
  if (tip === undefined) {
    if (!holding.goal.pushed) return work;
    await keep(run, { ...work, head: (await repository.mergeBase(baseTip, work.head)) ?? baseTip });
    holding.update({ pushed: false, display: { card: holding.goal.display.card } });
    throw new Halt('branch_deleted', 'Its work is kept as a patch in the state.');
  }
  holding.update({ pushed: true });
  if (tip === work.head) return work;

  // Both sides get the old head as their parent, which makes it the merge base even after a force-push.
  const side = async (tree: string): Promise<string> =>
    repository.commit(await repository.treeOf(tree), [work.head], 'Merge\n');
  const { tree, conflicts } = await repository.merge(await side(work.tree), await side(tip));
  const wasRewritten = (await repository.mergeBase(work.head, tip)) !== work.head;

  const note = wasRewritten
    ? `The branch was force-pushed to ${tip.slice(0, 7)}; the work goes on from there.`
    : `Merged commits that were pushed to the branch, up to ${tip.slice(0, 7)}.`;
  const merged = await keep(run, { head: tip, tree, notes: [...work.notes, note] });
  holding.update({ conflicts: [...new Set([...holding.goal.conflicts, ...conflicts])] });
  return merged;
}

/** Merges the base into the unfinished work if the two conflict, for the worker to resolve. */
export async function mergeConflictingBase(run: Run, work: Work, baseTip: string): Promise<Work> {
  const { goal } = run.holding;
  const isDue =
    goal.pushed && goal.conflicts.length === 0 && (await conflictsWithBase(run.repository, goal, work.head, baseTip));
  return isDue ? mergeBaseIn(run, work, baseTip) : work;
}

/** A conflict in a protected path is a person's to resolve, since the worker's changes there are undone. */
export async function conflictsWithBase(
  repository: Repository,
  { plan }: Goal,
  head: string,
  baseTip: string,
): Promise<boolean> {
  if (!plan || [baseTip, undefined].includes(await repository.mergeBase(head, baseTip))) return false;
  const { conflicts } = await repository.merge(head, baseTip);
  return conflicts.length > 0 && !conflicts.some(pathMatcher(plan.protect));
}

/** Brings the base into the unfinished work. A branch that was never pushed simply starts from there instead. */
async function mergeBaseIn(run: Run, work: Work, baseTip: string): Promise<Work> {
  const { holding, repository } = run;
  const { pushed, base } = holding.goal;
  if (holding.goal.merging || (await repository.mergeBase(work.head, baseTip)) === baseTip) return work;
  const { tree, conflicts } = await repository.merge(
    await repository.commit(work.tree, [work.head], 'Merge\n'),
    baseTip,
  );
  const merged = await keep(run, {
    head: pushed ? work.head : baseTip,
    tree,
    notes: [...work.notes, `Merged \`${base}\` at ${baseTip.slice(0, 7)}.`],
  });
  holding.update({ conflicts, merging: pushed ? baseTip : undefined });
  return merged;
}

async function stillConflicted({ holding, repository }: Run, tree: string): Promise<string[]> {
  if (holding.goal.conflicts.length === 0) return [];
  const texts = await repository.readAll(tree, holding.goal.conflicts);
  return [...texts].filter(([, text]) => /^(?:<{7}|>{7}) [\da-f]{40}/m.test(text)).map(([path]) => path);
}

export function conflictNote(conflicts: readonly string[]): string[] {
  return conflicts.length > 0
    ? [
        `Resolve the conflict markers in ${listSome(conflicts)}. Nothing is committed until they are gone. Where a file has none, one side deleted it or it is binary: keep or delete it.`,
      ]
    : [];
}
