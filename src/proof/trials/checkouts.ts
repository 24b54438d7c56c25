import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { RestorePoint } from '../../sandbox/restore-point.ts';
import type { CheckRunner } from '../checks/check-runner.ts';
import { runSetup, type SetupResult } from '../checks/setup.ts';
import { isLockFile } from '../file-kinds.ts';
import type { InstallAhead } from '../setup/ahead.ts';
import { refuseForkDependency } from '../setup/failure.ts';
import { altersInputs, isDependencyFile, withFolders } from '../setup/inputs.ts';

/** A checkout that is ready for checks, unless its `setup` failed. */
export interface ReadyCheckout {
  checkout: SandboxedCheckout;
  setupFailure?: string;
  needsSetupEnv?: true;
}

/** How clean a checkout has to be: never used, as `setup` left it, or as the last run left it. */
export type Cleanliness = 'fresh' | 'restored' | 'as_left';

interface Slot extends ReadyCheckout {
  /** The tree that `setup` ran on. */
  tree: string;
  /** The paths that `setup` read or wrote, of those in which the proof's trees differ. */
  inputs: ReadonlySet<string>;
  point?: RestorePoint;
}

/** The checkouts of one proof. `setup` runs again only for a tree that it would have made something else of. */
export class ProofCheckouts implements AsyncDisposable {
  /** May have a fresh checkout whose `setup` has run already. */
  ahead: InstallAhead | undefined;
  readonly #checkRunner: CheckRunner;
  readonly #commits: { baseline: string; commit: string };
  /** One for the commit's own tree, and one for the latest other tree that needed its own `setup`. */
  readonly #slots = new Map<boolean, Slot>();

  constructor(checkRunner: CheckRunner, baseline: string, commit: string) {
    this.#checkRunner = checkRunner;
    this.#commits = { baseline, commit };
  }

  /** A checkout that holds `commit`, which may differ from the proof's only in files that the work changed. */
  async holding(commit: string, cleanliness: Cleanliness): Promise<ReadyCheckout> {
    // On the host's network, an agent's server in any checkout would hold its port against this one.
    await this.endTurn();
    const tree = await this.#checkRunner.repository.treeOf(commit);
    for (const slot of cleanliness === 'fresh' ? [] : this.#slots.values()) {
      if (slot.setupFailure && slot.tree === tree) return slot;
      if ((await this.#hasSameSetup(slot, tree)) && (await this.#reuse(slot, commit, cleanliness))) return slot;
    }
    return this.#open(commit, tree);
  }

  /** Ends the processes that an agent has started in these checkouts. */
  async endTurn(): Promise<void> {
    for (const { checkout } of this.#slots.values()) await checkout.processes.endTurn();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { checkout } of this.#slots.values()) await this.#checkRunner.workspace.closeCheckout(checkout);
  }

  async #hasSameSetup({ tree: own, inputs, point }: Slot, tree: string): Promise<boolean> {
    return point !== undefined && !(await altersInputs(this.#checkRunner.repository, own, tree, inputs));
  }

  async #reuse(slot: Slot, commit: string, cleanliness: Cleanliness): Promise<boolean> {
    const { repository, branch } = this.#checkRunner;
    const { checkout, point, tree } = slot;
    await checkout.services.stop();
    if (cleanliness === 'restored' && !(await point?.restore(new Set(await repository.files(tree))))) {
      slot.point = undefined;
      return false;
    }
    await checkout.workTree.resetTo(commit);
    if (cleanliness === 'restored') await checkout.setHead(commit, branch);
    return true;
  }

  async #open(commit: string, tree: string): Promise<Slot> {
    const { workspace, repository, branch, recipe, limits } = this.#checkRunner;
    const isOwn = tree === (await repository.treeOf(this.#commits.commit));
    const old = this.#slots.get(isOwn);
    if (old) await workspace.closeCheckout(old.checkout);
    const installed = await this.ahead?.takeFor(this.#checkRunner, commit);
    const checkout = installed?.checkout ?? (await workspace.openCheckout(commit, branch, limits.signal));
    const slot: Slot = { checkout, tree, inputs: new Set() };
    this.#slots.set(isOwn, slot);

    const hasSetup = recipe.setup.length + recipe.services.length > 0;
    const changed = (await repository.changes(this.#commits.baseline, this.#commits.commit)).map(({ path }) => path);
    const watched = hasSetup ? withFolders(changed) : undefined;
    const { failure, needsSetupEnv, read }: Omit<SetupResult, 'notes'> =
      installed ?? (await runSetup(checkout, this.#checkRunner, watched));
    refuseForkDependency(failure);
    slot.setupFailure = failure?.output;
    slot.needsSetupEnv = needsSetupEnv;
    if (slot.setupFailure) return slot;
    if (read) slot.inputs = new Set([...read, ...changed.filter(isDependencyFile)]);
    // Git would put back a tracked file that `setup` wrote, and only a lock file can do without that.
    const written = hasSetup ? await checkout.workTree.modified() : [];
    if (written.every(isLockFile)) slot.point = new RestorePoint(checkout, { restorable: true });
    return slot;
  }
}
