import type { CiTool } from '../../ecosystems/ci-rules.ts';
import { alternatives, collect } from '../../ecosystems/rules.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { compareCosts, isUnstable, isUnusual, versionRank } from './matrix.ts';
import { type Command, isCheck, type JobRecipe } from './read-job.ts';
import { whyVariant } from './relevance.ts';
import { renderCommand } from './render.ts';
import { joinStatements } from './statements.ts';
import type { Variables } from './steps.ts';
import { type CiRecipe, type LeftToCi, WORKSPACE } from './workflows.ts';

type Placed = Command & { from: string };

/** Stands beside tests that are taken as a lint, because they cannot pass until a maintainer provides their servers. */
const NEEDS_SERVERS = "The tests bind only if they pass at the baseline. Start these in Goalkeeper's own job.";

const MOST_CHECKS = 40;
const ORDINARY_JOB = /^(?:tests?|unit|ci|main|build)\b/i;
const SIDE_JOB = /install|packaging|release|compat|example/i;
const LAUNCHERS = new RegExp(alternatives(({ commands }) => commands?.launcher).replaceAll('^', ''), 'g');
const RULES = collect(({ ci }) => ci);

/** Joins the jobs into one recipe for one checkout. The most ordinary job goes first, and decides the versions. */
export function combineJobs(jobRecipes: readonly JobRecipe[]): CiRecipe {
  const tools = new Map<string, Recipe['tools'][number]>();
  const taken: Placed[] = [];
  const leftToCi: LeftToCi[] = [];
  const tested: JobRecipe[] = [];
  const queue = jobRecipes.toSorted((a, b) => compareCosts(cost(a), cost(b)));
  for (const [position, jobRecipe] of queue.entries()) {
    // A job that repeats a suite is a variant, with installs of its own. It gets only what no other job covers.
    const repeats = jobRecipe.commands.some(
      (command) => command.role === 'test' && taken.some((other) => suiteOf(other) === suiteOf(command)),
    );
    if (repeats && position < jobRecipes.length) {
      queue.push(jobRecipe);
      continue;
    }
    const { from } = jobRecipe.job;
    const leave = (command: Command, why: string): void => {
      leftToCi.push({ step: renderCommand({ ...command, env: {}, paths: [] }, {}), why, from });
    };
    const second = jobRecipe.tools.find(({ name, version = '' }) => {
      const chosen = tools.get(name);
      return chosen !== undefined && isUnstable(version) && chosen.version !== version;
    });
    const route = second && RULES.map((rules) => rules.secondVersion?.(second)).find(Boolean);
    const added: Command[] = [];
    for (const command of jobRecipe.commands) {
      const earlier = isCheck(command) ? taken.filter(isCheck) : [];
      const same = earlier.find((other) => suiteOf(other) === suiteOf(command));
      const variant = whyVariant(jobRecipe, command, tested, tools);
      if (!isCheck(command)) added.push(command);
      else if (same) {
        if (renderCommand(same, {}) !== renderCommand(command, {}) && command.role === 'test')
          leave(command, 'The same suite already runs here, under other settings.');
      } else if (variant) leave(command, variant);
      else if (second && (!route || command.role !== 'lint'))
        leave(command, `It needs ${second.name} ${second.version}, a second version.`);
      else if (earlier.length + added.filter(isCheck).length >= MOST_CHECKS)
        leave(command, `Only the first ${MOST_CHECKS} checks are taken.`);
      else added.push(command);
    }
    leftToCi.push(...jobRecipe.left.map((entry) => ({ ...entry, from })));
    // A job that adds no check needs nothing installed.
    if (!added.some(isCheck)) continue;
    if (added.some(({ role }) => role === 'test')) tested.push(jobRecipe);
    const servers = added.find((command) => command.servers)?.servers;
    if (servers) leftToCi.push({ step: `Providing ${servers}`, why: NEEDS_SERVERS, cause: 'needs_servers', from });
    const implied = added.flatMap((command) => command.tools.map((name) => ({ name })));
    // A job for the oldest version must not choose that version for all the others.
    const isOld = isUnusual(jobRecipe.job.title) && taken.length > 0;
    for (const tool of [...jobRecipe.tools, ...implied])
      if (tool !== second) addTool(tools, isOld ? { ...tool, version: undefined } : tool, from);
    if (route)
      taken.push({
        role: 'install',
        statements: [route.setup],
        context: [],
        tools: [],
        folder: '.',
        env: {},
        paths: [],
        from,
      });
    const before = [...taken];
    for (const command of added) {
      const needed = isCheck(command)
        ? { ...command, env: { ...command.env, ...route?.env } }
        : stillNeeded(command, before);
      if (needed) taken.push({ ...needed, from });
    }
  }
  const shared = sharedVariables(taken, JSON.stringify(queue[0]?.job.definition.steps ?? ''));
  const pick = (test: (command: Placed) => boolean): (Placed & { command: string })[] => {
    const all = taken.filter(test).map((command) => ({ ...command, command: renderCommand(command, shared) }));
    return all.filter(({ command }, index) => all.findIndex((other) => other.command === command) === index);
  };
  const plain = ({ command, from }: { command: string; from: string }): Recipe['setup'][number] => ({ command, from });
  return {
    tools: [...tools.values()],
    env: Object.entries(shared).map(([name, value]) => ({ name, value, from: taken[0]?.from ?? '' })),
    setup: pick(({ role }) => role === 'install' || role === 'dependencies').map(plain),
    services: pick(({ role }) => role === 'service').map(plain),
    checks: pick(isCheck)
      .filter(isCheck)
      .map(({ command, role, servers, from }) => ({ command, kind: servers ? 'lint' : role, from })),
    leftToCi,
  };
}

