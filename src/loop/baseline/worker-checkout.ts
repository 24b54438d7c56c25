import { isDeepStrictEqual } from 'node:util';
import { workTree } from '../../branch/work.ts';
import { pendingTurn } from '../../goal/turn.ts';
import { branchOf, startedWork } from '../../goal/work.ts';
import { runSetup, setupOf } from '../../proof/checks/setup.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { generatedNote, setupNote } from '../checkpoint/feedback.ts';
import { measure } from '../checkpoint/measure.ts';
import type { GoalRun, WorkSession } from '../run.ts';
import { type BaselineOptions, takeBaseline } from './take.ts';

/** A checkout with its `setup` and the work so far. The baseline is taken first, if that is due. */
export async function openWorkerCheckout(
  run: GoalRun,
  options: BaselineOptions,
): Promise<Pick<WorkSession, 'checkRunner' | 'checkout'>> {
  const { state, repository } = run;
  const { commit } = options;
  const { workspace } = options.checkRunner;
  const open = (): Promise<SandboxedCheckout> => workspace.openCheckout(branchOf(state.goal).head, state.goal.branch);
  const tree = await workTree(run);
  const { work } = state.goal;
  const isDue =
    work.kind !== 'started' ||
    work.baseline.commit !== commit ||
    !isDeepStrictEqual(setupOf(work.plan.recipe), setupOf(options.checkRunner.recipe));
  // With no work yet, the baseline's checkout can go on to be the worker's.
  const shared = isDue && tree === (await repository.treeOf(commit)) ? await open() : undefined;
  const wasRepaired = isDue && (await takeBaseline(run, { ...options, checkout: shared }));
  const { plan, baseline } = startedWork(state.goal);
  const checkRunner = isDue ? { ...options.checkRunner, recipe: plan.recipe } : options.checkRunner;

  const tracked = new Set(isDue ? await repository.files(commit) : baseline.rewritten);
  state.apply({
    type: 'feedback_added',
    texts: generatedNote(baseline.rewritten.filter((path) => !tracked.has(path))),
  });

  if (shared && !wasRepaired) {
    if (baseline.rewritten.length > 0) await shared.workTree.resetTo(tree);
    state.apply({ type: 'feedback_added', texts: setupNote(baseline.setupFailure) });
    return { checkRunner, checkout: shared };
  }
  if (shared) await workspace.closeCheckout(shared);
  const checkout = await open();
  await checkout.workTree.resetTo(tree);
  if (pendingTurn(state.goal)) {
    // A checkpoint that is due runs the checks itself, and reports a `setup` that fails.
    await runSetup(checkout, checkRunner);
    await checkout.workTree.discardGenerated(tree);
  } else {
    const { setupFailure } = await measure({ ...run, checkRunner, checkout });
    state.apply({ type: 'feedback_added', texts: setupNote(setupFailure) });
  }
  return { checkRunner, checkout };
}
