import * as fc from 'fast-check';
import { example } from '../example.js';
import { roles } from '../model/script.js';
import { OFFLINE } from '../offline.js';
import { plan, serveDispatches } from '../steps.js';
import { World } from '../world.js';
import { MOVES, workerReply } from './moves.js';
import { expectNoFailure, expectRules } from './rules.js';

const CHECKS =
  "mkdir -p docs && date > docs/last-run.txt && grep -q item.quantity src/cart.js && grep -q '/ 100' src/cart.js && test ! -e BROKEN";
const FAULTS = [{ status: 500 }, { status: 502 }, { status: 401 }, 'reset', { after: () => {} }];
/** A job reads the thread, or its steps, once a second. On a faster clock, polls and renewals cost more than the work. */
const SPEED = 5;
const NAMES = Object.entries(MOVES).flatMap(([name, [weight]]) => Array(weight).fill(name));

async function stillRunning(jobs) {
  // Of two settled promises, a race takes the first.
  const results = await Promise.all(jobs.map(({ done }) => Promise.race([done, Promise.resolve()])));
  return jobs.filter((_, index) => !results[index]);
}

/** One goal's life among people who interfere. The seed fixes the draws, and the machine's timing decides where they fall. */
export class Walk {
  log = [];
  /** Events whose jobs have not run yet. */
  events = [];
  pushes = [];
  goals = new Map();
  /** The work that each step has saved. */
  steps = new Map();
  /** The last commit of the state that the rules have read. */
  lastRead;
  #isCalm = false;
  #count = 0;
  #draws;

  static async start(seed, { isParallel = false } = {}) {
    const walk = Object.assign(new Walk(), { isParallel });
    walk.#draws = await fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 4000 });
    const world = await World.create({
      files: { ...example, ...OFFLINE, 'CHANGES.md': 'Changes\n', 'logo.png': 'old\0' },
      script: roles((request) => workerReply(walk, request), undefined, {
        planner: [plan({ a: [], b: [], c: ['a'] })],
        side: [{ text: 'It ignores the quantity.' }],
      }),
      inputs: { checks: CHECKS, setup: 'none', 'max-turns': '60', 'max-minutes': '5000' },
      speed: SPEED,
    });
    world.git.push('main', { 'dropped.txt': 'It was committed by mistake.' });
    world.git.refuse('secret', 'refs/*');
    Object.assign(walk, { world, droppable: world.base });
    world.hub.stampsLate = walk.chance(0.2);
    return walk;
  }

  next() {
    return ++this.#count;
  }

  chance(probability) {
    return !this.#isCalm && this.#draw() < probability * 1e6;
  }

  pick(items) {
    return items[this.#draw() % items.length];
  }

  get openPull() {
    return this.world.hub.pulls.findLast(({ state }) => state === 'open');
  }

  get base() {
    return this.openPull?.base ?? this.world.git.defaultBranch;
  }

  say(text) {
    const { hub } = this.world;
    const threads = [!hub.issues.get(1).isDeleted && 1, this.openPull?.number].filter(Boolean);
    if (threads.length > 0) this.events.push(hub.comment(this.pick(threads), text));
  }

  pushToBase(files) {
    this.world.git.push(this.base, files);
  }

  /** What merging the pull request would give, unless it conflicts. */
  mergedTree({ base, branch }) {
    try {
      return this.world.git.git('merge-tree', '--write-tree', base, branch);
    } catch {
      return undefined;
    }
  }

  async run() {
    this.say(`/goal Fix the cart${this.isParallel ? '\nParallel: 2' : ''}`);
    for (let jobs = this.pick([1, 2, 3, 4, 5]) + Number(this.isParallel); jobs > 0; jobs--) {
      this.#approvePlan();
      while (this.events.length === 0 && this.log.length < 200) this.#move();
      if (this.events.length > 0) await this.#job(this.events.shift());
      if (this.chance(0.5)) this.#move();
    }
    await this.#finish();
  }

  /** No one interferes any more, and a maintainer does what each report says. */
  async #finish() {
    const { hub } = this.world;
    this.#isCalm = true;
    for (let round = 0; round < 6; round++) {
      this.events.push(hub.schedule());
      while (this.events.length > 0) await this.#job(this.events.shift());
      const status = this.world.goal()?.status ?? 'cleared';
      if (status === 'complete' || (status === 'cleared' && hub.issues.get(1).isDeleted)) return;
      if (!this.#approvePlan()) this.say(status === 'cleared' ? '/goal Fix the cart' : '/goal resume');
    }
  }

  #approvePlan() {
    if (!this.isParallel || this.world.goal()?.stop?.reason !== 'plan_ready') return false;
    this.world.clock.skipped += 2000;
    this.say('/goal approve');
    return true;
  }

  #move() {
    const name = this.pick(NAMES);
    this.log.push(name);
    MOVES[name][1](this);
  }

  async #job(event) {
    const { hub, model } = this.world;
    const fatal = this.chance(this.isParallel ? 0.7 : 0.4) ? 1 + (this.#draw() % 24) : Infinity;
    const faults = this.chance(0.3) ? 0.06 : 0;
    const { script } = model;
    let effects = 0;
    let moves = 3;
    const kill = async () => {
      this.log.push(`killed at effect ${fatal}`);
      const live = await stillRunning(this.world.jobs);
      const victim = this.isParallel && live.length > 0 ? this.pick(live) : job;
      victim.stop();
      await victim.done;
    };
    const meanwhile = (probability) => moves > 0 && this.chance(probability) && moves-- && this.#move();
    hub.interfere = ({ isWrite }) => {
      if (isWrite) meanwhile(0.04);
      if (isWrite && ++effects === fatal) return this.chance(0.5) ? { after: kill } : kill().then(() => 'reset');
      return faults > 0 && this.chance(faults) ? this.pick(FAULTS) : undefined;
    };
    model.script = (request) => {
      meanwhile(0.25);
      return ++effects === fatal ? { ...script(request), cut: kill } : script(request);
    };
    this.log.push(`job: ${event.name} ${event.payload.comment?.body ?? ''}${faults ? ', with faults' : ''}`);
    const job = this.world.start(event);
    using runners = this.isParallel ? serveDispatches(this.world) : undefined;
    const { exitCode, log, outputs } = await job.done;
    await runners?.idle();
    this.log.push(`  ended ${outputs.status} ${outputs.reason ?? ''}`, ...(exitCode ? [log] : []));
    this.lastLog = log;
    Object.assign(hub, { interfere: () => undefined });
    model.script = script;
    this.events.push(...hub.dispatches.splice(0));
    expectRules(this);
    if (!faults) expectNoFailure(exitCode);
  }

  #draw() {
    this.#draws.unshift(this.#draws.pop());
    return this.#draws[0];
  }
}
