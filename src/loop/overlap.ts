import type { Worker } from '../agents/worker/worker.ts';
import { projectAt } from '../git/project.ts';
import { remaining } from '../goal/budget/limits.ts';
import { isBlocking } from '../goal/state/checks.ts';
import { pendingTurn } from '../goal/state/turn.ts';
import { branchOf, startedWork } from '../goal/state/work.ts';
import type { CheckRunner } from '../proof/checks/check-runner.ts';
import { selectTests } from '../proof/checks/select.ts';
import { setupSeconds } from '../proof/checks/setup.ts';
import { InstallAhead } from '../proof/setup/ahead.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import { SETUP_HOSTS } from '../settings/network.ts';
import { EarlyStart } from './baseline/early-start.ts';
import { treeWithPatch } from './branch/work.ts';
import { testFilesAmong } from './recipe/observe.ts';
import type { GoalRun } from './run.ts';

/** Waiting for a step that ends sooner costs less than a second checkout. */
const SLOW_SECONDS = 1;
const LONGEST_SECONDS = 86_400;

interface Turn {
  checkRunner: CheckRunner;
  checkout: SandboxedCheckout;
  worker: () => Promise<Worker>;
}

/** Decides what a run does side by side. Disposing of it ends whatever is still going on. */
export class Overlap implements Disposable {
  /** For the worker if it starts early, and then for the clean room. */
  readonly ahead = new InstallAhead();
  /** For the original tests, which may run beside the clean room. */
  readonly second = new InstallAhead();
  readonly early: EarlyStart | undefined;
  /** A step that takes this much real time is worth working beside. Without it, none is. */
  readonly afterMs: number | undefined;
  readonly #run: GoalRun;
  /** Two checkouts may run commands at once. */
  readonly #mayRunBeside: boolean;

  /** A mode that `needsBaseline` does so before the first turn. */
  constructor(run: GoalRun, { needsBaseline }: { needsBaseline: boolean }) {
    const { variables, settings, state } = run;
    const { goal } = state;
    const seconds = Number(variables.GOALKEEPER_OVERLAP_SECONDS || SLOW_SECONDS);
    this.afterMs = seconds <= LONGEST_SECONDS ? seconds * 1000 : undefined;
    this.#run = run;
    const { network, 'job-services': ports = [] } = settings;
    // A host that a person listed may be a database or a server that all checkouts use.
    const isShared = network === true || ports.length > 0 || (network || []).some((host) => host !== SETUP_HOSTS);
    this.#mayRunBeside = !isShared && !state.task.onlyReads && !goal.contract.checks.some(({ metric }) => metric);
    // An outside engine takes no news during its turn, and a turn that the baseline ends must not be the last.
    const mayStartEarly = settings.engine === 'builtin' && remaining(goal).turns > 1 && !pendingTurn(goal);
    // A fork's checkouts have no network, so they need what the base's checks download.
    if (this.afterMs !== undefined && this.#mayRunBeside && mayStartEarly && !needsBaseline && !goal.fork)
      this.early = new EarlyStart(state, this, this.afterMs);
  }

  /** Starts the proof's installs, if `setup` was slow in the worker's checkout. Returns the worker for this turn. */
  async beginTurn({ checkRunner, checkout, worker }: Turn): Promise<Worker> {
    const { head } = branchOf(this.#run.state.goal);
    if (this.#pays(setupSeconds.get(checkout))) {
      this.ahead.start(checkRunner, head);
      if (this.paysForTwoSuites() && (await testsMayInterfere(checkRunner, head))) this.second.start(checkRunner, head);
    }
    return this.early ? this.early.around(await worker()) : worker();
  }

  /** Waits for the installs that can serve the work, since they must not disturb a checkpoint's checks. */
  async finishInstalls(): Promise<void> {
    const started = [this.ahead, this.second].filter(({ hasStarted }) => hasStarted);
    await Promise.all(started.map(async (install) => install.finish(await treeWithPatch(this.#run))));
  }

  /** A red suite would have to be repeated alone. */
  paysForTwoSuites(): boolean {
    const { checks, isPending } = startedWork(this.#run.state.goal).baseline;
    return isPending ?? (!checks.some(isBlocking) && this.#pays(checks.reduce((sum, { seconds }) => sum + seconds, 0)));
  }

  #pays(seconds = -Infinity): boolean {
    return this.#mayRunBeside && seconds * 1000 >= (this.afterMs ?? Infinity);
  }

  [Symbol.dispose](): void {
    const { state } = this.#run;
    this.early?.[Symbol.dispose]();
    this.ahead[Symbol.dispose]();
    this.second[Symbol.dispose]();
    if (state.goal.work.baseline?.isPending) state.apply({ type: 'plan_dropped' });
  }
}

/** Whether a changed test could affect the others, so that the proof will run the whole suite a second time. */
async function testsMayInterfere({ repository, recipe }: CheckRunner, commit: string): Promise<boolean> {
  const project = projectAt(repository, commit, await repository.files(commit));
  const tests = testFilesAmong(project.files).slice(0, 1);
  const suites = recipe.checks.filter(({ kind }) => kind === 'test');
  const selections = await Promise.all(suites.map(({ command }) => selectTests(project, command, tests)));
  return tests.length > 0 && (recipe.services.length > 0 || !selections.some((selection) => selection?.isIsolated));
}
