import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInOwnProcess, runInSharedProcess } from './job-process.js';
import { scratchFolder, writeFiles } from './scratch.js';

/** The variables that name the files through which a step talks to the runner. */
const COMMAND_FILES = {
  GITHUB_OUTPUT: 'output',
  GITHUB_ENV: 'env',
  GITHUB_PATH: 'path',
  GITHUB_STEP_SUMMARY: 'summary',
  GITHUB_STATE: 'state',
};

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

function readAssignments(path) {
  const written = readFileSync(path, 'utf8').matchAll(/^([\w-]+)(?:=(.*)|<<(\S+)\n([\s\S]*?)\n\3)$/gm);
  return Object.fromEntries([...written].map(([, name, plain, , block]) => [name, plain ?? block]));
}

/** Starts the built bundle as a runner does. `done` resolves to what the job left behind, and `stop` kills it. */
export function startJob(hub, event, options) {
  const { folder, run, variables, given, record } = prepare(hub, event, options);
  const files = Object.fromEntries(
    Object.entries(COMMAND_FILES).map(([name, file]) => [name, join(folder, 'temp/_runner_file_commands', file)]),
  );
  writeFiles('/', Object.fromEntries(Object.values(files).map((path) => [path, ''])));
  const inputs = Object.entries(given).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value ?? '']);
  options.beforeStart?.();
  let log = '';
  const { exited, summaryFile, child, stop } = (options.ownProcess ? runInOwnProcess : runInSharedProcess)({
    ...options,
    env: { ...Object.fromEntries(inputs), ...files, ...variables },
    cwd: join(folder, 'workspace'),
    print: (text) => {
      log += text;
      options.onLog?.(text);
    },
  });

  const done = exited.then((exitCode) => {
    record.status = 'completed';
    return {
      exitCode,
      log,
      outputs: readAssignments(files.GITHUB_OUTPUT),
      state: readAssignments(files.GITHUB_STATE),
      summary: readFileSync(summaryFile, 'utf8'),
      folder,
      run,
    };
  });
  return { done, folder, child, stop };
}
