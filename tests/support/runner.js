import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder, writeFiles } from './scratch.js';

/** A test's job never earns back the time that optimising it and collecting its garbage take. */
const SHORT_JOB = ['--max-opt=1', '--single-threaded', '--initial-old-space-size=128', '--min-semi-space-size=16'];

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Node, the fast clock and the bundle: the project's own, or copies in the folder `action`. */
function programs(action) {
  if (action) return ['node', 'fast-clock.js', 'dist/index.js'].map((path) => join(action, path));
  return [process.execPath, local('fast-clock.js'), local('../../dist/index.js')];
}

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

/** Starts the built bundle as a runner does. `done` resolves to what the job left behind. */
export function startJob(hub, event, options) {
  const { inputs = {}, env = {}, clock, run = 5000 + hub.runs.size, attempt = 1, onLog } = options;
  const { folder = scratchFolder(), action, uid, beforeStart } = options;
  const commands = { GITHUB_OUTPUT: 'output', GITHUB_ENV: 'env', GITHUB_PATH: 'path', GITHUB_STEP_SUMMARY: 'summary' };
  const files = Object.fromEntries(
    Object.entries(commands).map(([name, file]) => [name, join(folder, 'temp/_runner_file_commands', file)]),
  );
  writeFiles('/', Object.fromEntries(Object.values(files).map((path) => [path, ''])));
  writeFiles(folder, { 'temp/event.json': JSON.stringify(event.payload), 'workspace/.keep': '' });

  const given = { 'github-token': hub.token, goal: event.payload.inputs?.goal, ...inputs };
  const variables = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^(?:GITHUB|RUNNER|OPENAI|JEST|NODE_OPTIONS)/.test(name)),
    ),
    ...Object.fromEntries(Object.entries(given).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value ?? ''])),
    ...githubVariables(hub),
    ...files,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: join(folder, 'temp/event.json'),
    GITHUB_RUN_ID: run,
    GITHUB_RUN_ATTEMPT: attempt,
    GITHUB_WORKFLOW_REF: `${hub.name}/.github/workflows/${hub.workflow}@refs/heads/${hub.git.defaultBranch}`,
    GITHUB_WORKSPACE: join(folder, 'workspace'),
    RUNNER_TEMP: join(folder, 'temp'),
    FAST_CLOCK: clock,
    NODE_COMPILE_CACHE: process.env.TEST_COMPILE_CACHE,
    ...env,
  };
  const record = { status: 'in_progress' };
  hub.runs.set(`${run}/${attempt}`, record);
  const [node, fastClock, bundle] = programs(action);
  beforeStart?.();
  const flags = [...(process.env.JEST_WORKER_ID ? SHORT_JOB : []), ...(clock ? ['--import', fastClock] : [])];
  const child = spawn(node, [...flags, bundle], {
    uid,
    env: variables,
    cwd: join(folder, 'workspace'),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      log += text;
      onLog?.(text);
    });
  }

  const done = once(child, 'close').then(([exitCode]) => {
    record.status = 'completed';
    const written = readFileSync(files.GITHUB_OUTPUT, 'utf8').matchAll(/^([\w-]+)(?:=(.*)|<<(\S+)\n([\s\S]*?)\n\3)$/gm);
    const outputs = Object.fromEntries([...written].map(([, name, plain, , block]) => [name, plain ?? block]));
    return { exitCode, log, outputs, summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8'), folder, run };
  });
  return { done, folder, child };
}
