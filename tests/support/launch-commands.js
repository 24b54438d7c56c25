// Runs the built command line once for each line of input. Loading and warming up the bundle is most of a short command.
import { flushCompileCache } from 'node:module';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const exit = process.exit.bind(process);
// A command ends with `process.exit()`. Only the parser of its arguments passes a code, and must not be returned to.
process.exit = (code) => code === undefined || exit(code);
// Neither a command nor a timer that one left behind may outlive the test's worker.
process.stdin.on('end', () => exit());

for await (const line of createInterface(process.stdin)) {
  const { program, args, env, cwd, endMark } = JSON.parse(line);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, program, ...args];
  // The query makes the entry point run again, while all that it imports stays loaded.
  await import(`${pathToFileURL(program).href}?${endMark}`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
  process.stdout.removeAllListeners('error');
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark} ${process.exitCode ?? 0}\n`);
  process.exitCode = undefined;
  flushCompileCache();
}
