import type { Check, CheckResult } from '../goal/evidence.ts';
import { excerptOf } from '../goal/failure.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Room } from '../workspace/room.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type CheckLimits, runChecks } from './checks.ts';

/** What it takes to try a commit out. */
export interface Lab {
  workspace: Workspace;
  repository: Repository;
  branch: string;
  setup: string;
  limits: CheckLimits;
}

export interface Trial {
  /** The output of a `setup` that failed. No check ran then. */
  setupFailure?: string;
  checks: CheckResult[];
  /** Files that `setup` and the checks created, changed or deleted. */
  rewritten: string[];
}

/** Returns the output of a failure. `setup` always has the network. */
export async function runSetup(room: Room, { setup, limits }: Lab): Promise<string | undefined> {
  if (setup === '') return undefined;
  const { exitCode, timedOut, output } = await room.run(setup, { ...limits, strict: true, network: true });
  return exitCode === 0
    ? undefined
    : `${excerptOf(output)}\n[${timedOut ? 'Timed out' : `Exit code ${exitCode}`}]`.trim();
}

export async function rewrittenIn(room: Room, { repository }: Lab, commit: string): Promise<string[]> {
  const { tree } = await room.checkout.snapshot();
  return (await repository.changes(commit, tree)).map(({ path }) => path);
}

async function tryInRoom(
  room: Room,
  lab: Lab,
  commit: string,
  checks: readonly Check[],
  baseline: readonly CheckResult[],
): Promise<Trial> {
  const setupFailure = await runSetup(room, lab);
  if (setupFailure) return { setupFailure, checks: [], rewritten: [] };
  return {
    checks: await runChecks(room, checks, baseline, lab.limits),
    rewritten: await rewrittenIn(room, lab, commit),
  };
}

export async function inFreshRoom<T>(
  { workspace, branch }: Lab,
  commit: string,
  work: (room: Room) => Promise<T>,
): Promise<T> {
  const room = await workspace.openRoom(commit, branch);
  try {
    return await work(room);
  } finally {
    await workspace.closeRoom(room);
  }
}

/** Runs `setup` and the checks on a tree that was put together for the proof. */
export async function tryTree(
  lab: Lab,
  tree: string,
  parent: string,
  checks: readonly Check[],
  baseline: readonly CheckResult[],
): Promise<Trial> {
  const commit = await lab.repository.commit(tree, [parent], 'Proof\n');
  return inFreshRoom(lab, commit, (room) => tryInRoom(room, lab, commit, checks, baseline));
}
