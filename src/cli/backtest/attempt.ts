import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Case, CaseResult, resultSchema } from '../../backtest/case.ts';
import { judge } from '../../backtest/judge.ts';
import { createPastRepository, fetchWork } from '../../backtest/past-repository.ts';
import type { Records } from '../../backtest/records.ts';
import { isFault, type Reason } from '../../errors/reasons.ts';
import type { Goal } from '../../goal/goal.ts';
import type { Order } from '../../goal/orders.ts';
import { isCostUnknown } from '../../report/spend.ts';
import { placementFor } from '../../settings/placement.ts';
import type { Settings } from '../../settings/settings.ts';
import { give, refuseRunning } from '../give.ts';
import type { Printer } from '../printer.ts';
import type { Project } from '../project.ts';
import type { Objective } from './objective.ts';

const GOAL_ID = 'backtest';
/** These say something of the case. Any other fault would meet every case, and is no result. */
const FAULTS_OF_A_CASE: readonly Reason[] = [
  'setup_failed',
  'check_not_installed',
  'context_too_small',
  'metric_unreadable',
];
const INTERRUPTIONS: readonly Reason[] = ['cancelled', 'quota'];

export interface Backtest {
  project: Project;
  settings: Settings;
  branch: string;
  results: Records<typeof resultSchema>;
  objectiveOf: (change: Case) => Promise<Objective>;
  show: Printer['show'];
}

/**
 * Runs a case as a goal, or carries its goal on, and judges it. `room` is what the whole has left for this case, with
 * what it has spent so far. A goal that is returned has stopped for a reason that is no result.
 */
export async function attempt(backtest: Backtest, real: Case, room: number): Promise<Goal | undefined> {
  const { project, settings, results } = backtest;
  const folder = join(results.folder, `${real.commit}.git`);
  const { goal, result } = await work(backtest, real, folder, Math.min(room, settings['max-cost'] ?? Infinity));
  if (!isFinal(goal, settings)) return goal;

  backtest.show({ type: 'step', text: "Running the real change's tests" });
  const diff = join(results.folder, `${real.commit}.diff`);
  const judgement = await project.withRuntime(settings, async (runtime) => {
    const { repository, remote, cancelled } = runtime;
    await remote.fetch(real.commit, cancelled);
    const tree = await fetchWork(repository, folder, goal, real.parent);
    await writeFile(diff, await repository.bytes(['diff-tree', '-r', '-p', '--binary', real.parent, tree]));
    return runtime.secrets.masked(
      await judge(runtime, real, tree, JSON.stringify([goal.contract.text, goal.background])),
    );
  });
  await results.set(real.commit, { ...result, diff, judgement });
  await rm(folder, { recursive: true });
  return undefined;
}

/** A goal that the wall of the whole stopped had less to spend than a goal of its own would. */
function isFinal({ stop, limits }: Goal, { 'max-cost': usual }: Settings): boolean {
  if (!stop || INTERRUPTIONS.includes(stop.reason)) return false;
  if (stop.reason === 'max_cost') return usual !== null && (limits.cost ?? 0) > usual - 1e-9;
  return !isFault(stop.reason) || FAULTS_OF_A_CASE.includes(stop.reason);
}

async function work(
  { project, settings, branch, results, objectiveOf, show }: Backtest,
  real: Case,
  folder: string,
  limit: number,
): Promise<{ goal: Goal; result: CaseResult }> {
  const { gitFolder: url } = project.repository;
  const from = { url, objectFormat: await project.repository.objectFormat(), path: process.env.PATH };
  await createPastRepository(folder, from, { commit: real.parent, branch });
  const past = project.keptIn(folder);
  const cost = limit === Infinity ? null : limit;
  let { issue, transcripts = [] }: Partial<CaseResult> = (await results.get(real.commit)) ?? {};
  let goal = await past.withRuntime(settings, async ({ store }) => {
    const stored = await store.load(GOAL_ID);
    if (!stored || isFinal(stored.goal, settings)) return stored?.goal;
    refuseRunning(stored.goal);
    return (await store.save(stored.commit, { ...stored.goal, limits: { ...stored.goal.limits, cost } })).goal;
  });

  if (!goal || !isFinal(goal, settings)) {
    // A grant of nothing keeps a resume from raising a limit.
    let order: Order = { kind: 'resume', grant: { cost: 0 }, hint: '' };
    if (!goal) {
      const { contract, background, issue: linked } = await objectiveOf(real);
      const placement = placementFor({ ...settings, 'max-cost': cost }, contract, GOAL_ID, branch);
      [order, issue] = [{ kind: 'set', contract, background, placement, reuseBranch: false }, linked];
    }
    await results.set(real.commit, { cost: Math.max(cost ?? 0, goal?.spent.cost ?? 0), issue, transcripts });
    const conclude: Printer['conclude'] = (_goal, path) => {
      if (path) transcripts.push(path);
    };
    goal = await give(past, settings, GOAL_ID, order, { printer: { show, conclude, close: () => {} } });
    if (!goal) await results.set(real.commit, { cost: 0 });
  }
  if (!goal) throw new Error('Stopped.');
  const { spent, stop } = goal;
  const result = { ...spent, isPriced: !isCostUnknown(goal), issue, reason: stop?.reason, transcripts };
  await results.set(real.commit, result);
  return { goal, result };
}
