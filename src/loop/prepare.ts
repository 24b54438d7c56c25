import { Halt } from '../errors/errors.ts';
import type { Repository } from '../git/repository.ts';
import { abridge } from '../goal/evidence.ts';
import { type CheckRunner, runSetup } from '../proof/checks/check-runner.ts';
import { runChecks } from '../proof/checks/run.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import type { Settings } from '../settings/settings.ts';
import { listSome } from '../text/clip.ts';
import { BuiltinWorker } from '../worker/builtin.ts';
import { commandEngine, engines } from '../worker/engines.ts';
import { OutsideWorker } from '../worker/outside.ts';
import { layoutOf, type Surroundings } from '../worker/prompts.ts';
import type { Worker, WorkerOptions } from '../worker/worker.ts';
import { baselineCommit, takeBaseline, takeBaselineApart } from './baseline.ts';
import { conflictNote, fetchBase, mergeConflictingBase, openBranch, type Work } from './branch.ts';
import { openCheckRunner } from './check-runner.ts';
import { openModels } from './models.ts';
import type { Bench, Run } from './run.ts';

/** Everything before the first model call. Whatever is wrong with the set-up is found here, at no cost. */
export async function prepare(run: Run, signal: AbortSignal): Promise<Bench> {
  const { holding, settings, repository, host, secrets } = run;
  // The sandbox gets ready meanwhile. If it cannot be had, that is raised where it is first needed.
  run.workspace().catch(() => {});
  const [models, baseTip] = await Promise.all([openModels(run), fetchBase(run, signal)]);
  holding.update({
    conditions: {
      model: settings.model,
      priced: models.worker.guard.isPriced && models.verifier.guard.isPriced,
      sandboxed: settings.sandbox,
      engine: settings.engine,
      isFresh: settings.mode === 'fresh' || holding.goal.contract.stories !== undefined,
      isUnmetered: holding.goal.conditions?.isUnmetered ?? false,
      window: models.worker.window,
    },
  });
  if (!holding.goal.plan) await host.checkPermissions(holding.goal);

  const work = await mergeConflictingBase(run, await openBranch(run, baseTip, signal), baseTip);
  const start = await baselineCommit(run, baseTip, work.head);
  const files = await repository.files(start);

  const { branch, plan, baseline } = holding.goal;
  const [{ checkRunner, detected }, surroundings] = await Promise.all([
    openCheckRunner(run, start, branch, signal),
    surroundingsAt(repository, start, files),
    refuseLfs(repository, start, files),
  ]);
  const checkout = await checkRunner.workspace.openCheckout(work.head, branch);
  const needsBaseline = !plan || baseline?.commit !== start;
  if (needsBaseline && work.tree === (await repository.treeOf(start))) {
    await takeBaseline(run, checkRunner, checkout, start, detected);
    if (holding.goal.baseline?.rewritten.length !== 0) await checkout.workTree.resetTo(work.tree);
  } else {
    if (needsBaseline) await takeBaselineApart(run, checkRunner, start, detected);
    await resumeIn(run, checkRunner, checkout, work);
  }
  holding.update({
    feedback: [...new Set([...holding.goal.feedback, ...work.notes, ...conflictNote(holding.goal.conflicts)])],
  });

  const worker = await openWorker(settings, {
    model: models.worker,
    checkout,
    surroundings,
    commandSeconds: checkRunner.limits.seconds,
    secrets,
    onCall: (call) => host.emit({ type: 'tool', by: 'worker', ...call }),
  });
  return { checkRunner, checkout, worker, verifier: models.verifier };
}

async function openWorker(settings: Settings, options: WorkerOptions): Promise<Worker> {
  const { engine, 'engine-command': command = '' } = settings;
  if (engine === 'builtin') return new BuiltinWorker(options);
  return OutsideWorker.open(engine === 'command' ? commandEngine(command) : engines[engine], options);
}

/** Sets up a checkout of earlier work. A `setup` that the worker broke is the worker's to fix. */
async function resumeIn(
  { holding }: Run,
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  work: Work,
): Promise<void> {
  await checkout.workTree.resetTo(work.tree);
  const failure = await runSetup(checkout, checkRunner);
  const { plan, baseline, journal, feedback } = holding.goal;
  const isMidCheckpoint = journal.at(-1)?.settled === false;
  if (failure) holding.update({ feedback: [...feedback, `\`setup\` fails on the work so far:\n${failure}`] });
  if (!isMidCheckpoint)
    holding.update({
      checks: (await runChecks(checkout, plan?.checks ?? [], baseline?.checks ?? [], checkRunner.limits)).map(abridge),
    });
  await checkout.workTree.ignoreGenerated();
  await checkout.workTree.resetTo(work.tree);
}

async function refuseLfs(repository: Repository, commit: string, files: readonly string[]): Promise<void> {
  const attributes = await repository.readAll(
    commit,
    files.filter((path) => /(?:^|\/)\.gitattributes$/.test(path)),
  );
  const using = [...attributes].filter(([, text]) => /^[^#\n]*\sfilter=lfs\b/m.test(text)).map(([path]) => path);
  if (using.length > 0) {
    throw new Halt(
      'unsupported_repository',
      `The repository uses Git LFS (${listSome(using)}). Goalkeeper would test pointer files in place of the real ones, and could commit large files outside LFS.`,
    );
  }
}

async function surroundingsAt(repository: Repository, commit: string, files: readonly string[]): Promise<Surroundings> {
  const [guide] = await repository.readAll(commit, ['AGENTS.md', 'CLAUDE.md']);
  return {
    guide: guide && { path: guide[0], text: guide[1].trim() },
    layout: layoutOf(files),
  };
}
