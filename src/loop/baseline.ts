import { Halt } from '../errors/errors.ts';
import type { Repository } from '../git/repository.ts';
import { abridge } from '../goal/evidence.ts';
import { measureBaseline } from '../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../proof/checks/check-runner.ts';
import type { Detected } from '../recipe/detect.ts';
import { makePlan } from '../recipe/plan.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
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

/** Takes the baseline in a checkout that holds `commit`. The first one also fixes the plan. */
export async function takeBaseline(
  { holding, settings, host }: Run,
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  commit: string,
  detected: Detected,
): Promise<void> {
  host.emit({ type: 'step', text: `Taking the baseline at ${commit.slice(0, 7)}` });
  const { plan, baseline } = await measureBaseline(
    checkRunner,
    checkout,
    commit,
    () => holding.goal.plan ?? makePlan(holding.goal.contract, settings, detected, checkout),
  );
  holding.update({ plan, baseline, checks: baseline.checks.map(abridge) });
}

export function takeBaselineApart(
  run: Run,
  checkRunner: CheckRunner,
  commit: string,
  detected: Detected,
): Promise<void> {
  return inFreshCheckout(checkRunner, commit, (checkout) => takeBaseline(run, checkRunner, checkout, commit, detected));
}
