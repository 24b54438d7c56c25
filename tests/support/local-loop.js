import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fastClock, sharedTime } from './clock.js';
import { example } from './example.js';
import { GitServer } from './github/git-server.js';
import { cancelRun, startRun } from './loop/loop-process.js';
import { ScriptedModel } from './model/server.js';
import { scratchFolder, testFolder } from './scratch.js';

const INPUTS = {
  checks: "grep -q item.quantity src/cart.js && grep -q '/ 100' src/cart.js",
  setup: 'none',
  sandbox: 'off',
  'mutation-minutes': '0',
};

/**
 * The product's loop, with real git, real checkouts and the scripted model. There is no job, no GitHub and no sandbox.
 * Each run has a private repository of its own, so it knows only what the last one pushed.
 */
class LocalLoop {
  comments = [];
  /** What the product's reports would show: the `card`, the `pull` with its title and body, and the comments. */
  shown = { notices: [] };
  /** What becomes of a run that the goal asks for. A test may put a refusal or a queue in its place. */
  dispatch = (id) => void this.run({ id }).catch((error) => this.#faults.push(error.stack));
  #running = new Map();
  #faults = [];

  /** A maintainer posts a command. Other words steer, and an object is an order as it stands. */
  comment(said) {
    const key = `said-${this.comments.length + 1}`;
    const at = new Date(fastClock(this.clock).now()).toISOString();
    if (typeof said !== 'string') this.comments.push({ key, at, order: said });
    else if (said.startsWith('/goal ')) this.comments.push({ key, at, words: said.slice('/goal '.length) });
    else this.comments.push({ key, at, order: { kind: 'steer', text: said } });
  }

  say(said, options) {
    this.comment(said);
    return this.run(options);
  }

  /** One run. It resolves to the goal's summary, which is what a job's outputs say, and the `agentEvents` on the way. */
  run({ id = '1', env = {} } = {}) {
    const { git, model, clock } = this;
    const name = randomUUID();
    const place = { folder: git.folder, defaultBranch: git.defaultBranch, clock: { ...clock } };
    const inputs = { ...this.inputs, 'base-url': model.url };
    const answers = {
      comments: () => this.comments,
      show: ({ notices, ...pages }) => Object.assign(this.shown, pages).notices.push(...notices),
      hasEnded: (run) => !this.#running.has(run),
      dispatch: (step) => this.dispatch(step),
    };
    const done = startRun({ name, id, env, inputs, key: model.key, ...place }, answers);
    this.#running.set(name, done);
    return done.finally(() => this.#running.delete(name));
  }

  /** Resolves once every run has ended. */
  async idle() {
    while (this.#running.size > 0) await Promise.allSettled(this.#running.values());
  }

  /** The goal as stored in its state ref. */
  goal(id = '1') {
    const both = this.git.git('show', `refs/goals/${id}:goal.json`, `refs/goals/${id}:journal.jsonl`);
    const [goal, lines = ''] = both.split(/(?<=^\})$/m);
    const journal = lines.split('\n').filter(Boolean);
    return { ...JSON.parse(goal), journal: journal.map((line) => JSON.parse(line)) };
  }

  get card() {
    return this.shown.card;
  }

  get pull() {
    return this.shown.pull;
  }

  get lastComment() {
    return this.shown.notices.at(-1);
  }

  /** Returns a function that opens a copy of the loop as it is now. A run that is under way has died in the copy. */
  snapshot() {
    const folder = scratchFolder();
    cpSync(this.git.folder, folder, { recursive: true });
    const { comments, shown, inputs, base } = this;
    const data = structuredClone({ comments, shown, inputs, base });
    const now = fastClock(this.clock).now();
    return async (script) => {
      const copy = await localLoop({ files: null, script, defaultBranch: this.git.defaultBranch });
      cpSync(folder, copy.git.folder, { recursive: true });
      copy.clock.skipped = now - Date.now();
      return Object.assign(copy, structuredClone(data));
    };
  }

  async close() {
    await Promise.all(this.#running.keys().map(cancelRun));
    await this.idle();
    this.model.server.close();
    const faults = [...this.#faults, ...this.model.violations, ...this.model.server.errors];
    if (faults.length > 0) throw new Error(`A run or the scripted model met a fault.\n${faults.join('\n')}`);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/** Unless told otherwise, the loop has the example shop and a check of its two faults. */
export async function localLoop({ files = example, script, inputs, defaultBranch = 'main', speed = 4 } = {}) {
  const loop = new LocalLoop();
  loop.clock = sharedTime({ speed, epoch: Date.now(), file: join(testFolder(), `clock-${randomUUID()}`) });
  loop.clock.skipped = 0;
  loop.git = new GitServer('example/shop', defaultBranch, fastClock(loop.clock).now);
  loop.base = files && loop.git.push(defaultBranch, files);
  loop.model = await ScriptedModel.start(script);
  loop.inputs = { ...INPUTS, ...inputs };
  return loop;
}

/** For tests that start from the same goal. `create` runs once, and each call gives a copy with a script of its own. */
export function savedLoop(create) {
  let saved;
  const save = async () => {
    await using loop = await create();
    return loop.snapshot();
  };
  return async (script) => (await (saved ??= save()))(script);
}
