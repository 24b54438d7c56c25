import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { example } from './example.js';
import { ScriptedModel } from './model/server.js';
import { git, hasSandbox, scratchFolder, writeFiles } from './scratch.js';
import { SHORT_JOB } from './short-job.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const PROGRAM = [process.execPath, ...(process.env.TEST_COMPILE_CACHE ? SHORT_JOB : []), CLI];

import { runInWarmProcess } from './command-process.js';

/** Whether Node or a library reads the variable only when it is loaded. */
const isReadOnce = (name) => /^(?:NODE_|OTEL_)|_(?:PROXY|COLOR)$/i.test(name);

/** A user's repository, a scripted model, and the built command line. */
export class Terminal {
  program = PROGRAM;

  static async create({ files = example, script } = {}) {
    const terminal = new Terminal();
    terminal.folder = scratchFolder();
    terminal.model = await ScriptedModel.start(script);
    terminal.git('init', '--initial-branch=main');
    terminal.git('config', 'user.name', 'maintainer');
    terminal.git('config', 'user.email', 'maintainer@example.com');
    terminal.commit(files);
    return terminal;
  }

  git(...args) {
    return git(this.folder, args);
  }

  commit(files) {
    writeFiles(this.folder, files);
    this.git('add', '--all');
    this.git('commit', '--message', 'A change by a maintainer');
  }

  get env() {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(?:OPENAI|ANTHROPIC|GITHUB|GH_|OTEL|NODE_OPTIONS|FORCE_COLOR)/.test(name),
    );
    return { ...Object.fromEntries(inherited), OPENAI_API_KEY: this.model.key, OPENAI_BASE_URL: this.model.url };
  }

  /**
   * Resolves to `{ exitCode, stdout, stderr }`. Commands take turns in a warm process. With `ownProcess`, an option of
   * execa's or a variable that is read once, the command gets a new one, and the result is execa's running process.
   */
  run(args, { env = {}, cwd = this.folder, ownProcess = false, ...options } = {}) {
    const lacksSandbox = !hasSandbox() && /^(?:run|draft|prove|doctor)$/.test(args[0]);
    const all = [...args, ...(lacksSandbox ? ['--sandbox', 'off'] : [])];
    const variables = { NODE_COMPILE_CACHE: process.env.TEST_COMPILE_CACHE, ...this.env, ...env };
    const isUsual = this.program === PROGRAM && Object.keys(options).length === 0 && !Object.keys(env).some(isReadOnce);
    if (isUsual && !ownProcess && process.env.TEST_COMPILE_CACHE)
      return runInWarmProcess({ program: CLI, args: all, env: variables, cwd });
    const [program, ...before] = this.program;
    return execa(program, [...before, ...all], { cwd, env: variables, extendEnv: false, reject: false, ...options });
  }

  /** The last object that the command prints with `--json`, and all of them as `events`. */
  async json(args, options) {
    const { stdout, stderr, exitCode } = await this.run([...args, '--json'], options);
    const events = stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return { ...events.at(-1), events, exitCode, stderr };
  }

  [Symbol.dispose]() {
    this.model.server.close();
    const faults = [...this.model.violations, ...this.model.server.errors];
    if (faults.length > 0) console.error(faults.join('\n'));
    if (faults.length > 0) throw new Error('The scripted model saw a malformed request.');
  }
}
