import * as core from '@actions/core';
import { Context } from '@actions/github/lib/context.js';
import { tokenEnvironment } from '../../git/remote.ts';
import { ACTIONS_BOT } from '../../git/repository.ts';
import type { RunEvent } from '../../goal/state/run-events.ts';
import { GitHub } from '../../host/github/api/github.ts';
import { Writers } from '../../host/github/api/writers.ts';
import { markMergeGroup } from '../../host/github/automation/merge-queue.ts';
import type { HostContext } from '../../host/github/context.ts';
import { explainFault, showFault } from '../../host/github/faults.ts';
import { admitCommands, type CommandEvent } from '../../host/github/inbound/admit.ts';
import { handleRequest } from '../../host/github/inbound/commands.ts';
import { handleEvent } from '../../host/github/inbound/events.ts';
import { readTrigger, remarkObjective, type Trigger } from '../../host/github/inbound/trigger.ts';
import { Poster } from '../../host/github/outbound/poster.ts';
import { startAskedReview } from '../../host/github/review/start.ts';
import { type Clock, systemClock } from '../../lib/clock.ts';
import { Halt, InputError } from '../../lib/errors/errors.ts';
import { credentialsIn, Secrets } from '../../lib/text/secrets.ts';
import type { Outcome } from '../../loop/drive.ts';
import { type RuntimeOptions, withRuntime } from '../../loop/runtime.ts';
import type { Login } from '../../model/credentials.ts';
import { faultComment } from '../../report/markdown/comments.ts';
import type { Telemetry } from '../../report/telemetry/otlp.ts';
import { openTelemetry } from '../../report/telemetry/telemetry.ts';
import type { Transcript } from '../../report/transcript/transcript.ts';
import { inputsSchema, KEY_INPUTS, SCRIPT_INPUTS } from '../../settings/schema.ts';
import { resolveSettings, SETTINGS_FILE, type Settings, salvageSettings } from '../../settings/settings.ts';
import { JobLog } from './log.ts';
import { deliverTranscript, openTranscript, reportOutcome, writeOutputs, writeSummary } from './outputs.ts';

/** One run of the action. */
interface Job {
  /** The event, the repository and the run, and where GitHub is. */
  context: Context;
  clock: Clock;
  cancelled: AbortSignal;
}

/** Does what the job's event and inputs ask for, and ends the process. */
export async function runAction(clock = systemClock): Promise<never> {
  // undici calls its proxy support experimental, which is nothing that a user can act on.
  process.removeAllListeners('warning');
  const cancellation = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancellation.abort());
  const job: Job = { context: new Context(), clock, cancelled: cancellation.signal };

  const inputs = { goal: core.getInput('goal'), objective: core.getInput('objective'), name: core.getInput('name') };
  const trigger = readTrigger(job.context.eventName, job.context.payload, inputs);
  const objective =
    trigger?.kind === 'comment' || trigger?.kind === 'review'
      ? remarkObjective(job.context.eventName, job.context.payload, inputs)
      : undefined;
  const telemetry = await openTelemetry(process.env);
  if (trigger) await respond(job, trigger, objective, telemetry);
  else writeOutputs(undefined);
  await telemetry?.flush();

  // A retry timer or an idle connection must not keep the job running.
  await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit();
}

