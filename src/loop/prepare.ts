import { hookRules, readConventions } from '../agents/worker/conventions.ts';
import { layoutOf } from '../agents/worker/prompts.ts';
import type { Worker } from '../agents/worker/worker.ts';
import { EMPTY_RECIPE } from '../goal/state/recipe.ts';
import { branchOf } from '../goal/state/work.ts';
import { MASK } from '../lib/text/secrets.ts';
import { withSettings } from '../recipe/from-settings.ts';
import { hasPages } from '../sandbox/browser/sign.ts';
import { reuseAsBaseline, roundStart } from './baseline/accepted.ts';
import { fetchBase, followRewrite } from './baseline/follow-base.ts';
import { trustedCodeOf } from './baseline/trusted.ts';
import { openWorkerCheckout } from './baseline/worker-checkout.ts';
import { makeAcceptedCommit } from './branch/accepted.ts';
import { findForkPoint } from './branch/fork-point.ts';
import { mergeBaseIfConflicting } from './branch/merge.ts';
import { openBranch } from './branch/open.ts';
import { fetchNamedBranches } from './branch/worker-history.ts';
import { openCheckRunner } from './check-runner.ts';
import { conflictNote } from './checkpoint/feedback.ts';
import type { Interrupts } from './interrupts.ts';
import { conditionsOf, openModels, requireLaterModels, workerOf } from './models.ts';
import { modeOf } from './modes/index.ts';
import { sinkFor } from './run.ts';
import type { WorkRun, WorkSession } from './session.ts';
import { openWorker } from './worker/open.ts';

const LONGEST_TEMPLATE = 12_000;

/** Everything before the first turn. Whatever is wrong with the set-up is found here. */
export async function prepare(run: WorkRun, interrupts: Interrupts): Promise<WorkSession> {
  const { state, settings, repository, host, secrets } = run;
  const { signal } = interrupts;
  // The sandbox gets ready meanwhile. If it cannot be had, that is raised where it is first needed.
  run.workspace().catch(() => {});
  const [models, baseTip] = await Promise.all([openModels(run), fetchBase(run, signal)]);
  const conditions = {
    ...conditionsOf(state.goal, models),
    sandboxed: settings.sandbox,
    engine: settings.engine,
    isFresh: settings.mode === 'fresh' || state.task.isFresh === true,
    isUnmetered: state.goal.conditions?.isUnmetered ?? false,
    network: Array.isArray(settings.network) ? settings.network : undefined,
    transcriptRun: settings.transcript ? run.holder.run : undefined,
  };
  state.apply({ type: 'run_configured', conditions });
  run.account.requireRoom(workerOf(state.goal, models).guard.costOfSmallCall);
  await requireLaterModels(models, signal);
  // A command that held a secret of the workflow's was stored masked, and must never be run like that.
  if (JSON.stringify(state.goal.work.plan)?.includes(MASK)) state.apply({ type: 'plan_dropped' });
  if (state.goal.work.kind !== 'started') await host.checkPermissions(state.goal);

  await openBranch(run, baseTip, signal);
  const { onlyReads, defersBase } = state.task;
  const messageRules = onlyReads ? [] : ((await host.checkRules?.(state.goal)) ?? []);
  if (!onlyReads && !defersBase) {
    await followRewrite(run, baseTip);
    await mergeBaseIfConflicting(run, baseTip);
  }
  const fork = await findForkPoint(run, baseTip);
  // The guides and the recipe are people's, so they come from before any work, and never from a fork.
  const adopted = state.goal.fork ? undefined : state.goal.adopted;
  const start = await makeAcceptedCommit(run, { adopted, fork });
  const commit = await roundStart(run, state, fork);
  if (commit !== state.goal.work.baseline?.commit) await reuseAsBaseline(run, commit);
  const files = await repository.files(start);
  const [conventions, namesBranch] = await Promise.all([
    readConventions(repository, start, files),
    fetchNamedBranches(run, signal),
  ]);
  state.apply({ type: 'template_read', text: conventions.template?.text.slice(0, LONGEST_TEMPLATE) });
  const { base, branch, work } = state.goal;
  // The plan keeps the recipe, so only the settings can change it once the work has begun.
  const recipe = work.plan
    ? { ...withSettings(settings, work.plan.recipe), checks: work.plan.recipe.checks }
    : EMPTY_RECIPE;
  const { allowList } = await run.workspace();
  if (allowList?.followsSetup) for (const known of work.baseline?.hosts ?? []) allowList.learnt.add(known);
  if (allowList) allowList.onRefusal = (address) => state.apply({ type: 'host_refused', address });
  const trusted = await trustedCodeOf(run, baseTip);
  const openCheckout = modeOf(state.goal).openCheckout ?? openWorkerCheckout;
  const { checkRunner, checkout, setUp } = await openCheckout(run, {
    checkRunner: await openCheckRunner(run, recipe, { branch, trusted }, signal),
    commit,
    search: {
      model: models.worker,
      commit: adopted ?? trusted.commit,
      base: { name: base, tip: baseTip },
    },
  });
  const pollInbox = (): Promise<void> => interrupts.pollInbox();
  const session = { ...run, signal, pollInbox, checkRunner, checkout, verifier: models.verifier };
  state.apply({ type: 'feedback_added', texts: conflictNote(branchOf(state.goal).conflicts) });

  const commandSeconds = checkRunner.limits.seconds;
  const present = await repository.files(commit);
  const open = async (): Promise<Worker> => {
    await setUp();
    const commitRules = [...messageRules, ...hookRules(files, checkout)];
    return openWorker(session, models, {
      checkout,
      surroundings: { conventions, layout: layoutOf(present), hasPages: hasPages(present), commitRules, namesBranch },
      commandSeconds,
      secrets,
      onEvent: sinkFor(run, 'worker'),
    });
  };
  let opening: Promise<Worker> | undefined;
  return { ...session, worker: () => (opening ??= open()) };
}