/** Lower goes first: ordinary, with tests, on stable tools, whole, on the most current version. */
function cost({ job, tools, commands, isAltered }: JobRecipe): number[] {
  const title = `${job.from} ${job.workflowTitle} ${job.title}`;
  const test = commands.find(({ role }) => role === 'test');
  return [
    Number(isUnusual(title)),
    Number(!test),
    Number(tools.some(({ version = '' }) => isUnstable(version))),
    Number(Boolean(test) && isAltered),
    Number(SIDE_JOB.test(`${job.from} ${job.title}`) && !ORDINARY_JOB.test(job.title)),
    Number(!ORDINARY_JOB.test(job.title)),
    Number(Boolean(test?.servers)),
    Number(Boolean(test?.skipped?.length)),
    test ? -versionRank(tools.find(({ version }) => version)?.version ?? '') : 0,
  ];
}

/** Equal for commands that run the same thing, whatever the version, the verbosity or the coverage options. */
function suiteOf({ folder, context, statements }: Command): string {
  const moves = context.filter((text) => /^(?:cd|pushd) /.test(text));
  return joinStatements([folder, ...moves, ...statements])
    .replace(LAUNCHERS, '')
    .replace(/ (?:--cov(?:-report|erage-clover) \S+|--no-cov\S*|--cov\S*|--verbose|-v+|--locked|run(?= ))(?= |$)/g, '')
    .replace(/\b(?:py|pypy)-?\d[\d.]*t?|\b\d+\.\d+\b|(?<=(?:source|target|release|version)=)\d+\b/g, 'N');
}

/** A later job's install, unless it repeats an earlier one or would undo it. */
function stillNeeded(command: Command, earlier: readonly Command[]): Command | undefined {
  // A program reads the variables that start with its name, as `bundle` reads `BUNDLE_WITH`.
  const prefix = `${command.statements[0]?.split(' ')[0]?.toUpperCase()}_`;
  const key = (one: Command): string =>
    [suiteOf(one), ...Object.entries(one.env).filter(([name]) => name.startsWith(prefix))].join();
  if (earlier.some((other) => !isCheck(other) && key(other) === key(command))) return undefined;
  const replaces = (other: Command): boolean =>
    other.role === 'dependencies' &&
    suiteOf({ ...other, statements: [] }) === suiteOf({ ...command, statements: [] }) &&
    RULES.some(({ programs = {} }) =>
      [other, command].every((one) => Object.hasOwn(programs, one.statements.at(-1)?.split(' ')[0] ?? '')),
    );
  if (command.role !== 'dependencies' || !earlier.some(replaces)) return command;
  const additive = RULES.map((rules) => rules.additive?.(joinStatements(command.statements))).find(Boolean);
  return additive ? { ...command, statements: [additive] } : undefined;
}

function addTool(tools: Map<string, Recipe['tools'][number]>, tool: CiTool, from: string): void {
  const known = tools.get(tool.name);
  const version = known?.version ?? tool.version;
  const components = [...new Set([...(known?.components ?? []), ...(tool.components ?? [])])];
  tools.set(tool.name, {
    name: tool.name,
    ...(version ? { version } : {}),
    ...(components.length > 0 ? { components } : {}),
    from: known && known.version === version ? known.from : from,
  });
}

/** The variables that every command has with the same value, and those that the first job's `steps` use as constants. */
function sharedVariables([first, ...others]: readonly Command[], steps: string): Variables {
  return Object.fromEntries(
    Object.entries(first?.env ?? {}).filter(
      ([name, value]) =>
        others.length > 0 &&
        !value.includes(WORKSPACE) &&
        others.every(({ env }) => env[name] === value || (!(name in env) && steps.includes(`env.${name} `))),
    ),
  );
}
