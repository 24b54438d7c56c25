import { isDeepStrictEqual } from 'node:util';
import { branchOf, startedWork } from '../../goal/state/work.ts';
import { isSetUp, runSetup, setupOf } from '../../proof/checks/setup.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { treeWithPatch } from '../branch/work.ts';
import { generatedNote, setupNote } from '../checkpoint/feedback.ts';
import { measureInPlace, measurementKey } from '../checkpoint/measure.ts';
import type { GoalRun } from '../run.ts';
import type { WorkSession } from '../session.ts';
import { type BaselineOptions, takeBaseline } from './take.ts';

/** A checkout with the work so far, which `setUp` makes ready for a turn. The baseline is taken first, if that is due. */
export async function openWorkerCheckout(
  run: GoalRun,
  options: BaselineOptions,
): Promise<Pick<WorkSession, 'checkRunner' | 'checkout'> & { setUp: () => Promise<void> }> {
  const { state, repository } = run;
  const { commit } = options;
  const { workspace, limits } = options.checkRunner;
  const open = (): Promise<SandboxedCheckout> =>
    workspace.openCheckout(branchOf(state.goal).head, state.goal.branch, limits.signal);
  const tree = await treeWithPatch(run);
  const { work } = state.goal;
  const isDue =
    work.kind !== 'started' ||
    work.baseline.commit !== commit ||
    (workspace.allowList?.followsSetup === true && !work.baseline.hosts) ||
    !isDeepStrictEqual(setupOf(work.plan.recipe), setupOf(options.checkRunner.recipe));
  // With no work yet, the baseline's checkout can go on to be the worker's.
  const shared = isDue && tree === (await repository.treeOf(commit)) ? await open() : undefined;
  const isReady = isDue && (await takeBaseline(run, { ...options, checkout: shared }));
  const { plan, baseline } = startedWork(state.goal);
  const checkRunner = isDue ? { ...options.checkRunner, recipe: plan.recipe } : options.checkRunner;

  const tracked = new Set([...(await repository.files(commit)), ...(await repository.files(tree))]);
  state.apply({
    type: 'feedback_added',
    texts: generatedNote(baseline.rewritten.filter((path) => !tracked.has(path))),
  });

  if (shared && isReady) {
    if (baseline.rewritten.length > 0) await shared.workTree.resetTo(tree);
    state.apply({ type: 'feedback_added', texts: setupNote(baseline.setupFailure) });
    return { checkRunner, checkout: shared, setUp: async () => {} };
  }
  if (shared) await workspace.closeCheckout(shared);
  const checkout = await open();
  await checkout.workTree.resetTo(tree);
  return { checkRunner, checkout, setUp: () => setUp({ ...run, checkRunner, checkout }) };
}

/** Runs `setup`, and the checks too unless their results on this work are known. */
async function setUp(session: GoalRun & Pick<WorkSession, 'checkRunner' | 'checkout'>): Promise<void> {
  const { state, repository, checkRunner, checkout } = session;
  const { measured } = state.goal;
  const { baseline } = startedWork(state.goal);
  const tree = await treeWithPatch(session);
  const generated = [...baseline.rewritten, ...(measured?.generated ?? [])];
  const isKnown = measured
    ? measured.key === (await measurementKey(session))
    : tree === (await repository.treeOf(baseline.commit));
  await checkout.workTree.ignore(generated);
  if (isSetUp(checkout)) return;
  const failure = isKnown
    ? (await runSetup(checkout, checkRunner)).failure
    : (await measureInPlace(session, baseline.checks)).setupFailure;
  if (isKnown) await checkout.workTree.discardGenerated(tree);
  state.apply({ type: 'feedback_added', texts: setupNote(failure) });
}
