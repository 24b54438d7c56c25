import * as fc from 'fast-check';
import { example, ONE_PROCESS } from '../example.js';
import { OFFLINE } from '../offline.js';
import { serveDispatches } from '../steps.js';
import { World } from '../world.js';
import { KINDS } from './kinds.js';
import { readingOf, scriptOf } from './model.js';
import { MOVES, STATEMENTS } from './moves.js';
import { expectNoFailure, expectRules, expectWithinStatedCost } from './rules.js';

const CHECKS = `mkdir -p docs && date > docs/last-run.txt && test ! -e BROKEN && ${ONE_PROCESS}`;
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
  /** For each ref of a goal, the last commit that the rules have read. */
  lastRead = new Map();
  /** The commits of the rounds that the rules have judged. */
  judged = new Set();
  isGreedy = false;
  #isCalm = false;
  #count = 0;
  #draws;

  static async start(seed, name) {
    const kind = KINDS[name];
    const walk = Object.assign(new Walk(), { kind });
    walk.#draws = await fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 4000 });
    const overlaps = walk.chance(0.4);
    walk.env = { GOALKEEPER_OVERLAP_SECONDS: overlaps ? '0' : 'never' };
    const world = await World.create({
      files: { ...example, ...OFFLINE, 'CHANGES.md': 'Changes\n', 'logo.png': 'old\0', ...kind.files },
      script: scriptOf(walk),
      inputs: {
        checks: CHECKS,
        setup: overlaps ? 'true' : 'none',
        'max-turns': '60',
        'max-minutes': '5000',
        'mutation-minutes': '0',
      },
      speed: SPEED,
    });
    world.model.readings = Array(500).fill(readingOf);
    world.git.push('main', { 'dropped.txt': 'It was committed by mistake.' });
    world.git.refuse('secret', 'refs/*');
    Object.assign(walk, { world, droppable: world.base });
    world.hub.stampsLate = walk.chance(0.2);
    if (kind.isAdopted) {
      world.git.push('own', { 'own.txt': 'A person began this.' }, { onto: world.git.tip('main') });
      world.hub.openPull({ branch: 'own' });
    }
    return walk;
  }

  get id() {
    return this.kind.isAdopted ? 2 : 1;
  }

  get goal() {
    return this.world.goal(this.id);
  }

  /** Where people can still write to the goal. */
  get threads() {
    const hasIssue = !this.kind.isAdopted && !this.world.hub.issues.get(1).isDeleted;
    return [hasIssue && 1, this.openPull?.number].filter(Boolean);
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

  say(text, user) {
    if (this.threads.length > 0) this.events.push(this.world.hub.comment(this.pick(this.threads), text, user));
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
    this.say(this.kind.command);
    for (let jobs = this.pick([1, 2, 3, 4, 5]) + Number(Boolean(this.kind.approves)); jobs > 0; jobs--) {
      this.#approve();
      if (this.events.length === 0 && this.chance(0.2)) await this.#stateAmount();
      while (this.events.length === 0 && this.log.length < 200) this.#move();
      if (this.events.length > 0) await this.#job(this.events.shift());
      if (this.chance(0.5)) this.#move();
    }
    await this.#finish();
  }

  /** A maintainer states an amount, and says no more while the worker tries to pass it, across kills too. */
  async #stateAmount() {
    const { hub, model } = this.world;
    this.isGreedy = true;
    this.say(this.pick(STATEMENTS));
    this.events.push(hub.schedule());
    const { script } = model;
    // A message from before the statement may still have to be read, at its own cost.
    let before;
    model.script = (request) => {
      if (request.role === 'worker') before ??= model.billed.cost;
      return script(request);
    };
    while (this.events.length > 0) await this.#job(this.events.shift());
    model.script = script;
    this.isGreedy = false;
    expectWithinStatedCost(model.billed.cost - (before ?? model.billed.cost));
  }

  /** No one interferes any more, and a maintainer does what each report says. */
  async #finish() {
    this.#isCalm = true;
    for (let round = 0; round < 7; round++) {
      this.events.push(this.world.hub.schedule());
      while (this.events.length > 0) await this.#job(this.events.shift());
      const { status = 'cleared', stop } = this.goal ?? {};
      const needsGoal = status === 'cleared' || stop?.reason === 'answered';
      if (needsGoal ? this.threads.length === 0 : status === 'complete') return;
      if (!this.#approve()) this.say(needsGoal ? '/goal Fix the cart' : '/goal resume $10');
    }
  }

  #approve() {
    if (!this.kind.approves || this.goal?.stop?.reason !== this.kind.approves) return false;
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
    const fatal = this.chance(this.kind.isParallel ? 0.7 : 0.4) ? 1 + (this.#draw() % 24) : Infinity;
    const faults = this.chance(0.3) ? 0.06 : 0;
    const { script } = model;
    let effects = 0;
    let moves = this.isGreedy ? 0 : 3;
    const kill = async () => {
      this.log.push(`killed at effect ${fatal}`);
      const live = await stillRunning(this.world.jobs);
      const victim = this.kind.isParallel && live.length > 0 ? this.pick(live) : job;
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
    const job = this.world.start(event, { env: this.env });
    using runners = this.kind.isParallel ? serveDispatches(this.world, { env: this.env }) : undefined;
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
