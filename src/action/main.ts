import * as core from '@actions/core';
import { context } from '@actions/github';
import type { Bot } from '../bot/context.ts';
import { explainFault } from '../bot/faults.ts';
import { admit, type CommandEvent, handleRequest } from '../bot/inbound/commands.ts';
import { handleEvent } from '../bot/inbound/events.ts';
import { readTrigger, type Trigger } from '../bot/inbound/trigger.ts';
import { Poster } from '../bot/outbound/poster.ts';
import { presentable } from '../bot/outbound/publisher.ts';
import { InputError } from '../errors/errors.ts';
import { isFault } from '../errors/reasons.ts';
import { tokenEnvironment } from '../git/remote.ts';
import { ACTIONS_BOT } from '../git/repository.ts';
import { GitHub } from '../github/github.ts';
import { Writers } from '../github/writers.ts';
import { NOTHING, type Outcome } from '../loop/drive.ts';
import { type RuntimeOptions, withRuntime } from '../loop/runtime.ts';
import { code } from '../report/escape.ts';
import { card } from '../report/markdown/card.ts';
import { faultComment } from '../report/markdown/comments.ts';
import { commitLink } from '../report/markdown/site.ts';
import { stopWordings } from '../report/stops.ts';
import { inputsSchema } from '../settings/schema.ts';
import { resolveSettings, SETTINGS_FILE, type Settings, salvageSettings } from '../settings/settings.ts';
import type { Telemetry } from '../telemetry/otlp.ts';
import { openTelemetry } from '../telemetry/telemetry.ts';
import { Secrets } from '../text/secrets.ts';
import { failJob, writeLog } from './log.ts';
import { writeHolding, writeOutputs, writeSummary } from './outputs.ts';

interface Credentials {
  token: string;
  apiKey: string | undefined;
}

export async function runAction(): Promise<never> {
  // undici calls its proxy support experimental, which is nothing that a user can act on.
  process.removeAllListeners('warning');
  const cancellation = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancellation.abort());
  const credentials = { token: core.getInput('github-token'), apiKey: core.getInput('api-key') || undefined };
  const purpose = { goal: core.getInput('goal'), objective: core.getInput('objective'), name: core.getInput('name') };
  const trigger = readTrigger(context.eventName, context.payload, purpose);
  const telemetry = await openTelemetry(process.env);
  if (trigger) await respond(trigger, credentials, cancellation.signal, telemetry);
  else writeOutputs(undefined);
  await telemetry?.flush();
  // A retry timer or an idle connection must not keep the job running.
  await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit();
}

async function respond(
  trigger: Trigger,
  credentials: Credentials,
  cancelled: AbortSignal,
  telemetry?: Telemetry,
): Promise<void> {
  let secrets = secretsOf(credentials, []);
  let bot: Bot | undefined;
  let request: CommandEvent | undefined;
  try {
    const github = new GitHub(
      { ...context.repo, token: credentials.token, apiUrl: context.apiUrl, graphqlUrl: context.graphqlUrl },
      (text) => writeLog({ type: 'warning', text }, secrets),
    );
    const { settings, fault } = await loadSettings(github);
    secrets = secretsOf(credentials, settings.env);
    bot = await makeBot(github, settings, secrets, telemetry);
    if (trigger.kind === 'comment' || trigger.kind === 'label') {
      request = await admit(bot, trigger);
      if (!request) return writeOutputs(undefined);
    }
    if (fault) throw fault;
    const [ready, admitted] = [bot, request];
    const outcome = await withRuntime(runtimeFor(bot, credentials, cancelled), async (runtime) => {
      if (trigger.kind !== 'comment' && trigger.kind !== 'label') return handleEvent(ready, runtime, trigger);
      return admitted ? handleRequest(ready, runtime, admitted) : NOTHING;
    });
    await finish(bot, outcome);
  } catch (error) {
    const fault = explainFault(error, secrets);
    writeOutputs(undefined, fault.reason);
    failJob([fault.detail, fault.output].filter(Boolean).join('\n'), secrets);
    if (!bot) return;
    const report = faultComment(fault, bot.site);
    await writeSummary(report);
    await request?.reply(report, `fault-${fault.reason}`).catch(() => {});
  }
}

async function finish(bot: Bot, { goal, worked, holds }: Outcome): Promise<void> {
  if (holds) {
    writeHolding(holds);
    bot.emit({ type: 'step', text: 'The checks pass, so there is nothing to do.' });
    return writeSummary(
      `### ✅ ${code(holds.id)} holds\n\nIts checks pass on ${commitLink(holds.commit, bot.site)}. No model was called.`,
    );
  }
  writeOutputs(goal);
  if (!goal) return;
  await writeSummary(card(presentable(goal, bot), bot.site));
  const { stop } = goal;
  const state = stop
    ? [`${stopWordings[stop.reason].headline}.`, stop.detail, stop.output].filter(Boolean).join(' ')
    : 'Another run carries the goal on.';
  if (worked && stop && isFault(stop.reason)) failJob(state, bot.secrets);
  else bot.emit({ type: 'step', text: state });
}

/** With faulty settings the event is still screened, so that only a writer's real command gets the error. */
async function loadSettings(github: GitHub): Promise<{ settings: Settings; fault?: InputError }> {
  const inputs = Object.keys(inputsSchema.shape).map((name) => [name, core.getInput(name)]);
  let file: string | undefined;
  try {
    file = await github.readFile(SETTINGS_FILE);
    return { settings: resolveSettings(Object.fromEntries(inputs.filter(([, value]) => value !== '')), file) };
  } catch (error) {
    if (error instanceof InputError) return { settings: salvageSettings(file), fault: error };
    throw error;
  }
}

function secretsOf({ token, apiKey }: Credentials, passed: readonly string[]): Secrets {
  const names = ['ACTIONS_RUNTIME_TOKEN', 'ACTIONS_ID_TOKEN_REQUEST_TOKEN', ...passed];
  const secrets = new Secrets([token, apiKey, ...names.map((name) => process.env[name])]);
  if (passed.length > 0) for (const value of secrets.values) core.setSecret(value);
  return secrets;
}

async function makeBot(github: GitHub, settings: Settings, secrets: Secrets, telemetry?: Telemetry): Promise<Bot> {
  const url = `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}`;
  const writers = new Writers(github, settings['allowed-bots']);
  return {
    github,
    writers,
    poster: new Poster(github, writers),
    settings,
    secrets,
    site: { url, runUrl: `${url}/actions/runs/${context.runId}`, command: settings.command },
    defaultBranch: (context.payload.repository?.default_branch as string | undefined) ?? (await github.defaultBranch()),
    workflow: /workflows\/([^/]+?)@/.exec(process.env.GITHUB_WORKFLOW_REF ?? '')?.[1] ?? '',
    emit: (event) => {
      telemetry?.record(event);
      if (event.type !== 'goal') writeLog(event, secrets);
    },
  };
}

function runtimeFor(
  { settings, secrets, site }: Bot,
  { token, apiKey }: Credentials,
  cancelled: AbortSignal,
): RuntimeOptions {
  const url = `${site.url}.git`;
  return {
    ...{ settings, secrets, apiKey, cancelled, host: process.env, identity: ACTIONS_BOT, origin: url },
    run: { run: `${context.runId}`, attempt: context.runAttempt || 1 },
    server: { url, env: tokenEnvironment(url, token, process.env) },
  };
}