/** `otherwise` stands in for a trigger that turns out to hold no command. */
async function respond(job: Job, given: Trigger, otherwise?: Trigger, telemetry?: Telemetry): Promise<void> {
  const startedAt = job.clock.now();
  const secrets = jobSecrets();
  let context: HostContext | undefined;
  let request: CommandEvent | undefined;
  let transcript: Transcript | undefined;
  let failure: string | undefined;
  const log = new JobLog(secrets);
  const warn = (text: string): void => log.write({ type: 'warning', text });
  const emit = (event: RunEvent): void => {
    telemetry?.record(event);
    transcript?.record(event);
    if (event.type !== 'goal') log.write(event);
  };
  try {
    const github = connectToGitHub(job, warn);
    const { settings, fault } = await loadSettings(github);
    addPassedSecrets(secrets, [...settings.env, ...settings['setup-env']]);
    transcript = settings.transcript ? openTranscript(secrets, warn) : undefined;
    context = { ...(await createHostContext(job, github, settings, secrets)), startedAt, emit };
    if (given.kind === 'queue') {
      await markMergeGroup(context, given.group);
      return writeOutputs(undefined);
    }
    const requests = await admitCommands(context, given);
    [request] = requests;
    const trigger = (!request && otherwise) || given;
    if (!request && (trigger.kind === 'comment' || trigger.kind === 'label')) return writeOutputs(undefined);
    if (fault) throw fault;
    const ready = context;
    const outcome = await withRuntime(runtimeFor(job, context), async (runtime) => {
      ready.store = runtime.store;
      const outcomes: Outcome[] = [];
      for (request of requests) outcomes.push(await handleRequest(ready, runtime, request));
      const last = await handleEvent(ready, runtime, trigger);
      outcomes.push(last);
      outcomes.push(await startAskedReview(ready, runtime, outcomes.findLast(({ goal }) => goal)?.goal));
      return {
        ...last,
        goal: outcomes.findLast(({ goal }) => goal)?.goal,
        worked: outcomes.some(({ worked }) => worked),
      };
    });
    await reportOutcome(log, context, outcome);
  } catch (error) {
    const fault = explainFault(error, secrets);
    writeOutputs(undefined, fault.reason);
    failure = [fault.detail, fault.output].filter(Boolean).join('\n');
    log.fail(failure);
    if (!context) return;
    const wasWorking = context.shown?.status === 'active';
    const report = faultComment(fault, context.site, wasWorking);
    await writeSummary(report);
    const shown = wasWorking ? showFault(context, fault, report) : request?.reply(report, `fault-${fault.reason}`);
    await shown?.catch(() => {});
  } finally {
    log.endGroup();
    if (context) await deliverTranscript(context, await transcript?.close(failure), job.cancelled);
  }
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

function connectToGitHub(job: Job, warn: (text: string) => void): GitHub {
  const { repo, apiUrl } = job.context;
  // The context falls back to github.com, which must not get another server's token.
  const graphqlUrl = process.env.GITHUB_GRAPHQL_URL ?? `${apiUrl}/graphql`;
  return new GitHub({ ...repo, apiUrl, graphqlUrl, token: core.getInput('github-token'), clock: job.clock }, warn);
}

function jobSecrets(): Secrets {
  return new Secrets([
    core.getInput('github-token'),
    ...KEY_INPUTS.map((name) => core.getInput(name)),
    process.env.ACTIONS_RUNTIME_TOKEN,
    process.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN,
    ...credentialsIn(scriptInputs()),
  ]);
}

/** `names` are the variables that the settings pass to commands. */
function addPassedSecrets(secrets: Secrets, names: readonly string[]): void {
  for (const name of names) secrets.add(process.env[name]);
  if (names.length > 0) for (const value of secrets.values) core.setSecret(value);
}

function scriptInputs(): string {
  return SCRIPT_INPUTS.map((name) => core.getInput(name)).join('\n');
}

async function createHostContext(
  job: Job,
  github: GitHub,
  settings: Settings,
  secrets: Secrets,
): Promise<Omit<HostContext, 'startedAt' | 'emit'>> {
  const { serverUrl, runId, payload } = job.context;
  const url = `${serverUrl}/${github.name}`;
  const writers = new Writers(github, settings['allowed-bots']);
  return {
    github,
    writers,
    poster: new Poster(github, writers, job.clock),
    clock: job.clock,
    settings,
    secrets,
    site: {
      url,
      runUrl: `${url}/actions/runs/${runId}`,
      command: settings.command,
      onlyReviews: settings['review-only'],
      stateRefs: settings['state-refs'],
    },
    defaultBranch: payload.repository?.default_branch ?? (await github.defaultBranch()),
    workflow: /workflows\/([^/]+?)@/.exec(process.env.GITHUB_WORKFLOW_REF ?? '')?.[1] ?? '',
    writeSummary,
  };
}

function runtimeFor(job: Job, { settings, secrets, site, defaultBranch, github }: HostContext): RuntimeOptions {
  const { clock, cancelled } = job;
  const { env } = process;
  const url = `${site.url}.git`;
  return {
    settings,
    secrets,
    clock,
    cancelled,
    host: env,
    identity: ACTIONS_BOT,
    origin: url,
    scripts: scriptInputs(),
    readSettingsFile: (path) => github.readFile(path),
    ci: { defaultBranch, repository: github.name, isLocal: false },
    login: jobLogin(secrets),
    run: { run: `${job.context.runId}`, attempt: job.context.runAttempt || 1 },
    server: { url, env: tokenEnvironment(url, core.getInput('github-token'), env) },
  };
}

/** The job's keys, and the identity that can stand in for one. */
function jobLogin(secrets: Secrets): Login {
  const keyIn = (name: string): Pick<Login, 'key' | 'keyName'> => ({
    key: core.getInput(name) || undefined,
    keyName: `\`${name}\``,
  });
  return {
    ...keyIn('api-key'),
    keyFor: (role) => keyIn(`${role}-api-key`),
    workspace: process.env.ANTHROPIC_WORKSPACE_ID,
    job: {
      async idToken(audience) {
        if (!process.env.ACTIONS_ID_TOKEN_REQUEST_URL)
          throw new Halt('missing_permission', 'The `oidc` input needs `id-token: write`.');
        return core.getIDToken(audience);
      },
      mask(token) {
        for (const spelling of secrets.add(token)) core.setSecret(spelling);
      },
    },
  };
}
