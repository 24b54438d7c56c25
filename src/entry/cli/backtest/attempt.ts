import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Case, CaseResult, Records, resultSchema } from '../../../backtest/case.ts';
import { createPastRepository, fetchWork } from '../../../backtest/history.ts';
import { judgeCase } from '../../../backtest/judge.ts';
import { offerRecipe, recipeOf } from '../../../backtest/recipe.ts';
import type { Caps } from '../../../goal/budget/caps.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import type { Stored } from '../../../goal/store/goal-store.ts';
import { reserveCost } from '../../../goal/store/shared/reservation.ts';
import { isFault, type Reason, reasons } from '../../../lib/errors/reasons.ts';
import { isCostUnknown } from '../../../report/spending/figures.ts';
import { placementFor } from '../../../settings/placement.ts';
import type { Settings } from '../../../settings/settings.ts';
import { giveOrder, refuseRunning } from '../give.ts';
import type { Printer } from '../printer.ts';
import type { Project } from '../project.ts';
import type { CaseObjective } from './objective.ts';

const GOAL_ID = 'backtest';
/** Faults that belong to one case. Any other fault would meet every case, so it is no result. */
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
  caps: Caps;
  branch: string;
  results: Records<typeof resultSchema>;
  objectiveOf: (change: Case) => Promise<CaseObjective>;
  show: Printer['show'];
}

/**
 * Runs a case as a goal, or continues its goal, and judges the result. `room` is the most that the case may cost,
 * including what it has spent. Returns the stop that ends the whole backtest, if there is one.
 */
export async function runCase(backtest: Backtest, real: Case, room: number): Promise<Stop | undefined> {
  const { project, settings, results } = backtest;
  const folder = join(results.folder, `${real.commit}.git`);
  const limit = Math.min(room, settings['max-cost'] ?? Infinity);
  const { goal, result, isCapped } = await workOnCase(backtest, real, folder, limit);
  const { stop = { reason: 'cancelled', detail: '' } } = goal;
  // The cause may pass, as an outage of the registry does, so the next backtest tries the case again.
  const passOver = (fault: string): Promise<undefined> =>
    results.set(real.commit, { ...result, fault }).then(() => undefined);
  if (couldNotStart(goal)) return passOver(stop.detail || reasons[stop.reason].headline);
  if (!isFinal(goal, settings))
    return isCapped && stop.reason === 'max_cost' ? { reason: 'repository_budget', detail: '' } : stop;

  backtest.show({ type: 'step', text: "Running the real change's tests" });
  const diff = join(results.folder, `${real.commit}.diff`);
  const judgement = await project.withRuntime(settings, async (runtime) => {
    const { repository, remote, cancelled } = runtime;
    await remote.fetch(real.commit, cancelled);
    const tree = await fetchWork(repository, folder, goal, real.parent);
    await writeFile(diff, await repository.bytes(['diff-tree', '-r', '-p', '--binary', real.parent, tree]));
    const judged = await judgeCase(runtime, real, tree, JSON.stringify([goal.contract.text, goal.background]));
    return judged && runtime.secrets.masked(judged);
  });
  if (!judgement) return passOver('`setup` now fails on the real change too.');
  await results.set(real.commit, { ...result, diff, judgement });
  await rm(folder, { recursive: true });
  return undefined;
}

function couldNotStart({ stop, journal }: Goal): boolean {
  return stop !== undefined && FAULTS_OF_A_CASE.includes(stop.reason) && journal.length === 0;
}

/** A goal that the backtest's total limit stopped is not final: alone, it could have spent more. */
function isFinal(goal: Goal, { 'max-cost': usual }: Settings): boolean {
  const { stop, limits } = goal;
  if (!stop || INTERRUPTIONS.includes(stop.reason) || couldNotStart(goal)) return false;
  if (stop.reason === 'max_cost') return usual !== null && (limits.cost ?? 0) > usual - 1e-9;
  return !isFault(stop.reason) || FAULTS_OF_A_CASE.includes(stop.reason);
}

