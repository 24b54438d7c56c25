import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { GitError } from '../../../git/git.ts';
import { atomicPush, type Remote } from '../../../git/remote.ts';
import type { Repository } from '../../../git/repository.ts';
import { type Recipe, recipeSchema } from '../../state/recipe.ts';

/** No goal can have this id. */
const NAME = 'repository.memory';
const FILE = 'memory.json';
const ATTEMPTS = 3;
/** Workflows that run Goalkeeper with different settings each need their own recipe. */
const MOST_RECIPES = 5;

const approvedSchema = z.object({ name: z.string(), by: z.string() });

/** Fields of a later release are kept as they are. */
const memorySchema = z.looseObject({
  /** The recipes that were worked out, the latest last, by the fingerprint of their workflows, manifests and settings. */
  recipes: z.record(z.string(), recipeSchema).optional().catch(undefined),
  /** Tests that a writer has allowed to fail, each with the label of its check. */
  knownFailures: z
    .array(approvedSchema.extend({ check: z.string() }))
    .optional()
    .catch(undefined),
  /** Tests that a writer has allowed the checks to leave out. */
  testsLeftToCi: z.array(approvedSchema).optional().catch(undefined),
});
export type Memory = z.infer<typeof memorySchema>;

export function withRecipe(memory: Memory, fingerprint: string, recipe: Recipe): Memory {
  const others = Object.entries(memory.recipes ?? {}).filter(([key]) => key !== fingerprint);
  return { ...memory, recipes: Object.fromEntries([...others, [fingerprint, recipe] as const].slice(-MOST_RECIPES)) };
}

/** What one goal learns for the later ones, on a ref beside them. All of it can be worked out or asked again. */
export class RepositoryMemory {
  readonly #repository: Repository;
  readonly #remote: Remote;
  readonly #ref: string;
  #latest: Promise<{ commit?: string; memory: Memory }> | undefined;

  constructor(repository: Repository, remote: Remote, prefix: string) {
    this.#repository = repository;
    this.#remote = remote;
    this.#ref = prefix + NAME;
  }

  /** Reading would cost no fetch. */
  get isRead(): boolean {
    return this.#latest !== undefined;
  }

  /** Fetches once in a run. */
  async read(): Promise<Memory> {
    return (await (this.#latest ??= this.#fetch())).memory;
  }

  /** Returns whether the change is stored. A token that cannot write, or a lost race, must not stop a goal. */
  async update(change: (memory: Memory) => Memory): Promise<boolean> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const { commit: from, memory: before } = await (this.#latest ??= this.#fetch());
      const memory = change(before);
      if (isDeepStrictEqual(memory, before)) return true;
      const texts = [[FILE, `${JSON.stringify(memory, undefined, 1)}\n`] as const];
      const to = await this.#repository.commitFiles({ texts }, undefined, "The repository's memory\n");
      try {
        await this.#remote.git(atomicPush(this.#remote.url, [{ ref: this.#ref, from, to }]));
        this.#latest = Promise.resolve({ commit: to, memory });
        return true;
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        this.#latest = undefined;
      }
    }
    return false;
  }

  /** What cannot be fetched reads as empty. So does a damaged file, which the next update replaces. */
  async #fetch(): Promise<{ commit?: string; memory: Memory }> {
    const commit = await this.#remote.fetch(this.#ref).catch((error: unknown) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
    const text = (commit && (await this.#repository.read(commit, FILE))) ?? '{}';
    return { commit, memory: await Promise.try(() => memorySchema.parse(JSON.parse(text))).catch(() => ({})) };
  }
}
