import { startedWork } from '../../goal/state/work.ts';
import { attemptBaseline } from '../../proof/checks/baseline.ts';
import { inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { withNewDependencies } from '../../proof/gates/witness/old-code.ts';
import type { WorkSession } from '../session.ts';

/** A baseline whose `setup` failed knows nothing of the checks. The old code with the work's dependencies may. */
export async function completeBaseline({ state, repository, checkRunner, host }: WorkSession): Promise<void> {
  const { baseline, plan, head } = startedWork(state.goal);
  if (!baseline.setupFailure || baseline.hasNewDependencies) return;
  const tree = await withNewDependencies(repository, baseline.commit, head);
  if (tree === (await repository.treeOf(baseline.commit))) return;
  host.emit({ type: 'step', text: 'Taking the baseline with the new dependencies' });
  const commit = await repository.commit(tree, [baseline.commit], 'Baseline\n');
  const attempt = await inFreshCheckout(checkRunner, commit, (checkout) =>
    attemptBaseline(checkRunner, checkout, commit, async () => plan),
  );
  if (attempt.baseline.setupFailure) return;
  const { checks, rewritten } = attempt.baseline;
  // The worker chose those dependencies, so they cannot take a check off the plan.
  if (checks.length < baseline.checks.length) return;
  state.apply({
    type: 'baseline_taken',
    plan: attempt.plan,
    baseline: { ...baseline, checks, rewritten, hasNewDependencies: true },
  });
}
