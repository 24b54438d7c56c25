import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fastClock, sharedTime } from './clock.js';
import { example } from './example.js';
import { Hub } from './github/hub.js';
import { ScriptedModel } from './model/server.js';
import { startJob } from './runner.js';
import { hasSandbox, testFolder } from './scratch.js';

/** A repository on the stand-in GitHub with one open issue, a scripted model, and jobs that run the action. */
export class World {
  jobs = [];

  /**
   * `speed` is how much faster than real time the jobs' clock runs. Jobs take turns in a warm process. With
   * `ownProcess`, each gets a new one, for a test of signals or of how the process starts.
   */
  static async create({ files = example, script, issue, defaultBranch, inputs, speed = 20, ownProcess = false } = {}) {
    const world = new World();
    world.ownProcess = ownProcess;
    world.clock = sharedTime({ speed, epoch: Date.now(), file: join(testFolder(), `clock-${randomUUID()}`) });
    world.clock.skipped = 0;
    world.hub = await Hub.start({ defaultBranch, now: fastClock(world.clock).now });
    world.model = await ScriptedModel.start(script);
    world.git = world.hub.git;
    world.base = world.git.push(world.git.defaultBranch, files);
    world.inputs = {
      'api-key': world.model.key,
      'base-url': world.model.url,
      sandbox: hasSandbox() ? '' : 'off',
      // Tests of mutation turn it on. It would add runs, and a turn for a scripted worker, to all of the others.
      'mutation-minutes': '0',
      ...inputs,
    };
    world.hub.openIssue(issue);
    return world;
  }

  /** The same, for tests that are not about the checks. It saves starting npm and Node for each one. */
  static quick({ inputs, ...options } = {}) {
    const checks = "grep -q item.quantity src/cart.js && grep -q '/ 100' src/cart.js";
    return World.create({ ...options, inputs: { checks, ...inputs } });
  }

  start(event, { inputs, ownProcess = this.ownProcess, ...options } = {}) {
    const clock = ownProcess && this.clock.speed === 1 ? undefined : this.clock;
    const job = startJob(this.hub, event, {
      clock,
      ownProcess,
      inputs: { ...this.inputs, ...inputs },
      ...options,
    });
    this.jobs.push(job);
    return job;
  }

  run(event, options) {
    return this.start(event, options).done;
  }

  /** A maintainer comments on the issue, and its job runs to the end. */
  say(body, options) {
    return this.run(this.hub.comment(1, body), options);
  }

  /** The goal as stored in its state ref. */
  goal(id = '1') {
    const ref = `refs/goals/${id}`;
    if (!this.git.tip(ref)) return undefined;
    const journal = this.git.read(ref, 'journal.jsonl').split('\n').filter(Boolean);
    return { ...JSON.parse(this.git.read(ref, 'goal.json')), journal: journal.map((line) => JSON.parse(line)) };
  }

  /** The bodies of Goalkeeper's comments whose marker matches. */
  posted(marker = /./, thread = 1) {
    const bodies = this.hub
      .thread(thread)
      .filter(({ user }) => user === this.hub.identity)
      .map(({ body }) => body);
    return bodies.filter((body) => marker.test(/^<!-- goalkeeper:(\S+)/.exec(body)[1]));
  }

  get card() {
    return this.posted(/^card/).at(-1);
  }

  get lastComment() {
    return this.posted(/^(?!card)/).at(-1);
  }

  get pull() {
    return this.hub.pulls.at(-1);
  }

  close() {
    for (const { server } of [this.hub, this.model]) server.close();
    this.endJobs();
  }

  /** Throws if either stand-in saw a request that the real service would refuse as malformed. */
  endJobs() {
    for (const job of this.jobs) job.stop();
    const faults = [this.hub, this.model].flatMap(({ server, violations }) => [
      ...violations.splice(0),
      ...server.errors.splice(0),
    ]);
    if (faults.length === 0) return;
    // If the test has failed too, the two errors hide each other.
    console.error(faults.join('\n'));
    throw new Error('A stand-in saw a malformed request.');
  }

  [Symbol.dispose]() {
    this.close();
  }
}
