import { isDeepStrictEqual } from 'node:util';
import { branchOf, startedWork } from '../../goal/state/work.ts';
import { isSetUp, runSetup, setupOf, setupText } from '../../proof/checks/setup.ts';
import { makePlan } from '../../recipe/plan.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { treeWithPatch } from '../branch/work.ts';
import { generatedNote, setupNote } from '../checkpoint/feedback.ts';
import { measureInPlace, measurementKey } from '../checkpoint/measure.ts';
import { Interruption } from '../interrupts.ts';
import type { GoalRun } from '../run.ts';
import type { WorkSession } from '../session.ts';
import type { EarlyStart } from './early-start.ts';
import { type BaselineOptions, takeBaseline } from './take.ts';

export type WorkerCheckoutOptions = BaselineOptions & Required<Pick<BaselineOptions, 'search'>>;
export type WorkerCheckout = Pick<WorkSession, 'checkRunner' | 'checkout'> & { setUp: () => Promise<void> };

/** A checkout with the work so far, which `setUp` makes ready for a turn. The baseline is taken first, if that is due. */
export async function openWorkerCheckout(
  run: GoalRun & Pick<WorkSession, 'overlap'>,
  options: BaselineOptions,
): Promise<WorkerCheckout> {
  const { state, repository, overlap } = run;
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
  const early = shared && work.kind !== 'started' ? overlap?.early : undefined;
  const signal = early ? AbortSignal.any([limits.signal, early.ended]) : limits.signal;
  const runner = { ...options.checkRunner, limits: { ...limits, signal } };
  const taken = isDue ? takeBaseline(run, { ...options, checkRunner: runner, checkout: shared, early }) : undefined;
  const started = taken && (await early?.checkoutBefore(taken));
  if (early && shared && taken && started) {
    const checkRunner = { ...options.checkRunner, recipe: started.recipe };
    const baseline = taken.finally(() => void workspace.closeCheckout(shared));
    await startEarly(run, early, { checkRunner, checkout: started.checkout }, commit, baseline);
    return { checkRunner, checkout: started.checkout, setUp: async () => {} };
  }
  const isReady = await taken;
  const { plan, baseline } = startedWork(state.goal);
  const checkRunner = isDue ? { ...options.checkRunner, recipe: plan.recipe } : options.checkRunner;
  await noteGenerated(run, tree);

  if (shared && isReady) {
    if (baseline.rewritten.length > 0) await shared.workTree.resetTo(tree);
    state.apply({ type: 'feedback_added', texts: setupNote(baseline.setupFailure) });
    return { checkRunner, checkout: shared, setUp: async () => {} };
  }
  if (shared) await workspace.closeCheckout(shared);
  const installed = await early?.take(checkRunner);
  const checkout = installed ?? (await open());
  await checkout.workTree.resetTo(tree);
  return { checkRunner, checkout, setUp: () => setUp({ ...run, checkRunner, checkout }) };
}

/** Tells the worker of the new files that the baseline's run has left. */
async function noteGenerated({ state, repository }: GoalRun, tree: string): Promise<void> {
  const { commit, rewritten } = startedWork(state.goal).baseline;
  const tracked = new Set([...(await repository.files(commit)), ...(await repository.files(tree))]);
  state.apply({ type: 'feedback_added', texts: generatedNote(rewritten.filter((path) => !tracked.has(path))) });
}

/** Gives the goal a plan to start by, and has the checkout follow the real baseline when that is `taken`. */
async function startEarly(
  run: GoalRun,
  early: EarlyStart,
  { checkRunner: { recipe }, checkout }: Pick<WorkSession, 'checkRunner' | 'checkout'>,
  commit: string,
  taken: Promise<unknown>,
): Promise<void> {
  const { state, settings, host } = run;
  const follow = async (): Promise<void> => {
    await taken;
    const { plan, baseline } = startedWork(state.goal);
    if (!isDeepStrictEqual(setupOf(plan.recipe), setupOf(recipe))) {
      host.emit({ type: 'step', text: 'The recipe has changed, so the worker carries on in a new checkout' });
      throw new Interruption();
    }
    await checkout.workTree.ignore(baseline.rewritten);
    await noteGenerated(run, commit);
    state.apply({ type: 'feedback_added', texts: setupNote(baseline.setupFailure) });
  };
  early.expect(follow(), checkout);
  const plan = await makePlan(state.goal.contract, settings, recipe, checkout);
  if (state.goal.work.kind === 'started') return;
  const baseline = { commit, setup: setupText(recipe), notes: [], checks: [], rewritten: [], isPending: true as const };
  state.apply({ type: 'baseline_taken', plan, baseline });
  host.emit({ type: 'step', text: 'The worker starts while the checks of the original code are running' });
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
