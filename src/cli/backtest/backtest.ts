import { join } from 'node:path';
import { examinationSchema, resultSchema, titleOf } from '../../backtest/case.ts';
import { findCases } from '../../backtest/find.ts';
import { Records } from '../../backtest/records.ts';
import { InputError } from '../../errors/errors.ts';
import type { Goal } from '../../goal/goal.ts';
import { connect, factsFor } from '../../loop/models.ts';
import { probeModel } from '../../model/probe.ts';
import { forTerminal, oneLine } from '../../report/terminal/terminal.ts';
import { SETUP_HOSTS } from '../../settings/network.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Printer } from '../printer.ts';
import type { Project } from '../project.ts';
import { backtestsFolder } from '../records.ts';
import { attempt } from './attempt.ts';
import { openObjectives } from './objective.ts';
import { casesReport, jsonReport, type Row, resultsReport, wallText } from './report.ts';

const MOST_CASES = 100;

/** Progress goes to standard error, so that the result can be piped. */
const say = (text: string): void => console.error(forTerminal(text));
const warn = (text: string): void => say(`Warning: ${text}`);

export async function backtest(project: Project): Promise<boolean> {
  const { flags } = project;
  const wanted = countOf(flags.last);
  const { settings, stated } = await settingsOf(project);
  const { name, commit: tip } = await project.baseBranch(settings);
  const folder = backtestsFolder(project);
  const { checks, setup, tools, services, env, network } = settings;
  const examinations = new Records(
    join(folder, 'cases'),
    { checks, setup, tools, services, env, network },
    examinationSchema,
  );

  const { found, secrets, isPriced } = await project.withRuntime(settings, async (runtime) => {
    // Finding the cases takes minutes, so a wrong key is reported first.
    const server = flags['dry-run'] ? undefined : connect(runtime);
    if (server) await probeModel(server, settings.model);
    const facts = server && (await factsFor(server, settings, settings.model, settings.costIsExplicit));
    await runtime.remote.fetch(`refs/heads/${name}`, runtime.cancelled);
    const cases = await findCases(runtime, {
      ...{ base: { name, tip }, wanted, examinations },
      onExamine: (change, have) =>
        say(`Found ${have} of ${wanted}. Testing ${change.commit.slice(0, 7)} ${oneLine(titleOf(change), 60)}`),
    });
    return { found: cases, secrets: runtime.secrets, isPriced: !facts || facts.ratesAt !== undefined };
  });
  const wall = Math.min(stated, found.cases.length * (settings['max-cost'] ?? Infinity));
  const most = wallText(settings, found.cases.length, wall, isPriced);
  if (flags['dry-run'] || found.cases.length === 0) {
    console.log(flags.json ? jsonReport(found, undefined, wall) : casesReport(found, most));
    return found.cases.length > 0;
  }

  say(most);
  const results = new Records(join(folder, 'results'), { ...settings, costIsExplicit: undefined }, resultSchema);
  const rows = (): Promise<Row[]> =>
    Promise.all(found.cases.map(async (real) => ({ real, result: await results.get(real.commit) })));
  const show: Printer['show'] = (event) => {
    if (event.type === 'step' || event.type === 'warning') say(`  ${secrets.mask(event.text)}`);
  };
  const run = {
    project,
    settings,
    branch: name,
    results,
    objectiveOf: await openObjectives(project, settings, warn),
    show,
  };
  let halted: Goal | undefined;
  for (const [index, real] of found.cases.entries()) {
    const all = await rows();
    if (all[index]?.result?.judgement) continue;
    const spent = all.reduce((sum, row) => sum + (row.real === real ? 0 : (row.result?.cost ?? 0)), 0);
    say(`Case ${index + 1} of ${all.length}: ${real.commit.slice(0, 7)} ${oneLine(titleOf(real), 60)}`);
    halted = await attempt(run, real, Math.max(0, wall - spent));
    if (halted) break;
  }
  const outcome = secrets.masked({
    rows: await rows(),
    stop: halted && (halted.stop ?? { reason: 'cancelled' as const, detail: '' }),
    folder: results.folder,
  });
  console.log(flags.json ? jsonReport(found, outcome, wall) : resultsReport(found, outcome, settings.model));
  return halted === undefined;
}

function countOf(given = '10'): number {
  const number = Number(given.normalize('NFKC'));
  if (!Number.isInteger(number) || number < 1 || number > MOST_CASES)
    throw new InputError(`\`--last\` takes a number from 1 to ${MOST_CASES}, not \`${given}\`.`);
  return number;
}

/** The settings of each case, and the most that the user allows all of them together. */
async function settingsOf(project: Project): Promise<{ settings: Settings; stated: number }> {
  const { 'max-cost': flag, ...inputs } = project.inputs;
  const [whole, each] = [await project.settings(), await project.settings(inputs)];
  const { 'daily-cost': daily, 'monthly-cost': monthly, mcp: _mcp, ...own } = each;
  // An outside engine has to reach its model, and `setup` must not get more than a closed network gives it.
  const isListed = each.sandbox && (each.engine !== 'builtin' || Array.isArray(each.network));
  if (isListed) warn('Commands can reach the hosts that `setup` uses, where a later release may hold the answer.');
  if (!each.sandbox)
    warn('Without the sandbox, the worker can reach the network and this repository, and so the answer.');
  return {
    settings: { ...own, network: isListed ? [SETUP_HOSTS] : false, costIsExplicit: whole.costIsExplicit },
    stated: Math.min(
      ...[flag && whole['max-cost'], daily, monthly].map((cost) => (typeof cost === 'number' ? cost : Infinity)),
    ),
  };
}
