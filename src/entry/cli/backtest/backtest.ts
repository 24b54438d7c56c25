import { join } from 'node:path';
import { examinationSchema, Records, resultSchema, titleOf } from '../../../backtest/case.ts';
import { findCases } from '../../../backtest/find.ts';
import { keptRecipeAt, withOwnMemory } from '../../../backtest/recipe.ts';
import type { Caps } from '../../../goal/budget/caps.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { rolesIn, runtimeAs } from '../../../loop/model-roles.ts';
import { assumedPriceText, connect, factsFor } from '../../../loop/models.ts';
import type { ModelFacts } from '../../../model/prices/facts.ts';
import { probeModel } from '../../../model/probe.ts';
import { forTerminal, oneLine } from '../../../report/terminal/text.ts';
import { SETUP_HOSTS } from '../../../settings/network.ts';
import { defaults } from '../../../settings/schema.ts';
import { capsOf, type Settings } from '../../../settings/settings.ts';
import type { Printer } from '../printer.ts';
import type { Project } from '../project.ts';
import { backtestsFolder } from '../records.ts';
import { runCase } from './attempt.ts';
import { openObjectives } from './objective.ts';
import { casesReport, jsonReport, limitsText, type Row, resultsReport } from './report.ts';

const MOST_CASES = 100;
/** The settings that can change what a commit's tests show. */
const DECIDE_CASES = [
  'checks',
  'lints',
  'setup',
  'tools',
  'variables',
  'services',
  'env',
  'setup-env',
  'network',
  'sandbox',
  'check-minutes',
  'command-limits',
] as const;

/** Progress goes to standard error, so that the result can be piped. */
const say = (text: string): void => console.error(forTerminal(text));
const warn = (text: string): void => say(`Warning: ${text}`);

export async function backtest(project: Project): Promise<boolean> {
  const { flags } = project;
  const wanted = countOf(flags.last);
  const { settings, usual, stated, caps } = await settingsOf(project);
  const { name, commit: tip } = await project.baseBranch(settings);
  const folder = backtestsFolder(project);
  const dependsOn = DECIDE_CASES.map((key) => settings[key]);
  const examinations = new Records(join(folder, 'cases'), dependsOn, examinationSchema);

  const { found, secrets, isPriced } = await project.withRuntime(settings, async (runtime) => {
    // Finding the cases takes minutes, so a wrong key is reported first.
    const facts: ModelFacts[] = [];
    for (const role of rolesIn(settings)) {
      const own = runtimeAs(role, runtime);
      const { model } = own.settings;
      const server = flags['dry-run'] ? undefined : connect(own);
      if (server) await probeModel(server, model);
      const about = await factsFor(server, own.settings, model, server !== undefined && settings.costIsExplicit);
      if (server && about.assumed && about.ratesAt)
        warn(assumedPriceText(model, about.assumed.family, about.ratesAt(0, runtime.clock.now())));
      facts.push(about);
    }
    await runtime.remote.fetch(`refs/heads/${name}`, runtime.cancelled);
    const base = { name, tip };
    const cases = await findCases(withOwnMemory(runtime), {
      base,
      recipe: await keptRecipeAt({ ...runtime, settings: usual }, base),
      onStep: (text) => say(`  ${runtime.secrets.mask(text)}`),
      wanted,
      examinations,
      onExamine: (change, have) =>
        say(`Found ${have} of ${wanted}. Testing ${change.commit.slice(0, 7)} ${oneLine(titleOf(change), 60)}`),
    });
    return { found: cases, secrets: runtime.secrets, isPriced: facts.every(({ ratesAt }) => ratesAt) };
  });
  const totalLimit = Math.min(stated, found.cases.length * (settings['max-cost'] ?? Infinity));
  const most = limitsText(settings, found.cases.length, totalLimit, isPriced, caps);
  if (flags['dry-run'] || found.cases.length === 0) {
    console.log(flags.json ? jsonReport(found, undefined, totalLimit) : casesReport(found, most));
    return found.cases.length > 0;
  }

  say(most);
  const { objectiveOf, readsIssues } = await openObjectives(project, settings, warn);
  const conditions = { ...settings, costIsExplicit: undefined, readsIssues };
  const results = new Records(join(folder, 'results'), conditions, resultSchema);
  const rows = (): Promise<Row[]> =>
    Promise.all(found.cases.map(async (real) => ({ real, result: await results.get(real.commit) })));
  const show: Printer['show'] = (event) => {
    if (event.type === 'step' || event.type === 'warning') say(`  ${secrets.mask(event.text)}`);
  };
  const run = { project, settings, caps, branch: name, results, objectiveOf, show };
  let stop: Stop | undefined;
  for (const [index, real] of found.cases.entries()) {
    const all = await rows();
    if (all[index]?.result?.judgement) continue;
    const spent = all.reduce((sum, row) => sum + (row.real === real ? 0 : (row.result?.cost ?? 0)), 0);
    say(`Case ${index + 1} of ${all.length}: ${real.commit.slice(0, 7)} ${oneLine(titleOf(real), 60)}`);
    stop = await runCase(run, real, Math.max(0, totalLimit - spent));
    if (stop) break;
  }
  const outcome = secrets.masked({ rows: await rows(), stop, folder: results.folder });
  console.log(flags.json ? jsonReport(found, outcome, totalLimit) : resultsReport(found, outcome, settings));
  return outcome.rows.every(({ result }) => result?.judgement);
}

function countOf(given = '10'): number {
  const number = Number(given.normalize('NFKC'));
  if (!Number.isInteger(number) || number < 1 || number > MOST_CASES)
    throw new InputError(`\`--last\` takes a number from 1 to ${MOST_CASES}, not \`${given}\`.`);
  return number;
}

/** The settings of each case and of a `usual` goal, and the most that the user allows all cases together. */
async function settingsOf(
  project: Project,
): Promise<{ settings: Settings; usual: Settings; stated: number; caps: Caps }> {
  const { 'max-cost': flag, ...inputs } = project.inputs;
  const whole = await project.settings();
  const each = await project.settings(inputs);
  const { 'daily-cost': _daily, 'monthly-cost': _monthly, mcp: _mcp, ...own } = each;
  // A registry holds later releases, so it is open only to an outside engine, which has to reach its model, or by choice.
  const isChosen = Array.isArray(each.network) && each.network !== defaults.network;
  const isListed = each.sandbox && (each.engine !== 'builtin' || isChosen);
  if (isListed) warn('Commands can reach the hosts that `setup` uses, where a later release may hold the answer.');
  if (!each.sandbox)
    warn('Without the sandbox, the worker can reach the network and this repository, and so the answer.');
  return {
    settings: { ...own, network: isListed ? [SETUP_HOSTS] : false, costIsExplicit: whole.costIsExplicit },
    usual: each,
    stated: (flag === undefined ? null : whole['max-cost']) ?? Infinity,
    caps: capsOf(each),
  };
}
