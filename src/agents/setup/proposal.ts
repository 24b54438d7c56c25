import * as z from 'zod';
import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import { databaseFor } from '../../recipe/databases.ts';
import { joinRecipes } from '../../recipe/join.ts';
import { ToolError } from '../tool.ts';

const from = FROM_REPAIR;
const texts = z.array(z.string().max(2000)).max(40).optional();

/** What the machine provides, which a shell without root cannot install for itself. */
export const surroundingsSchema = z.object({
  tools: texts.describe('Runtimes and programs to add, as "name" or "name version". Any conda-forge name works'),
  packages: texts.describe('System packages to add, by their Debian names'),
  databases: z
    .array(z.object({ image: z.string(), ports: texts, variables: texts }))
    .max(5)
    .optional()
    .describe(
      'All databases, as under `services:` of a job: postgres, mysql or redis images, with NAME=value variables',
    ),
  variables: texts.describe('NAME=value, added for every command'),
});

export const proposalSchema = z.object({
  setup: texts.describe('All of the setup commands, in order'),
  services: texts.describe('All commands that keep running in the foreground, such as a server'),
  checks: texts.describe('The commands that run the tests, after any build that they need. Checks that ran are kept'),
  ...surroundingsSchema.shape,
  left_out: texts.describe('Tests that CI runs and these checks do not'),
});
export type Proposal = z.infer<typeof proposalSchema>;

/** The recipe with each part that the proposal gives. A command among the `known` ones is still the repository's own. */
export function withProposal(recipe: Recipe, proposal: Proposal, known: Recipe['setup']): Recipe {
  const { setup, services, checks, tools = [], packages = [], databases, variables = [], left_out } = proposal;
  const entryOf = (command: string): Recipe['setup'][number] =>
    [...recipe.setup, ...recipe.services, ...known].find((old) => old.command === command) ?? { command, from };
  const started = databases?.map(({ image, ports = [], variables: env = [] }) => {
    const database = databaseFor({ name: '', image, ports, env: Object.fromEntries(env.map(assignmentOf)) }, from);
    if (!database) throw new ToolError(`${image} cannot be provided. Only PostgreSQL, MySQL and Redis can.`);
    return database;
  });
  const added = {
    tools: [
      ...tools.map((text) => {
        const [name = '', version] = text.trim().split(/[\s@=]+/);
        return { name, version, from };
      }),
      ...packages.map((name) => ({ name, isPackage: true as const, from })),
    ],
    env: variables
      .map(assignmentOf)
      .map(
        ([name, value]) => recipe.env.find((old) => old.name === name && old.value === value) ?? { name, value, from },
      ),
  };
  const joined = joinRecipes(added, ...(started ?? []), {
    ...recipe,
    services: started ? [] : recipe.services.filter(({ isDatabase }) => isDatabase),
  });
  const checkOf = (command: string): Recipe['checks'][number] =>
    recipe.checks.find((old) => old.command === command) ?? { ...entryOf(command), kind: 'test' };
  const others = checks
    ? recipe.checks.filter(({ kind, command }) => kind === 'lint' && !checks.includes(command))
    : [];
  return {
    ...joined,
    setup: setup?.map(entryOf) ?? recipe.setup,
    services: [
      ...joined.services,
      ...(services?.map(entryOf) ?? recipe.services.filter(({ isDatabase }) => !isDatabase)),
    ],
    checks: checks ? [...checks.map(checkOf), ...others] : recipe.checks,
    testsLeftToCi: left_out,
  };
}

function assignmentOf(text: string): [string, string] {
  const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new ToolError('Write each variable as NAME=value.');
  return [name, value];
}
