import { applyEvent } from '../../src/goal/state/events.ts';
import { EMPTY_RECIPE } from '../../src/goal/state/recipe.ts';
import { GoalState } from '../../src/goal/store/goal-state.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { completeBaseline, takeBaseline } from '../../src/loop/baseline/take.ts';
import { openCheckRunner } from '../../src/loop/check-runner.ts';
import { decide } from '../../src/loop/checkpoint/decide.ts';
import { judge } from '../../src/loop/checkpoint/judge.ts';
import { measure, openTrials } from '../../src/loop/checkpoint/measure.ts';
import { modes } from '../../src/loop/modes/index.ts';
import { inFreshCheckout } from '../../src/proof/checks/check-runner.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { aGoal, aTurn } from './goals.js';
import { meteredModel } from './metered.js';
import { roles } from './model/script.js';
import { ScriptedModel } from './model/server.js';
import { hasSandbox } from './scratch.js';
import { openWorkspace } from './workspace.js';

/** The repository's memory, as the field `memory` of `holder`. */
function memoryIn(holder) {
  holder.memory = {};
  return {
    read: async () => holder.memory,
    update: async (change) => Boolean((holder.memory = change(holder.memory))),
  };
}

/**
 * A goal that is kept in memory, on a real repository. Its baseline and its checkpoints are the product's, and it has
 * no job, no GitHub and no worker. No method changes the goal that it is given, so tests can share a baseline.
 */
export class LocalGoal {
  #run;
  #commit;
  #checkRunner;

  /** `script` is for the verifier and the repairer. The input `sandbox: 'off'` makes each command cheaper. */
  static async create({ files, inputs, script = roles([]) }) {
    const local = new LocalGoal();
    const isolate = hasSandbox() && inputs?.sandbox !== 'off';
    const { repository, commit, workspace } = await openWorkspace({ network: false, isolate });
    local.model = await ScriptedModel.start(script);
    local.base = commit(files);
    local.#commit = commit;
    local.#run = {
      repository,
      workspace: async () => workspace,
      settings: resolveSettings({ 'mutation-minutes': '0', ...inputs }, files['.github/goal.yml']),
      ci: { defaultBranch: 'main', isLocal: false },
      cancelled: new AbortController().signal,
      secrets: new Secrets([]),
      verifier: (await meteredModel(local.model)).model,
      host: { emit() {} },
      lease: { renew() {} },
      memory: memoryIn(local),
    };
    return local;
  }

  /** The goal of this text, once its baseline is taken. */
  async start(text = 'Fix the cart') {
    const { base: commit } = this;
    const run = { ...this.#run, state: new GoalState(aGoal({ text, thread: 1 }), systemClock, modes) };
    const { branch } = run.state.goal;
    run.state.apply({ type: 'branch_opened', name: branch, head: commit });
    this.#checkRunner = await openCheckRunner(run, EMPTY_RECIPE, { branch, trusted: { commit } }, run.cancelled);
    await takeBaseline(run, {
      checkRunner: this.#checkRunner,
      commit,
      search: { model: run.verifier, commit, base: { name: 'main', tip: commit } },
    });
    return run.state.goal;
  }

  /** The goal after a turn that writes these files and claims complete, unless `turn` says otherwise. */
  async claim(goal, files, turn) {
    const state = new GoalState(goal, systemClock, modes);
    const head = Object.keys(files).length > 0 ? this.#commit(files, goal.work.head) : goal.work.head;
    state.apply({ type: 'turn_started' });
    state.apply({
      type: 'turn_ended',
      turn: aTurn({ number: state.goal.spent.turns, proposal: 'complete', ...turn }),
      branch: { head, pushed: true, conflicts: [] },
      stall: goal.stall,
    });
    const checkRunner = { ...this.#checkRunner, recipe: goal.work.plan.recipe };
    return inFreshCheckout(checkRunner, head, async (checkout) => {
      const session = { ...this.#run, state, checkRunner, checkout };
      await completeBaseline(session);
      await using trials = openTrials(session);
      const measurement = await measure(session, trials);
      const judgement = await judge(session, trials, measurement);
      const facts = { goal: state.goal, task: state.task, now: Date.now(), hasMoved: false, changedSinceReview: [] };
      return applyEvent(state.goal, decide({ ...measurement, ...judgement, ...facts }).next);
    });
  }

  async close() {
    this.model.server.close();
    await (await this.#run.workspace()).close();
    const faults = [...this.model.violations, ...this.model.server.errors];
    if (faults.length > 0) throw new Error(`The scripted model saw a malformed request.\n${faults.join('\n')}`);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/** For the tests of one `describe`. `start` is the goal at its baseline, and each test meets a model with no history. */
export function sharedGoal(options, text) {
  const shared = {};
  beforeAll(async () => {
    shared.local = await LocalGoal.create(options);
    shared.start = await shared.local.start(text);
  });
  beforeEach(() => Object.assign(shared.local.model, { script: roles([]), requests: [] }));
  afterAll(() => shared.local?.close());
  return shared;
}
