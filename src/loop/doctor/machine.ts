import { engines } from '../../agents/worker/engines.ts';
import { checkInstalled } from '../../agents/worker/outside.ts';
import { checkLabel } from '../../goal/contract/check.ts';
import { type CheckResult, describeResult, failedNames, isBlocking, isPassing } from '../../goal/state/checks.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { networkLine } from '../../lib/net/hosts.ts';
import { count, listSome } from '../../lib/text/clip.ts';
import { probeModel } from '../../model/probe.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { runSetup } from '../../proof/checks/setup.ts';
import { NO_NETWORK } from '../../proof/setup/failure.ts';
import { CHECK_PARTS } from '../../recipe/describe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { AllowList } from '../../sandbox/network/allow-list.ts';
import { measureCommit } from '../check-runner.ts';
import { assumedPriceText, connect, factsFor, howToPrice, ratesText } from '../models.ts';
import type { Base } from '../recipe/sources.ts';
import type { Runtime } from '../run.ts';
import { startMcp } from '../worker/open.ts';
import type { Findings } from './findings.ts';

/** Returns whether commands can be run. */
export async function examineSandbox(findings: Findings, { workspace, settings }: Runtime): Promise<boolean> {
  if (!(await findings.try('Sandbox', workspace))) {
    findings.say('skipped', 'Setup and checks', 'not tried without the sandbox.');
    return false;
  }
  if (settings.sandbox) findings.say('passed', 'Sandbox', 'bubblewrap isolates.');
  else findings.say('held', 'Sandbox', "off, so the model's commands run unconfined and the network is open.");
  return true;
}

export async function examineChecks(
  findings: Findings,
  runtime: Runtime,
  base: Base,
  onRecipe: (recipe: Recipe) => void,
): Promise<void> {
  const { name, tip: commit } = base;
  let listed = 0;
  const { allowList } = await runtime.workspace();
  const { checkRunner, plan, baseline } = await measureCommit(
    runtime,
    { commit, base },
    {
      keeps: true,
      onRecipe: (recipe) => {
        listed = recipe.leftToCi.length;
        onRecipe(recipe);
      },
    },
  ).finally(() => allowList && reportHosts(findings, allowList));
  for (const note of baseline.notes) findings.say('held', 'Recipe', note);
  for (const { step, why } of plan.recipe.leftToCi.slice(listed))
    findings.say('held', 'Left to CI', `\`${step}\`. ${why}`);
  const failure = baseline.setupFailure;
  if (failure) {
    const text = `${inOneLine(failure.command)} fails on ${name}. A goal would have to make it work first.`;
    throw new Halt('setup_failed', text, failure.output);
  }
  findings.say('passed', 'Setup', baseline.setup ? `${inOneLine(baseline.setup)} works.` : 'none is needed.');
  const noChecks = 'none is set or detected, so the verifier would judge alone. Add `checks` to .github/goal.yml.';
  if (baseline.checks.length === 0) findings.say('held', 'Checks', noChecks);
  // A red check is what a goal is for, so it is no fault of the set-up.
  for (const result of baseline.checks) {
    const names = failedNames(result);
    const detail = result.tests?.failed && names.length > 0 ? names.slice(0, 20).join('\n') : result.excerpt;
    findings.say(
      isPassing(result) ? 'passed' : 'held',
      CHECK_PARTS[result.kind ?? 'test'],
      `\`${firstAndLastLine(checkLabel(result))}\` on ${name}: ${describeResult(result)}.${consequenceOf(result)}`,
      { output: isPassing(result) ? undefined : detail },
    );
  }
  await examineWorker(findings, runtime, checkRunner, commit);
}

function reportHosts(findings: Findings, allowList: AllowList): void {
  const { used, refused } = allowList;
  if (used.size > 0)
    findings.say('passed', 'Network', 'these hosts were used, and this line of `.github/goal.yml` allows just them.', {
      output: networkLine([...used].toSorted()),
    });
  else findings.say('passed', 'Network', 'it is closed, and no host was used.');
  if (refused.size > 0)
    findings.say('held', 'Network', `${listSome([...refused])} was refused. This line would allow that too.`, {
      output: allowList.lineAllowing(refused),
    });
}

/** Only an outside engine has to be installed, and only the built-in worker gets MCP tools. */
async function examineWorker(
  findings: Findings,
  runtime: Runtime,
  checkRunner: CheckRunner,
  commit: string,
): Promise<void> {
  const { engine, mcp } = runtime.settings;
  const afterSetup = (examine: (checkout: SandboxedCheckout) => Promise<void>): Promise<void> =>
    inFreshCheckout(checkRunner, commit, (checkout) => runSetup(checkout, checkRunner).then(() => examine(checkout)));
  if (engine !== 'builtin' && engine !== 'command')
    await findings.try('Engine', async () => {
      await afterSetup((checkout) => checkInstalled(engines[engine], checkout));
      findings.say('passed', 'Engine', `\`${engines[engine].name}\` is installed.`);
    });
  if (mcp === undefined) return;
  if (engine !== 'builtin') return findings.say('held', 'MCP', 'only the built-in worker gets these tools.');
  const report = (text: string, output?: string): void => findings.say('held', 'MCP', text, { output });
  const { seconds: commandSeconds, signal } = checkRunner.limits;
  await afterSetup(async (checkout) => {
    const started = await startMcp(runtime, { checkout, commandSeconds, signal, report });
    for (const { name, tools } of started?.servers ?? [])
      findings.say('passed', 'MCP', `\`${name}\` has ${count(tools.length, 'tool')}.`);
  });
}

function inOneLine(script: string): string {
  return `\`${script.replaceAll('\n', '; ')}\``;
}

/** A check's script is cut, since the recipe has shown all of it. */
function firstAndLastLine(script: string): string {
  return script.trim().replace(/\n(?:[\s\S]*\n)?/, ' … ');
}

function consequenceOf(result: CheckResult): string {
  if (isPassing(result)) return '';
  if (!isBlocking(result)) return ' It fails before any change, so a goal does not have to make it pass.';
  return !result.tests?.failed && NO_NETWORK.test(result.excerpt)
    ? ' It seems to need a host that it cannot reach, and would block a goal. Let it reach that host, or set `checks` without it.'
    : ' A goal will have to make it pass, or have its failures approved as known.';
}

export async function examineModels(findings: Findings, runtime: Runtime): Promise<void> {
  const { settings } = runtime;
  for (const name of new Set([settings.model, settings['verifier-model'] ?? settings.model])) {
    await findings.try('Key and model', async () => {
      const server = connect(runtime);
      const doubt = await probeModel(server, name);
      const facts = await factsFor(server, settings, name, settings.costIsExplicit);
      findings.say(
        doubt ? 'held' : 'passed',
        'Key and model',
        doubt ?? `the server took the request and lists \`${name}\`.`,
      );
      const rates = facts.ratesAt?.(0, runtime.clock.now());
      if (!rates)
        findings.say('held', 'Price', `none is known for \`${name}\`, so cost is not capped. ${howToPrice(name)}`);
      else if (facts.assumed) findings.say('held', 'Price', assumedPriceText(name, facts.assumed.family, rates));
      else findings.say('passed', 'Price', ratesText(rates));
    });
  }
}
