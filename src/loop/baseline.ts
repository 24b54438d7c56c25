import { Halt } from '../goal/errors.ts';
import { abridge } from '../goal/evidence.ts';
import { measureBaseline } from '../proof/baseline.ts';
import type { Detected } from '../proof/detect.ts';
import { makePlan } from '../proof/plan.ts';
import { inFreshRoom, type Lab } from '../proof/trial.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Room } from '../workspace/room.ts';
import type { Run } from './run.ts';

/** The commit that the work is measured against: where it started, or the base as last merged in. */
export async function baselineCommit(
  { holding, repository, remote }: Run,
  baseTip: string,
  head: string,
): Promise<string> {
  const fork = await repository.mergeBase(baseTip, head);
  if (!fork)
    throw new Halt(
      'unsupported_repository',
      `\`${holding.goal.branch}\` shares no history with \`${holding.goal.base}\`.`,
    );
  const { adopted, baseline } = holding.goal;
  if (adopted && (await remote.obtain(adopted))) return withBase(repository, adopted, fork);
  const known = baseline?.commit;
  if (!known || !(await repository.resolve(`${known}^{commit}`))) return fork;
  // Once the goal's own commits have been merged into the base, the fork point would hide them from the proof.
  const stillFits =
    (await repository.mergeBase(known, head)) === known &&
    (fork === head || (await repository.mergeBase(fork, known)) === fork);
  return stillFits ? known : fork;
}

/** A person's tests and the base's newer ones both bind the worker, so the baseline is their merge. It is never pushed. */
async function withBase(repository: Repository, theirs: string, fork: string): Promise<string> {
  if ((await repository.mergeBase(theirs, fork)) === fork) return theirs;
  const { tree, conflicts } = await repository.merge(theirs, fork);
  const unresolved = (await repository.changes(theirs, tree)).filter(({ path }) => conflicts.includes(path));
  return repository.commit(await repository.undo(tree, unresolved), [theirs, fork], 'Baseline\n', '@1 +0000');
}

/** Takes the baseline in a room that holds `commit`. The first one also fixes the plan. */
export async function takeBaseline(
  { holding, settings, host }: Run,
  lab: Lab,
  room: Room,
  commit: string,
  detected: Detected,
): Promise<void> {
  host.emit({ type: 'step', text: `Taking the baseline at ${commit.slice(0, 7)}` });
  const { plan, baseline } = await measureBaseline(
    lab,
    room,
    commit,
    () => holding.goal.plan ?? makePlan(holding.goal.contract, settings, detected, room),
  );
  holding.update({ plan, baseline, checks: baseline.checks.map(abridge) });
}

export function takeBaselineApart(run: Run, lab: Lab, commit: string, detected: Detected): Promise<void> {
  return inFreshRoom(lab, commit, (room) => takeBaseline(run, lab, room, commit, detected));
}
