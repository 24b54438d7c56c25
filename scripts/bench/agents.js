// How each agent is started on a goal, and how its scripted model says that the goal is met.
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { complete } from '../../tests/support/model/script.js';
import { scratchFolder, writeFiles } from '../../tests/support/scratch.js';
import { CLI } from '../../tests/support/terminal.js';

const OBJECTIVE = 'Make the failing test pass.';

function launch(program, args, { cwd, model, budget }, env) {
  const variables = {
    PATH: process.env.PATH,
    HOME: scratchFolder(),
    OPENAI_API_KEY: model.key,
    OPENAI_BASE_URL: model.url,
    ...env,
  };
  return execa(program, args, {
    cwd,
    env: variables,
    extendEnv: false,
    reject: false,
    detached: true,
    timeout: budget ? 30_000 : 300_000,
    killSignal: 'SIGKILL',
    buffer: false,
    stderr: 'ignore',
    stdin: program === 'codex' ? 'pipe' : 'ignore',
  });
}

/** `cli` is the command line of a bundle. */
export const goalkeeper = (name = 'Goalkeeper', cli = CLI) => ({
  name,
  cli,
  completion: complete('Fixed the sign in add.'),
  start: (job) =>
    launch(
      process.execPath,
      [cli, 'run', OBJECTIVE, '--api', 'responses', '--max-tokens', `${job.budget ?? 2e6}`, ...(job.flags ?? [])],
      job,
    ),
});

/** `codex exec` has no goal loop, so the goal is set through the app server. Of its models, this one has the shortest prompt. */
const codex = {
  name: 'Codex',
  program: 'codex',
  completion: { calls: [['update_goal', { status: 'complete' }]] },
  start(job) {
    const settings = [
      ...['model="gpt-5.5"', 'model_provider="goal"', 'approval_policy="never"', 'sandbox_mode="danger-full-access"'],
      `model_providers.goal={name="goal",base_url="${job.model.url}",env_key="OPENAI_API_KEY",wire_api="responses"}`,
      ...[
        'analytics.enabled=false',
        'check_for_update_on_startup=false',
        'features.plugins=false',
        'features.apps=false',
      ],
    ];
    const child = launch('codex', ['app-server', ...settings.flatMap((setting) => ['-c', setting])], job);
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    createInterface({ input: child.stdout }).on('line', (line) => {
      const { id, result } = JSON.parse(line);
      if (id === 1) {
        send({ method: 'initialized' });
        send({ id: 2, method: 'thread/start', params: { cwd: job.cwd } });
      }
      if (id === 2)
        send({
          id: 3,
          method: 'thread/goal/set',
          params: { threadId: result.thread.id, origin: 'user', objective: OBJECTIVE, tokenBudget: job.budget },
        });
    });
    send({
      id: 1,
      method: 'initialize',
      params: { clientInfo: { name: 'bench', version: '1' }, capabilities: { experimentalApi: true } },
    });
    return child;
  },
};

const qwen = {
  name: 'Qwen Code',
  program: 'qwen',
  completion: { calls: [['update_goal', { status: 'complete', reason: 'The test passes.' }]] },
  start(job) {
    const HOME = scratchFolder();
    const settings = {
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      model: { goalTokenBudget: job.budget },
    };
    writeFiles(HOME, { '.qwen/settings.json': JSON.stringify(settings) });
    const args = ['--auth-type', 'openai', '--yolo', '--output-format', 'stream-json', '-p', `/goal ${OBJECTIVE}`];
    return launch('qwen', args, job, { HOME, OPENAI_MODEL: 'gpt-5.5' });
  },
};

export const peers = [codex, qwen];
