import { posix } from 'node:path';
import type { CommandRules, Invocation, Launch } from '../ecosystem.ts';
import { namesFile, type Project, type Script } from '../project.ts';
import { entriesIn, findScripts, packageFiles, readPackage, scriptName, scriptsOf } from './package-json.ts';

const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun)$/;
const RUN = /^(?:run|run-script)$/;
const MOST_PACKAGES = 200;

export const commands: CommandRules = {
  tools: ['npm', 'npx', 'pnpm', 'yarn', 'bun', 'bunx', 'deno', 'node', 'tsc', 'jest', 'vitest', 'eslint'],
  wrappers: /^(?:npx|bunx|cross-env|c8|nyc)$/,
  interpreters: INTERPRETER,
  pathEndings: ['.js', '.cjs', '.mjs', '.ts', '/index.js'],
  fileOptions: /^--(?:import|loader|test-reporter)$/,
  launch,
  scriptRunner: { programs: /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|turbo|lerna)$/, scripts },
  analysers:
    /^(?:eslint|oxlint|biome|prettier|tsc|tshy|tsup|tsdown|rollup|esbuild|babel|rimraf|tsd|xo|standard|stylelint|markdownlint\S*|report|check-coverage)$/,
  testRunners: /^(?:node:test|bun:test|jest|vitest|mocha|ava|tape?|playwright test)$/,
  exists,
};

function launch({ name, args, operands }: Invocation): Launch | undefined {
  if (name === 'playwright' && operands[0] === 'test') return { program: 'playwright test' };
  if (!INTERPRETER.test(name)) return undefined;
  if (name === 'bun' && operands[0] === 'test') return { program: 'bun:test' };
  if (args.includes('--test')) return { program: 'node:test' };
  return operands[0] === 'run' ? { program: 'run', file: operands[1] } : undefined;
}

async function scripts(names: readonly string[], project: Project): Promise<Script[]> {
  const wanted = names.filter((name) => !RUN.test(name)).map(scriptName);
  const isWanted = (name: string): boolean =>
    wanted.some((pattern) =>
      [name, name.replace(/^(?:pre|post)/, '')].some((candidate) => posix.matchesGlob(candidate, pattern)),
    );
  // Any workspace's script of that name may be the one that runs.
  const found = await findScripts(project, packageFiles(project, MOST_PACKAGES), isWanted);
  // `yarn jest` and `pnpm exec eslint` start a program.
  return found.length > 0 ? found : [{ text: wanted.join(' ') }];
}

async function exists(
  [program = '', first, second]: readonly string[],
  project: Project,
): Promise<boolean | undefined> {
  if (first === undefined) return undefined;
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program))
    return scriptsOf(await readPackage(project)).has(RUN.test(first) ? (second ?? first) : first);
  if (program !== 'npx') return program === 'node' ? namesFile(first, project) : undefined;
  const tool = first === 'tsc' ? 'typescript' : first;
  return entriesIn(await readPackage(project)).some(([key]) => key === tool);
}
