import { randomUUID } from 'node:crypto';
import { isContentRefusal, isDenial, isRefusal } from '../../git/failures.ts';
import { GitError } from '../../git/git.ts';
import { atomicPush, type RefUpdate, type Remote } from '../../git/remote.ts';
import type { Repository } from '../../git/repository.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Goal } from '../state/goal.ts';
import { isGoalId } from '../state/goal-id.ts';
import { blobsOf, decode, encode, STATE_FILES, UnreadableState } from './format.ts';
import { maskedForStore } from './masking.ts';
import { reducedForms } from './reduced.ts';

/** A goal's pictures are on a ref of this name and its id. No goal can have such an id. */
const PICTURES = 'pictures.';

export interface Stored {
  goal: Goal;
  commit: string;
}

export interface BranchUpdate {
  name: string;
  /** Where the branch must stand now; absent if it must not exist. */
  from?: string;
  to: string;
}

/** A goal, and the state commit that it replaces. */
export interface Replacement {
  previous: string | undefined;
  goal: Goal;
}

/** What moves in the same atomic push as a goal's state. */
export interface Companions {
  branch?: BranchUpdate;
  account?: RefUpdate;
  /** The goals of its steps. They are left out if the server refuses a push that has them. */
  steps?: readonly Replacement[];
}

type Saved = Stored & { steps: Stored[] };

interface StoreSecrets {
  known: Secrets;
  /** The secrets that the workflow's inputs put into commands, which must stay out of the public state. */
  withheld: Secrets;
}

/** Another run wrote the state first. */
export class StateMoved extends Error {}

/** Another run wrote the repository's account first, so no ref moved. */
export class AccountMoved extends Error {}

/** The server would not take the branch, so neither ref moved. */
export class BranchRefused extends Error {}

/** Goals live in commits on refs of their own. Every write is a compare-and-swap. */
export class GoalStore {
  readonly #repository: Repository;
  readonly #remote: Remote;
  readonly #prefix: string;
  readonly #secrets: StoreSecrets;

  constructor(repository: Repository, remote: Remote, prefix: string, secrets: StoreSecrets) {
    this.#repository = repository;
    this.#remote = remote;
    this.#prefix = prefix;
    this.#secrets = secrets;
  }

