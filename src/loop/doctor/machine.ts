import { engines } from '../../agents/worker/engines.ts';
import { checkInstalled } from '../../agents/worker/outside.ts';
import { networkLine } from '../../lib/net/hosts.ts';
import { count, listSome } from '../../lib/text/clip.ts';
import { probeModel } from '../../model/probe.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { runSetup } from '../../proof/checks/setup.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { AllowList } from '../../sandbox/network/allow-list.ts';
import { rolesIn, runtimeAs } from '../model-roles.ts';
import { assumedPriceText, connect, factsFor, howToPrice, ratesText } from '../models.ts';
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

export function reportHosts(findings: Findings, allowList: AllowList): void {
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
export async function examineWorker(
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

export async function examineModels(findings: Findings, runtime: Runtime): Promise<void> {
  for (const role of rolesIn(runtime.settings)) {
    await findings.try('Key and model', async () => {
      const own = runtimeAs(role, runtime);
      const { settings } = own;
      const name = settings.model;
      const server = connect(own);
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
