import * as z from 'zod';

/** A fork's pull request, at the commit that a writer's command was for. */
export const forkSchema = z.object({
  pull: z.number(),
  commit: z.string(),
  /** The work on that commit. It is kept as two blobs, since a ref to it would make the fork's commits this repository's. */
  work: z
    .object({
      /** The worker's commits, without any object of the fork. */
      pack: z.string(),
      patch: z.string(),
      /** The start of the patch, to show. */
      text: z.string(),
    })
    .optional(),
});
export type Fork = z.infer<typeof forkSchema>;

/** The file of the state from which a person can apply the work. */
export const FORK_PATCH_FILE = 'fork.patch';

export const FORK_NEEDS_SANDBOX = "A fork's code runs only in the sandbox, and the settings have `sandbox: off`.";
