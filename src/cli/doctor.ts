import { checkLabel } from '../contract/check.ts';
import { Halt, InputError, messageOf } from '../errors/errors.ts';
import { type CheckResult, describeResult, failedNames, isBlocking, isPassing } from '../goal/proof/evidence.ts';
import { measureCommit } from '../loop/check-runner.ts';
import { connect, factsFor, howToPrice } from '../loop/models.ts';
import type { Runtime } from '../loop/run.ts';
import { startMcp } from '../loop/worker/mcp.ts';
import { probeModel } from '../model/probe.ts';
import { type CheckRunner, inFreshCheckout } from '../proof/checks/check-runner.ts';
import { NO_NETWORK } from '../proof/checks/machine-faults.ts';
import { runSetup } from '../proof/checks/setup.ts';
import { CHECK_PARTS } from '../report/recipe.ts';
import { stopWordings } from '../report/stops.ts';
import { recipeLines } from '../report/terminal/recipe.ts';
import { forTerminal, indented, mark } from '../report/terminal/terminal.ts';
import type { Settings } from '../settings/settings.ts';
import { count } from '../text/clip.ts';
import type { Secrets } from '../text/secrets.ts';
import { type Engine, engines } from '../worker/engines.ts';
import { checkInstalled } from '../worker/outside.ts';
import type { Project } from './project.ts';

/** Prints each finding as it is made, and remembers whether any was a failure. */
class Findings {
  isSound = true;
  secrets: Secrets | undefined;

  say(outcome: 'passed' | 'held' | 'skipped' | 'failed', subject: string, text: string): void {
    console.log(`${mark(outcome)} ${subject}: ${forTerminal(this.#mask(text))}`);
  }

  async try<Result>(subject: string, test: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await test();
    } catch (error) {
      this.isSound = false;
      this.say(
        'failed',
        error instanceof Halt && error.reason === 'setup_failed' ? 'Setup' : subject,
        messageOf(error),
      );
      if (error instanceof Halt && error.output) console.log(indented(this.#mask(error.output)));
      const fix =
        error instanceof Halt
          ? stopWordings[error.reason].next.replace(/(?:, then| and) `\/goal resume`.*/, '.')
          : 'Correct that.';
      if (error instanceof Halt || error instanceof InputError) console.log(`  Fix: ${forTerminal(fix)}`);
      return undefined;
    }
  }

  #mask(text: string): string {
    return this.secrets?.mask(text) ?? text;
  }
}

export async function doctor(project: Project): Promise<boolean> {
  const findings = new Findings();
  const settings = await findings.try('Settings', () => project.settings());
  if (!settings) return false;
  findings.say('passed', 'Settings', 'valid.');
  await project.withRuntime(settings, async (runtime) => {
    findings.secrets = runtime.secrets;
    await examineModels(findings, runtime);
    const workspace = await findings.try('Sandbox', () => runtime.workspace());
    if (!workspace) return findings.say('skipped', 'Setup and checks', 'not tried without the sandbox.');
    findings.say(
      settings.sandbox ? 'passed' : 'held',
      'Sandbox',
      settings.sandbox ? 'bubblewrap isolates.' : "off, so the model's commands run unconfined.",
    );
    await findings.try('Checks', () => examineChecks(findings, project, runtime));
  });
  return findings.isSound;
}

async function examineModels(findings: Findings, runtime: Runtime): Promise<void> {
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
      findings.say(
        rates ? 'passed' : 'held',
        'Price',
        rates
          ? `$${+rates.input.toFixed(4)} for a million tokens of input, and $${+rates.output.toFixed(4)} for output.`
          : `none is known for \`${name}\`, so cost is not capped. ${howToPrice(name)}`,
      );
    });
  }
}

async function examineChecks(findings: Findings, project: Project, runtime: Runtime): Promise<void> {
  const { name, commit } = await project.baseBranch(runtime.settings);
  await runtime.remote.fetch(`refs/heads/${name}`, runtime.cancelled);
  let listed = 0;
  const { checkRunner, plan, baseline } = await measureCommit(
    runtime,
    { commit, base: { name, tip: commit } },
    (recipe) => {
      listed = recipe.leftToCi.length;
      console.log(runtime.secrets.mask(recipeLines(recipe)));
      if (recipe.checks.length > 0) console.log('Running it in a fresh checkout, which may take as long as CI does.\n');
    },
  );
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
    findings.say(
      isPassing(result) ? 'passed' : 'held',
      CHECK_PARTS[result.kind ?? 'test'],
      `\`${firstAndLastLine(checkLabel(result))}\` on ${name}: ${describeResult(result)}.${consequenceOf(result)}`,
    );
    const names = failedNames(result);
    if (!isPassing(result))
      console.log(
        indented(
          runtime.secrets.mask(
            result.tests?.failed && names.length > 0 ? names.slice(0, 20).join('\n') : result.excerpt,
          ),
        ),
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

async function examineMcp(
  findings: Findings,
  runtime: Runtime,
  checkRunner: CheckRunner,
  commit: string,
): Promise<void> {
  if (runtime.settings.engine !== 'builtin')
    return findings.say('held', 'MCP', 'only the built-in worker gets these tools.');
  const report = (text: string, output?: string): void =>
    findings.say('held', 'MCP', output ? `${text}\n${indented(output)}` : text);
  await inFreshCheckout(checkRunner, commit, async (checkout) => {
    await runSetup(checkout, checkRunner);
    const { seconds: commandSeconds, signal } = checkRunner.limits;
    const mcp = await startMcp(runtime, { checkout, commandSeconds, signal, report });
    await mcp?.disconnect();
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
