import { tokenEnvironment } from '../../git/remote.ts';
import { ACTIONS_BOT } from '../../git/repository.ts';
import type { RunEvent } from '../../goal/state/run-events.ts';
import { GitHub } from '../../host/github/api/github.ts';
import { Writers } from '../../host/github/api/writers.ts';
import type { HostContext } from '../../host/github/context.ts';
import { explainFault, showFault } from '../../host/github/faults.ts';
import { admit, type CommandEvent } from '../../host/github/inbound/admit.ts';
import { handleRequest } from '../../host/github/inbound/commands.ts';
import { handleEvent } from '../../host/github/inbound/events.ts';
import { readTrigger, type Trigger } from '../../host/github/inbound/trigger.ts';
import { Poster } from '../../host/github/outbound/poster.ts';
import { Halt, InputError } from '../../lib/errors/errors.ts';
import { credentialsIn, Secrets } from '../../lib/text/secrets.ts';
import type { Outcome } from '../../loop/drive.ts';
import { type RuntimeOptions, withRuntime } from '../../loop/runtime.ts';
import type { Login } from '../../model/credentials.ts';
import { faultComment } from '../../report/markdown/comments.ts';
import type { Telemetry } from '../../report/telemetry/otlp.ts';
import { openTelemetry } from '../../report/telemetry/telemetry.ts';
import type { Transcript } from '../../report/transcript/transcript.ts';
import { inputsSchema, SCRIPT_INPUTS } from '../../settings/schema.ts';
import { resolveSettings, SETTINGS_FILE, type Settings, salvageSettings } from '../../settings/settings.ts';
import type { Job } from './job.ts';
import { JobLog } from './log.ts';
import { deliverTranscript, openTranscript, reportOutcome, writeOutputs } from './outputs.ts';

/** Does what the job's event and inputs ask for. */
export async function runJob(job: Job): Promise<void> {
  const inputs = { goal: job.input('goal'), objective: job.input('objective'), name: job.input('name') };
  const trigger = readTrigger(job.context.eventName, job.context.payload, inputs);
  const telemetry = await openTelemetry(job.env);
  if (trigger) await respond(job, trigger, telemetry);
  else writeOutputs(job, undefined);
  await telemetry?.flush();
}

async function respond(job: Job, trigger: Trigger, telemetry?: Telemetry): Promise<void> {
  const startedAt = job.clock.now();
  let secrets = secretsOf(job, []);
  let context: HostContext | undefined;
  let request: CommandEvent | undefined;
  let transcript: Transcript | undefined;
  let failure: string | undefined;
  const log = new JobLog(job);
  const warn = (text: string): void => log.write({ type: 'warning', text }, secrets);
  const emit = (event: RunEvent): void => {
    telemetry?.record(event);
    transcript?.record(event);
    if (event.type !== 'goal') log.write(event, secrets);
  };
  try {
    const github = connectToGitHub(job, warn);
    const { settings, fault } = await loadSettings(job, github);
    secrets = secretsOf(job, [...settings.env, ...settings['setup-env']]);
    transcript = settings.transcript ? openTranscript(job, secrets, warn) : undefined;
    context = { ...(await createHostContext(job, github, settings, secrets)), startedAt, emit };
    const requests = await admit(context, trigger);
    [request] = requests;
    if (!request && (trigger.kind === 'comment' || trigger.kind === 'label')) return writeOutputs(job, undefined);
    if (fault) throw fault;
    const ready = context;
    const outcome = await withRuntime(runtimeFor(job, context), async (runtime) => {
      const outcomes: Outcome[] = [];
      for (request of requests) outcomes.push(await handleRequest(ready, runtime, request));
      const last = await handleEvent(ready, runtime, trigger);
      outcomes.push(last);
      return {
        ...last,
        goal: outcomes.findLast(({ goal }) => goal)?.goal,
        worked: outcomes.some(({ worked }) => worked),
      };
    });
    await reportOutcome(job, log, context, outcome);
  } catch (error) {
    const fault = explainFault(error, secrets);
    writeOutputs(job, undefined, fault.reason);
    failure = [fault.detail, fault.output].filter(Boolean).join('\n');
    log.fail(failure, secrets);
    if (!context) return;
    const wasWorking = context.shown?.status === 'active';
    const report = faultComment(fault, context.site, wasWorking);
    await job.writeSummary(report);
    await (wasWorking ? showFault(context, fault, report) : request?.reply(report, `fault-${fault.reason}`))?.catch(
      () => {},
    );
  } finally {
    log.endGroup();
    if (context) await deliverTranscript(job, context, await transcript?.close(failure));
  }
}

/** With faulty settings the event is still screened, so that only a writer's real command gets the error. */
async function loadSettings(job: Job, github: GitHub): Promise<{ settings: Settings; fault?: InputError }> {
  const inputs = Object.keys(inputsSchema.shape).map((name) => [name, job.input(name)]);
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
  const { repo, apiUrl, graphqlUrl } = job.context;
  return new GitHub({ ...repo, apiUrl, graphqlUrl, token: job.input('github-token'), clock: job.clock }, warn);
}

function secretsOf(job: Job, passed: readonly string[]): Secrets {
  const names = ['ACTIONS_RUNTIME_TOKEN', 'ACTIONS_ID_TOKEN_REQUEST_TOKEN', ...passed];
  const secrets = new Secrets([
    job.input('github-token'),
    job.input('api-key'),
    ...names.map((name) => job.env[name]),
    ...credentialsIn(scriptsOf(job)),
  ]);
  if (passed.length > 0) for (const value of secrets.values) job.setSecret(value);
  return secrets;
}

function scriptsOf(job: Job): string {
  return SCRIPT_INPUTS.map((name) => job.input(name)).join('\n');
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
      stateRefs: settings['state-refs'],
    },
    defaultBranch: payload.repository?.default_branch ?? (await github.defaultBranch()),
    workflow: /workflows\/([^/]+?)@/.exec(job.env.GITHUB_WORKFLOW_REF ?? '')?.[1] ?? '',
    writeSummary: (markdown) => job.writeSummary(markdown),
  };
}

function runtimeFor(job: Job, { settings, secrets, site, defaultBranch, github }: HostContext): RuntimeOptions {
  const { env, clock, cancelled } = job;
  const url = `${site.url}.git`;
  return {
    settings,
    secrets,
    clock,
    cancelled,
    host: env,
    identity: ACTIONS_BOT,
    origin: url,
    scripts: scriptsOf(job),
    readSettingsFile: (path) => github.readFile(path),
    ci: { defaultBranch, repository: github.name, isLocal: false },
    login: loginOf(job, secrets),
    run: { run: `${job.context.runId}`, attempt: job.context.runAttempt || 1 },
    server: { url, env: tokenEnvironment(url, job.input('github-token'), env) },
  };
}

/** The job's key, and the identity that can stand in for one. */
export function loginOf(job: Job, secrets: Secrets): Login {
  return {
    key: job.input('api-key') || undefined,
    keyName: '`api-key`',
    workspace: job.env.ANTHROPIC_WORKSPACE_ID,
    job: {
      async idToken(audience) {
        if (!job.env.ACTIONS_ID_TOKEN_REQUEST_URL)
          throw new Halt('missing_permission', 'The `oidc` input needs `id-token: write`.');
        return job.idToken(audience);
      },
      mask(token) {
        for (const spelling of secrets.add(token)) job.setSecret(spelling);
      },
    },
  };
}
