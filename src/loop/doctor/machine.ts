import { type Engine, engines } from '../../agents/worker/engines.ts';
import { checkInstalled } from '../../agents/worker/outside.ts';
import { checkLabel } from '../../goal/contract/check.ts';
import { type CheckResult, describeResult, failedNames, isBlocking, isPassing } from '../../goal/state/checks.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { networkLine } from '../../lib/net/hosts.ts';
import { count, listSome } from '../../lib/text/clip.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { NO_NETWORK } from '../../proof/checks/machine-faults.ts';
import { runSetup } from '../../proof/checks/setup.ts';
import { CHECK_PARTS } from '../../recipe/describe.ts';
import type { AllowList } from '../../sandbox/network/allow-list.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Base } from '../baseline/recipe.ts';
import { measureCommit } from '../check-runner.ts';
import type { Runtime } from '../run.ts';
import { startMcp } from '../worker/mcp.ts';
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
  const { checkRunner, plan, baseline } = await measureCommit(runtime, { commit, base }, (recipe) => {
    listed = recipe.leftToCi.length;
    onRecipe(recipe);
  }).finally(() => allowList && reportHosts(findings, allowList));
  for (const note of baseline.notes) findings.say('held', 'Recipe', note);
  for (const { step, why } of plan.recipe.leftToCi.slice(listed))
    findings.say('held', 'Left to CI', `\`${step}\`. ${why}`);
  if (baseline.setupFailure) {
    const { command, output } = baseline.setupFailure;
    throw new Halt(
      'setup_failed',
      `\`${command.replaceAll('\n', '; ')}\` fails on ${name}. A goal would have to make it work first.`,
      output,
    );
  }
  findings.say(
    'passed',
    'Setup',
    baseline.setup ? `\`${baseline.setup.replaceAll('\n', '; ')}\` works.` : 'none is needed.',
  );
  if (baseline.checks.length === 0)
    findings.say(
      'held',
      'Checks',
      'none is set or detected, so the verifier would judge alone. Add `checks` to .github/goal.yml.',
    );
  // A red check is what a goal is for, so it is no fault of the set-up.
  for (const result of baseline.checks) {
    const names = failedNames(result);
    const failure = result.tests?.failed && names.length > 0 ? names.slice(0, 20).join('\n') : result.excerpt;
    findings.say(
      isPassing(result) ? 'passed' : 'held',
      CHECK_PARTS[result.kind ?? 'test'],
      `\`${firstAndLastLine(checkLabel(result))}\` on ${name}: ${describeResult(result)}.${consequenceOf(result)}`,
      { output: isPassing(result) ? undefined : failure },
    );
  }
  const engine = namedEngine(runtime.settings);
  if (engine) {
    await findings.try('Engine', async () => {
      await inFreshCheckout(checkRunner, commit, async (checkout) => {
        await runSetup(checkout, checkRunner);
        await checkInstalled(engine, checkout);
      });
      findings.say('passed', 'Engine', `\`${engine.name}\` is installed.`);
    });
  }
  if (runtime.settings.mcp !== undefined) await examineMcp(findings, runtime, checkRunner, commit);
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

async function examineMcp(
  findings: Findings,
  runtime: Runtime,
  checkRunner: CheckRunner,
  commit: string,
): Promise<void> {
  if (runtime.settings.engine !== 'builtin')
    return findings.say('held', 'MCP', 'only the built-in worker gets these tools.');
  const report = (text: string, output?: string): void => findings.say('held', 'MCP', text, { output });
  await inFreshCheckout(checkRunner, commit, async (checkout) => {
    await runSetup(checkout, checkRunner);
    const { seconds: commandSeconds, signal } = checkRunner.limits;
    const mcp = await startMcp(runtime, { checkout, commandSeconds, signal, report });
    for (const { name, tools } of mcp?.servers ?? [])
      findings.say('passed', 'MCP', `\`${name}\` has ${count(tools.length, 'tool')}.`);
  });
}

/** The recipe has shown the whole script. */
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

function namedEngine({ engine }: Settings): Engine | undefined {
  return engine === 'builtin' || engine === 'command' ? undefined : engines[engine];
}