/** `isCapped` means that the repository's cap left less than `limit`. */
async function workOnCase(
  backtest: Backtest,
  real: Case,
  folder: string,
  limit: number,
): Promise<{ goal: Goal; result: CaseResult; isCapped: boolean }> {
  const { project, settings, caps, branch, results, show } = backtest;
  const { gitFolder: url } = project.repository;
  const from = { url, objectFormat: await project.repository.objectFormat(), path: process.env.PATH };
  await createPastRepository(folder, from, { commit: real.parent, branch });
  const past = project.keptIn(folder);
  let { issue, transcripts = [] }: Partial<CaseResult> = (await results.get(real.commit)) ?? {};
  const stored = await past.withRuntime(settings, async (runtime) => {
    await runtime.remote.fetch(`refs/heads/${branch}`);
    await offerRecipe(runtime, { name: branch, tip: real.parent }, recipeOf(real));
    return runtime.store.load(GOAL_ID);
  });
  let goal = stored?.goal;
  let isCapped = false;

  if (!goal || !isFinal(goal, settings)) {
    if (goal) refuseRunning(goal);
    // A run that died is charged its allowance when the goal is next taken up.
    const before = Math.max(goal?.spent.cost ?? 0, goal?.lease?.ceiling.cost ?? 0);
    const wanted = Math.max(0, limit - before);
    const conclude: Printer['conclude'] = (_goal, path) => {
      if (path) transcripts.push(path);
    };
    goal = await project.withRuntime(settings, async (runtime) => {
      const { granted, settle } = await reserveCost(runtime, { name: GOAL_ID, caps, wanted, now: Date.now() });
      isCapped = granted < wanted;
      const cost = before + granted;
      const start = stored ? await resumeOrder(past, settings, stored, cost) : await setOrder(backtest, real, cost);
      issue ??= start.issue;
      await results.set(real.commit, { cost: cost === Infinity ? before : cost, issue, transcripts });
      const printer = { show, conclude, close: () => {} };
      const ended = await giveOrder(past, settings, GOAL_ID, start.order, { printer });
      await settle(Math.max(0, (ended?.spent.cost ?? 0) - before));
      return ended;
    });
    if (!goal) await results.set(real.commit, { cost: 0 });
  }
  if (!goal) throw new Error('Stopped.');
  const { spent, stop } = goal;
  const tookOver = settings['stronger-model'] ? goal.takeovers !== undefined : undefined;
  const result = { ...spent, isPriced: !isCostUnknown(goal), tookOver, issue, reason: stop?.reason, transcripts };
  await results.set(real.commit, result);
  return { goal, result, isCapped };
}

interface Start {
  order: Order;
  issue?: number;
}

async function setOrder({ settings, branch, objectiveOf }: Backtest, real: Case, cost: number): Promise<Start> {
  const { contract, background, issue } = await objectiveOf(real);
  const placement = placementFor({ ...settings, 'max-cost': asLimit(cost) }, contract, GOAL_ID, branch);
  // Nobody addressed these words to Goalkeeper, so triage gets none.
  return { order: { kind: 'set', contract, background, placement, reuseBranch: false, words: '' }, issue };
}

/** `cost` is the most that the goal may have spent in all. */
async function resumeOrder(past: Project, settings: Settings, { commit, goal }: Stored, cost: number): Promise<Start> {
  if (cost !== Infinity) {
    const spent = Math.max(goal.lease?.ceiling.cost ?? 0, goal.spent.cost);
    return { order: { kind: 'resume', grant: { cost: Math.max(0, cost - spent) }, hint: '' } };
  }
  await past.withRuntime(settings, async ({ store }) => {
    await store.load(GOAL_ID);
    await store.save(commit, { ...goal, limits: { ...goal.limits, cost: null } });
  });
  return { order: { kind: 'resume', grant: 'nothing', hint: '' } };
}

function asLimit(cost: number): number | null {
  return cost === Infinity ? null : cost;
}
