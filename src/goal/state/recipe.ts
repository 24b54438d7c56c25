import * as z from 'zod';

/** Where a part came from, as the card shows it: `goal.yml`, `ci.yml, job test`, `pnpm-lock.yaml`. */
const from = z.string();
export const FROM_SETTINGS = 'the settings';
export const FROM_REPAIR = "a model's repair";

/** A runtime, a package manager or a program that must be on the PATH. */
const toolSchema = z.object({
  name: z.string(),
  version: z.string().optional(),
  /** Optional parts of the tool, such as rustup's components. */
  components: z.array(z.string()).optional(),
  /** A system package, named as for `apt-get install` or on conda-forge. It may hold no program. */
  isPackage: z.literal(true).optional(),
  /** CI gets the tool from a `setup-*` action, so the runner's tool cache comes before the system's copy. */
  isFromAction: z.literal(true).optional(),
});

const checkSchema = z.object({
  command: z.string(),
  /** `lint` is any check that only reads the code: lint, format, types, spelling or docs. */
  kind: z.enum(['test', 'build', 'lint']),
  /** CI runs the check only if a changed file matches. The last pattern that matches decides, and `!` excludes. */
  paths: z.array(z.string()).optional(),
  from,
});

/** Every command is a bash script that starts at the repository's root, and carries its own folder and variables. */
export const recipeSchema = z.object({
  tools: z.array(toolSchema.extend({ from })),
  env: z.array(z.object({ name: z.string(), value: z.string(), from })),
  setup: z.array(z.object({ command: z.string(), from })),
  /** A database starts before `setup`, which may migrate it. Any other service starts after. */
  services: z.array(z.object({ command: z.string(), isDatabase: z.literal(true).optional(), from })),
  checks: z.array(checkSchema),
  /** What CI's checkout fetches besides the files. Absent if CI does not say. */
  fetches: z.object({ submodules: z.boolean(), lfs: z.boolean() }).optional(),
  /** Tests that CI runs and a model's checks do not. A writer has to approve that once. */
  testsLeftToCi: z.array(z.string()).optional(),
  /** Steps of CI that cannot or must not run here. A tool or a test suite that turned out to be missing has a `kind`. */
  leftToCi: z.array(z.object({ step: z.string(), why: z.string(), from, kind: z.enum(['tool', 'test']).optional() })),
  /** Workflows that the default token does not start, since they skip drafts or run only on a push. */
  needsPerson: z.array(z.object({ file: z.string(), cause: z.enum(['draft', 'push']) })).optional(),
});

/** How a checkout is made ready, and what judges it. */
export type Recipe = z.infer<typeof recipeSchema>;

export const EMPTY_RECIPE: Recipe = { tools: [], env: [], setup: [], services: [], checks: [], leftToCi: [] };

/** The recipe without the parts that came from `source`. */
export function withoutPartsFrom(recipe: Recipe, source: string): Recipe {
  const isOther = (part: { from: string }): boolean => part.from !== source;
  return {
    ...recipe,
    tools: recipe.tools.filter(isOther),
    env: recipe.env.filter(isOther),
    setup: recipe.setup.filter(isOther),
    services: recipe.services.filter(isOther),
    checks: recipe.checks.filter(isOther),
  };
}
