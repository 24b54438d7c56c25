import { protectionMatcher } from '../../goal/contract/paths.ts';
import type { CheckPlan } from '../../goal/state/checks.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { pendingTurn } from '../../goal/state/turn.ts';
import { startedWork } from '../../goal/state/work.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { Model } from '../../model/model.ts';
import { attemptBaseline, type BaselineAttempt, type TriedRecipe } from '../../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { refuseMachineFault } from '../../proof/checks/machine-faults.ts';
import { recipeFault } from '../../proof/checks/repairs.ts';
import { withNewDependencies } from '../../proof/gates/witness/old-code.ts';
import { forgetPassingTests } from '../../proof/remembered.ts';
import { makePlan } from '../../recipe/plan.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { treeWithPatch } from '../branch/work.ts';
import { settleRecipe } from '../recipe/settle.ts';
import type { Base } from '../recipe/sources.ts';
import { type GoalRun, sinkFor } from '../run.ts';
import type { WorkSession } from '../session.ts';
import type { EarlyStart } from './early-start.ts';

export interface BaselineOptions {
  checkRunner: CheckRunner;
  commit: string;
  /** A checkout of the commit to use, in place of a fresh one. */
  checkout?: SandboxedCheckout;
  /** What it takes to find the recipe, while the goal has no plan. `commit` is people's code. */
  search?: { model: Model; commit: string; base: Base };
  /** The worker may start meanwhile. */
  early?: EarlyStart;
}

/** Takes the baseline, and fixes the plan if there is none. Returns whether `checkout` is left ready for that plan. */
export async function takeBaseline(run: GoalRun, options: BaselineOptions): Promise<boolean> {
  const { state, settings, host } = run;
  const { checkRunner, commit, checkout, search, early } = options;
  const { contract, work } = state.goal;
  host.emit({
    type: 'step',
    text: `Checking the original code at ${commit.slice(0, 7)}`,
    opens: !pendingTurn(state.goal),
  });
  let unused = checkout;
  const lend = (): SandboxedCheckout | undefined => {
    const lent = unused;
    unused = undefined;
    return lent;
  };
  let inCheckout: BaselineAttempt | undefined;
  const attemptWith = async (recipe: Recipe, tried?: TriedRecipe): Promise<BaselineAttempt> => {
    const runner = { ...checkRunner, recipe };
    const attemptIn = (place: SandboxedCheckout, load?: EarlyStart): Promise<BaselineAttempt> => {
      const plan = async (): Promise<CheckPlan> => work.plan ?? makePlan(contract, settings, recipe, place);
      return attemptBaseline(load?.watching(runner, commit) ?? runner, place, commit, plan, { load, tried });
    };
    const place = tried?.checkout ?? lend();
    const attempt = await (place
      ? attemptIn(place, early)
      : inFreshCheckout(runner, commit, (fresh) => attemptIn(fresh, early)));
    if (place) inCheckout = attempt;
    // Either the baseline ends here, or another recipe is looked for, which the worker must not disturb.
    early?.hold();
    if (!attempt.baseline.setupFailure && !recipeFault(attempt)) return attempt;
    const again = async (): Promise<BaselineAttempt> =>
      attempt.baseline.setupFailure ? inFreshCheckout(runner, commit, attemptIn) : attempt;
    return (await early?.alone(again)) ?? attempt;
  };
  // A step that is being tried has the network but none of these values, so only then does it run as the recipe would.
  const mayLend =
    early &&
    commit === checkRunner.trusted.commit &&
    commit === search?.commit &&
    settings.network !== false &&
    settings.env.length + settings['setup-env'].length === 0;

  const attempt = await (search && !work.plan
    ? settleRecipe(run, {
        ...search,
        // The branch's name would tell the model what the goal is.
        checkRunner: { ...checkRunner, branch: search.base.name },
        attempt: attemptWith,
        lend: mayLend ? lend : undefined,
        repairer: { model: search.model, onEvent: sinkFor(run, 'repair') },
        keeps: true,
        onStep: (text) => host.emit({ type: 'step', text }),
      })
    : attemptWith(checkRunner.recipe));
  await refuseMachineFault(checkRunner, attempt);
  const plan = work.plan ? attempt.plan : await withProtectionsNoted(run, attempt.plan, commit);
  checkRunner.limits.signal.throwIfAborted();
  // A `May change:` may have been approved while the checks ran.
  const mayChange = [...new Set([...plan.mayChange, ...state.goal.contract.mayChange])];
  state.apply({ type: 'baseline_taken', ...attempt, plan: { ...plan, mayChange } });
  await forgetPassingTests(run.memory, checkRunner, attempt.baseline);
  return attempt === inCheckout;
}

/** Notes the protected paths that the work has already changed, and warns of a protection that matches nothing. */
async function withProtectionsNoted(run: GoalRun, plan: CheckPlan, commit: string): Promise<CheckPlan> {
  const { state, repository, settings } = run;
  const tree = await treeWithPatch(run);
  const files = await repository.files(tree);
  state.apply({ type: 'cautions_withdrawn', topic: 'protections' });
  for (const pattern of new Set([...settings.protect, ...state.goal.contract.protect])) {
    const text = `The protection of ${listSome([pattern])} matches no file, so it only keeps one from being added.`;
    if (!files.some(protectionMatcher([pattern]))) state.apply({ type: 'caution_noted', topic: 'protections', text });
  }
  const changed = (await repository.changes(commit, tree))
    .map(({ path }) => path)
    .filter(protectionMatcher(plan.protect));
  return { ...plan, changedBefore: changed.length > 0 ? changed : undefined };
}

/** A baseline whose `setup` failed has no results. Takes it again on the old code with the work's dependencies. */
export async function completeBaseline({ state, repository, checkRunner, host }: WorkSession): Promise<void> {
  const { baseline, plan, head } = startedWork(state.goal);
  if (!baseline.setupFailure || baseline.hasNewDependencies) return;
  const tree = await withNewDependencies(repository, baseline.commit, head);
  if (tree === (await repository.treeOf(baseline.commit))) return;
  host.emit({ type: 'step', text: 'Checking the original code with the new dependencies' });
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
