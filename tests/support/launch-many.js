// Runs the built action once for each line of input. Loading and warming up the bundle is a third of a short job.
import { flushCompileCache } from 'node:module';
import { createInterface } from 'node:readline';
import { runAction } from '../../dist/action.js';
import { fastClock, sharedTime } from './clock.js';

const exit = process.exit.bind(process);
// `runAction` would end the process.
process.exit = () => {};
// Neither a job nor a timer that one left behind may outlive the test's worker.
process.stdin.on('end', () => exit());

for await (const line of createInterface(process.stdin)) {
  const { env, cwd, clock, timeoutSpeed, endMark } = JSON.parse(line);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  await runAction(fastClock(sharedTime(clock), timeoutSpeed));
  process.removeAllListeners('SIGINT').removeAllListeners('SIGTERM');
  process.stdout.write(`${endMark} ${process.exitCode ?? 0}\n`);
  process.exitCode = undefined;
  flushCompileCache();
}
