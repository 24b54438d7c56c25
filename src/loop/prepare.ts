import { Halt } from '../goal/errors.ts';
import { abridge } from '../goal/evidence.ts';
import { listSome } from '../goal/excerpt.ts';
import { runChecks } from '../proof/checks.ts';
import { type Lab, runSetup } from '../proof/trial.ts';
import type { Settings } from '../settings/settings.ts';
import { BuiltinWorker } from '../worker/builtin.ts';
import { commandEngine, engines } from '../worker/engines.ts';
import { OutsideWorker } from '../worker/outside.ts';
import { layoutOf, type Surroundings } from '../worker/prompts.ts';
import type { Worker, WorkerOptions } from '../worker/worker.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Room } from '../workspace/room.ts';
import { baselineCommit, takeBaseline, takeBaselineApart } from './baseline.ts';
import { conflictNote, fetchBase, mergeConflictingBase, openBranch, type Work } from './branch.ts';
import { openLab } from './lab.ts';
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
      priced: models.worker.purse.isPriced && models.verifier.purse.isPriced,
      sandboxed: settings.sandbox,
      engine: settings.engine,
      isFresh: settings.mode === 'fresh' || holding.goal.contract.stories !== undefined,
      isUnmetered: holding.goal.conditions?.isUnmetered ?? false,
      window: models.worker.window,
    },
  });
  if (!holding.goal.plan) await host.checkRights(holding.goal);

  const work = await mergeConflictingBase(run, await openBranch(run, baseTip, signal), baseTip);
  const start = await baselineCommit(run, baseTip, work.head);
  const files = await repository.files(start);

  const { branch, plan, baseline } = holding.goal;
  const [{ lab, detected }, surroundings] = await Promise.all([
    openLab(run, start, branch, signal),
    surroundingsAt(repository, start, files),
    refuseLfs(repository, start, files),
  ]);
  const room = await lab.workspace.openRoom(work.head, branch);
  const needsBaseline = !plan || baseline?.commit !== start;
  if (needsBaseline && work.tree === (await repository.treeOf(start))) {
    await takeBaseline(run, lab, room, start, detected);
    if (holding.goal.baseline?.rewritten.length !== 0) await room.checkout.resetTo(work.tree);
  } else {
    if (needsBaseline) await takeBaselineApart(run, lab, start, detected);
    await resumeIn(run, lab, room, work);
  }
  holding.update({
    feedback: [...new Set([...holding.goal.feedback, ...work.notes, ...conflictNote(holding.goal.conflicts)])],
  });

  const worker = await openWorker(settings, {
    model: models.worker,
    room,
    surroundings,
    commandSeconds: lab.limits.seconds,
    secrets,
    onCall: (call) => host.emit({ type: 'tool', by: 'worker', ...call }),
  });
  return { lab, room, worker, verifier: models.verifier };
}

async function openWorker(settings: Settings, options: WorkerOptions): Promise<Worker> {
  const { engine, 'engine-command': command = '' } = settings;
  if (engine === 'builtin') return new BuiltinWorker(options);
  return OutsideWorker.open(engine === 'command' ? commandEngine(command) : engines[engine], options);
}

/** Sets up a checkout of earlier work. A `setup` that the worker broke is the worker's to mend. */
async function resumeIn({ holding }: Run, lab: Lab, room: Room, work: Work): Promise<void> {
  await room.checkout.resetTo(work.tree);
  const failure = await runSetup(room, lab);
  const { plan, baseline, journal, feedback } = holding.goal;
  const isMidCheckpoint = journal.at(-1)?.settled === false;
  if (failure) holding.update({ feedback: [...feedback, `\`setup\` fails on the work so far:\n${failure}`] });
  if (!isMidCheckpoint)
    holding.update({
      checks: (await runChecks(room, plan?.checks ?? [], baseline?.checks ?? [], lab.limits)).map(abridge),
    });
  await room.checkout.ignoreGenerated();
  await room.checkout.resetTo(work.tree);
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
