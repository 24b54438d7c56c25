import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fastClock } from './clock.js';
import { scratchFolder, writeFiles } from './scratch.js';
import { SHORT_JOB } from './short-job.js';

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The variables that tell a job where GitHub is. */
export function githubVariables(hub) {
  const { url } = hub.server;
  return {
    GITHUB_REPOSITORY: hub.name,
    GITHUB_SERVER_URL: url,
    GITHUB_API_URL: `${url}/api/v3`,
    GITHUB_GRAPHQL_URL: `${url}/api/graphql`,
  };
}

/** What a runner does before any job: its folders, its variables, and its run on GitHub. */
function prepare(
  hub,
  event,
  { inputs = {}, env = {}, run = 5000 + hub.runs.size, attempt = 1, folder = scratchFolder() },
) {
  writeFiles(folder, { 'temp/event.json': JSON.stringify(event.payload), 'workspace/.keep': '' });
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:GITHUB|RUNNER|OPENAI|JEST|NODE_OPTIONS)/.test(name),
  );
  const variables = {
    ...Object.fromEntries(inherited),
    ...githubVariables(hub),
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: join(folder, 'temp/event.json'),
    GITHUB_RUN_ID: `${run}`,
    GITHUB_RUN_ATTEMPT: `${attempt}`,
    GITHUB_WORKFLOW_REF: `${hub.name}/.github/workflows/${hub.workflow}@refs/heads/${hub.git.defaultBranch}`,
    GITHUB_WORKSPACE: join(folder, 'workspace'),
    RUNNER_TEMP: join(folder, 'temp'),
    ...env,
  };
  const record = { status: 'in_progress' };
  hub.runs.set(`${run}/${attempt}`, record);
  const given = { 'github-token': hub.token, goal: event.payload.inputs?.goal, ...inputs };
  return { folder, run, variables, given, record };
}

/** Runs the action's source in this process. `done` resolves to what the job left behind. */
export function importJob(hub, event, options) {
  const { folder, run, variables, given, record } = prepare(hub, event, options);
  const result = { exitCode: 0, log: '', outputs: {}, masked: [], summary: '', folder, run };
  const print = (text) => {
    result.log += `${text}\n`;
    options.onLog?.(`${text}\n`);
  };
  const cancellation = new AbortController();
  const job = {
    env: variables,
    context: {
      eventName: event.name,
      payload: structuredClone(event.payload),
      repo: { owner: hub.owner, repo: hub.name.split('/')[1] },
      runId: run,
      runAttempt: Number(variables.GITHUB_RUN_ATTEMPT),
      serverUrl: variables.GITHUB_SERVER_URL,
      apiUrl: variables.GITHUB_API_URL,
      graphqlUrl: variables.GITHUB_GRAPHQL_URL,
    },
    clock: fastClock(options.clock, options.timeoutSpeed),
    cancelled: cancellation.signal,
    input: (name) => `${given[name] ?? ''}`.trim(),
    info: print,
    warning: (text) => print(`Warning: ${text}`),
    fail: (text) => {
      print(`Error: ${text}`);
      result.exitCode = 1;
    },
    startGroup: (title) => print(`Group: ${title}`),
    endGroup: () => print('End of group'),
    saveState: () => {},
    setSecret: (value) => result.masked.push(value),
    idToken: options.idToken,
    setOutput: (name, value) => (result.outputs[name] = `${value}`),
    writeSummary: async (markdown) => void (result.summary += `${markdown}\n`),
  };
  const done = import('../../src/entry/action/respond.ts').then(async ({ runJob }) => {
    await runJob(job);
    record.status = 'completed';
    return result;
  });
  return { done, folder, stop: () => cancellation.abort() };
}

/** Node and the bundle: the project's own, or copies in the folder `action`. With no clock, it starts as on a runner. */
function commandLine({ action, clock }) {
  const [node, launcher, dist] = action
    ? ['node', 'launch.js', 'dist'].map((path) => join(action, path))
    : [process.execPath, local('launch.js'), local('../../dist')];
  const program = clock ? [launcher, join(dist, 'action.js'), JSON.stringify(clock)] : [join(dist, 'index.js')];
  return [node, [...(process.env.TEST_COMPILE_CACHE ? SHORT_JOB : []), ...program]];
}

/** Starts the built bundle as a runner does. `done` resolves to what the job left behind. */
export function spawnJob(hub, event, options) {
  const { folder, run, variables, given, record } = prepare(hub, event, options);
  const commands = {
    GITHUB_OUTPUT: 'output',
    GITHUB_ENV: 'env',
    GITHUB_PATH: 'path',
    GITHUB_STEP_SUMMARY: 'summary',
    GITHUB_STATE: 'state',
  };
  const files = Object.fromEntries(
    Object.entries(commands).map(([name, file]) => [name, join(folder, 'temp/_runner_file_commands', file)]),
  );
  writeFiles('/', Object.fromEntries(Object.values(files).map((path) => [path, ''])));
  const inputs = Object.entries(given).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value ?? '']);
  options.beforeStart?.();
  const child = spawn(...commandLine(options), {
    uid: options.uid,
    env: { NODE_COMPILE_CACHE: process.env.TEST_COMPILE_CACHE, ...Object.fromEntries(inputs), ...files, ...variables },
    cwd: join(folder, 'workspace'),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      log += text;
      options.onLog?.(text);
    });
  }

  const done = once(child, 'close').then(([exitCode]) => {
    record.status = 'completed';
    const [outputs, state] = [files.GITHUB_OUTPUT, files.GITHUB_STATE].map((path) => {
      const written = readFileSync(path, 'utf8').matchAll(/^([\w-]+)(?:=(.*)|<<(\S+)\n([\s\S]*?)\n\3)$/gm);
      return Object.fromEntries([...written].map(([, name, plain, , block]) => [name, plain ?? block]));
    });
    return { exitCode, log, outputs, state, summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8'), folder, run };
  });
  return { done, folder, child, stop: () => child.kill('SIGKILL') };
}
