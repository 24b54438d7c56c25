// Drives a goal for each `start` message. The loop has a process of its own, since starting git costs a large test worker more.
import { spawnSync } from 'node:child_process';
import { flushCompileCache } from 'node:module';
import { ACTIONS_BOT } from '../../../src/git/repository.ts';
import { firstGoal } from '../../../src/goal/state/orders.ts';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { drive } from '../../../src/loop/drive.ts';
import { stepHost } from '../../../src/loop/modes/steps/parallel/step-host.ts';
import { withRuntime } from '../../../src/loop/runtime.ts';
import { summaryOf } from '../../../src/report/summary.ts';
import { SCRIPT_INPUTS } from '../../../src/settings/schema.ts';
import { resolveSettings, SETTINGS_FILE } from '../../../src/settings/settings.ts';
import { fastClock, sharedTime } from '../clock.js';
import { connect } from './calls.js';
import { MemoryHost } from './memory-host.js';
import { skipNeedlessFetches } from './needless-fetches.js';

const cancellations = new Map();
const call = connect(process, { start, cancel: (name) => cancellations.get(name)?.abort() });
process.on('disconnect', () => process.exit());

function runtimeOptions({ name, folder, defaultBranch, inputs, key, clock, env }) {
  const read = (path) => {
    const { status, stdout } = spawnSync('git', ['--git-dir', folder, 'cat-file', 'blob', `${defaultBranch}:${path}`]);
    return status === 0 ? String(stdout) : undefined;
  };
  const given = Object.entries(inputs).filter(([, value]) => value !== '');
  const settings = resolveSettings(Object.fromEntries(given), read(SETTINGS_FILE));
  return {
    settings,
    secrets: new Secrets([key, ...settings.env.map((variable) => env[variable])]),
    clock: fastClock(sharedTime(clock)),
    cancelled: cancellations.get(name).signal,
    host: { ...process.env, RUNNER_TEMP: process.env.TEST_FOLDER, ...env },
    identity: ACTIONS_BOT,
    origin: 'http://127.0.0.1/none.git',
    scripts: SCRIPT_INPUTS.map((input) => inputs[input] ?? '').join('\n'),
    readSettingsFile: async (path) => read(path),
    ci: { defaultBranch, isLocal: false },
    login: {
      key,
      keyName: '`api-key`',
      keyFor: (role) => ({ key: inputs[`${role}-api-key`] || undefined, keyName: `\`${role}-api-key\`` }),
    },
    run: { run: name, attempt: 1 },
    server: { url: folder, env: {} },
  };
}

async function start(options) {
  const { name, id } = options;
  const isStep = id !== '1';
  const agentEvents = [];
  const emit = ({ type, event }) => type === 'agent' && agentEvents.push(event);
  const ask = (method, argument) => call('askLoop', { name, method, argument });
  cancellations.set(name, new AbortController());
  const { goal } = await withRuntime(runtimeOptions(options), (runtime) => {
    skipNeedlessFetches(runtime.remote);
    const host = new MemoryHost(ask, runtime, emit);
    if (isStep) return drive({ ...runtime, host: stepHost({ ...runtime, host }) }, { id });
    const create = async () => firstGoal(await host.nextMessage());
    const awaits = async (stored) => (await host.nextMessage(stored)) !== undefined;
    return drive({ ...runtime, host }, { id, create, awaits });
  }).finally(() => cancellations.delete(name));
  flushCompileCache();
  return { ...(goal && summaryOf(goal)), agentEvents };
}