  /** Every goal's id, with a way to open it. One fetch brings them all. */
  async all(): Promise<[string, () => Promise<Stored>][]> {
    const commits = await this.#remote.fetchAll(this.#prefix, undefined, 'listed', this.#prefix + PICTURES);
    return [...commits].filter(([id]) => isGoalId(id)).map(([id, commit]) => [id, () => this.#open(id, commit)]);
  }

  /** Every goal that can be opened. */
  async readable(): Promise<Goal[]> {
    const goals: Goal[] = [];
    for (const [, open] of await this.all()) {
      try {
        goals.push((await open()).goal);
      } catch (error) {
        if (!(error instanceof UnreadableState)) throw error;
      }
    }
    return goals;
  }

  /** The goals whose ids start alike, in one fetch. Goals in `known` that have not changed are not opened again. */
  async withPrefix(start: string, known: ReadonlyMap<string, Stored> = new Map()): Promise<Stored[]> {
    const found: Stored[] = [];
    for (const [rest, commit] of await this.#remote.fetchAll(this.#prefix + start, undefined, 'steps')) {
      const same = known.get(start + rest);
      found.push(same?.commit === commit ? same : await this.#open(start + rest, commit));
    }
    return found;
  }

  /** Deletes goals and other refs in one push, provided that none has moved. */
  async remove(goals: readonly Stored[], others: readonly Omit<RefUpdate, 'to'>[]): Promise<void> {
    const refs = [...goals.map(({ goal, commit }) => ({ ref: this.#prefix + goal.id, from: commit })), ...others];
    const updates = refs.map((update) => ({ ...update, to: '' }));
    if (updates.length > 0)
      await this.#remote.withRetries(() => this.#remote.git(atomicPush(this.#remote.url, updates)));
  }

  /** Pushes a commit of these files. It has the earlier one as its parent, so that every link that was posted goes on working. */
  addPictures(id: string, blobs: Iterable<readonly [string, string]>): Promise<string> {
    const ref = this.#prefix + PICTURES + id;
    return this.#remote.withRetries(async () => {
      const from = await this.#remote.fetch(ref);
      const to = await this.#repository.commitFiles({ texts: [], blobs }, from, 'Before and after\n');
      await this.#remote.git(atomicPush(this.#remote.url, [{ ref, from, to }]));
      return to;
    });
  }

  async load(id: string): Promise<Stored | undefined> {
    const commit = await this.#remote.fetch(this.#prefix + id);
    return commit ? this.#open(id, commit) : undefined;
  }

  async #open(id: string, commit: string): Promise<Stored> {
    const files = await this.#repository.readAll(commit, STATE_FILES);
    return { commit, goal: decode(this.#prefix + id, files, await this.#repository.readFolder(commit)) };
  }

  /** Replaces the state commit `previous`. Returns what the server took. */
  async save(previous: string | undefined, goal: Goal, companions: Companions = {}): Promise<Saved> {
    const { branch, account, steps = [] } = companions;
    if (goal.fork && branch) throw new Error("A fork's commits must not be pushed to a branch.");
    let refusal = await this.#push(previous, goal, companions);
    if (!(refusal instanceof GitError)) return refusal;
    if (steps.length > 0) return this.save(previous, goal, { branch, account });
    const { output } = refusal;
    // Any other refusal of both refs is the branch's, which a smaller state would not help.
    const mayBeStateRefused = branch ? isContentRefusal(output) : /rejected/.test(output);
    for await (const form of mayBeStateRefused ? reducedForms(this.#repository, goal, output) : []) {
      const result = await this.#push(previous, form, companions);
      if (!(result instanceof GitError)) return result;
      refusal = result;
    }
    throw branch ? new BranchRefused(refusal.output) : refusal;
  }

  /** A refusal is returned, and any other failure is thrown. */
  async #push(
    previous: string | undefined,
    goal: Goal,
    { branch, account, steps = [] }: Companions,
  ): Promise<Saved | GitError> {
    const ref = this.#prefix + goal.id;
    const commit = await this.#commit(previous, goal);
    const made = await Promise.all(
      steps.map(async (step) => ({ ...step, commit: await this.#commit(step.previous, step.goal) })),
    );
    const updates = [
      { ref, from: previous, to: commit },
      ...made.map((step) => ({ ref: this.#prefix + step.goal.id, from: step.previous, to: step.commit })),
      ...(branch ? [{ ...branch, ref: `refs/heads/${branch.name}` }] : []),
      ...(account ? [account] : []),
    ];
    try {
      await this.#remote.withRetries(() =>
        this.#remote.git(atomicPush(this.#remote.url, updates)).catch(async (error: unknown) => {
          if (!(error instanceof GitError) || isDenial(error)) throw error;
          // The push may have landed with its answer lost.
          const current = await this.#remote.fetch(ref);
          if (current === commit) return;
          if (current !== previous) throw new StateMoved(`Another run has written ${ref}.`);
          const isRace = account && (await this.#remote.fetch(account.ref)) !== account.from;
          throw isRace ? new AccountMoved("Other runs kept writing the repository's account.") : error;
        }),
      );
    } catch (error) {
      if (isRefusal(error)) return error;
      throw error;
    }
    return { goal, commit, steps: made };
  }

  async #commit(previous: string | undefined, goal: Goal): Promise<string> {
    const { known, withheld } = this.#secrets;
    const masked = maskedForStore(
      goal,
      (text) => known.mask(text),
      (text) => withheld.mask(text),
    );
    // Two runs that pushed the very same commit would both be told that they won.
    const message = `${goal.status} at turn ${goal.spent.turns}\n\nNonce: ${randomUUID()}\n`;
    return this.#repository.commitFiles(
      { texts: Object.entries(encode(masked)), blobs: blobsOf(goal) },
      previous,
      message,
    );
  }
}
