// One process for each test worker runs all of its `LocalLoop`s.
import { fork } from 'node:child_process';
import { SHORT_JOB } from '../short-job.js';
import { connect } from './calls.js';

/** For each run that is under way, the answers to its host's questions. */
const runs = new Map();
let child;
let call;

function launch() {
  child = fork(new URL('launch.js', import.meta.url), {
    execArgv: [...SHORT_JOB, '--no-warnings'],
    env: { ...process.env, NODE_COMPILE_CACHE: process.env.TEST_COMPILE_CACHE },
    serialization: 'advanced',
  });
  child.unref();
  call = connect(child, { askLoop: ({ name, method, argument }) => runs.get(name)[method](argument) });
}

export async function startRun(options, answers) {
  if (!child?.connected) launch();
  runs.set(options.name, answers);
  child.channel.ref();
  try {
    return await call('start', options);
  } finally {
    runs.delete(options.name);
    // An idle process must not keep this one running.
    if (runs.size === 0) child.channel?.unref();
  }
}

export const cancelRun = (name) => call('cancel', name);
