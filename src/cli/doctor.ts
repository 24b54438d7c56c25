import { Halt, InputError, messageOf } from '../goal/errors.ts';
import { checkLabel, describeResult, isPassing } from '../goal/evidence.ts';
import { measureCommit } from '../loop/lab.ts';
import { checkKey, factsFor } from '../loop/models.ts';
import type { Machine } from '../loop/run.ts';
import { probeModel } from '../model/probe.ts';
import { connect } from '../model/server.ts';
import { inFreshRoom, runSetup } from '../proof/trial.ts';
import { stopWordings } from '../report/stops.ts';
import { forTerminal, indented, mark } from '../report/terminal.ts';
import type { Settings } from '../settings/settings.ts';
import { type Engine, engines } from '../worker/engines.ts';
import { checkInstalled } from '../worker/outside.ts';
import type { Secrets } from '../workspace/secrets.ts';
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
      const mend =
        error instanceof Halt
          ? stopWordings[error.reason].next.replace(/(?:, then| and) `\/goal resume`.*/, '.')
          : 'Correct that.';
      if (error instanceof Halt || error instanceof InputError) console.log(`  Mend: ${forTerminal(mend)}`);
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
  await project.withMachine(settings, async (machine) => {
    findings.secrets = machine.secrets;
    await examineModels(findings, machine);
    const workspace = await findings.try('Sandbox', () => machine.workspace());
    if (!workspace) return findings.say('skipped', 'Setup and checks', 'not tried without the sandbox.');
    findings.say(
      settings.sandbox ? 'passed' : 'held',
      'Sandbox',
      settings.sandbox ? 'bubblewrap isolates.' : "off, so the model's commands run unconfined.",
    );
    await findings.try('Checks', () => examineChecks(findings, project, machine));
  });
  return findings.isSound;
}

async function examineModels(findings: Findings, { settings, apiKey }: Machine): Promise<void> {
  const server = connect(settings['base-url'], apiKey, settings.api);
  for (const name of new Set([settings.model, settings['verifier-model'] ?? settings.model])) {
    await findings.try('Key and model', async () => {
      checkKey(server);
      const facts = await factsFor(settings, name, settings.costIsExplicit);
      const doubt = await probeModel(server, name);
      findings.say(
        doubt ? 'held' : 'passed',
        'Key and model',
        doubt ?? `the server took the request and lists \`${name}\`.`,
      );
      if (!facts.ratesAt)
        findings.say(
          'held',
          'Price',
          `none is known for \`${name}\`, so cost is not capped. \`prices\` in .github/goal.yml sets one.`,
        );
    });
  }
}

async function examineChecks(findings: Findings, project: Project, machine: Machine): Promise<void> {
  const { name, commit } = await project.baseBranch(machine.settings);
  await machine.remote.fetch(commit, machine.cancelled);
  const { lab, baseline } = await measureCommit(machine, commit, name);
  findings.say('passed', 'Setup', lab.setup ? `\`${lab.setup.replaceAll('\n', '; ')}\` works.` : 'none is needed.');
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
      'Check',
      `\`${checkLabel(result)}\` on ${name}: ${describeResult(result)}.${isPassing(result) ? '' : ' A goal will have to make it pass, or have its failures approved as known.'}`,
    );
    if (!isPassing(result) && !result.tests?.failed) console.log(indented(result.excerpt));
  }
  const engine = namedEngine(machine.settings);
  if (engine) {
    await findings.try('Engine', async () => {
      await inFreshRoom(lab, commit, async (room) => {
        await runSetup(room, lab);
        await checkInstalled(engine, room);
      });
      findings.say('passed', 'Engine', `\`${engine.name}\` is installed.`);
    });
  }
}

function namedEngine({ engine }: Settings): Engine | undefined {
  return engine === 'builtin' || engine === 'command' ? undefined : engines[engine];
}
