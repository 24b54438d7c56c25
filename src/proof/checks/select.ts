import { posix } from 'node:path';
import { type Project, subproject } from '../../ecosystems/project.ts';
import { collect, isAnalyser, isTestRunner, launchOf } from '../../ecosystems/rules.ts';
import type { Call } from '../../ecosystems/selection-rules.ts';
import { type ChainedCommand, joinChain, lineOf } from '../../lib/text/shell.ts';
import { expandScript, type ScriptCommand } from './calls.ts';
import { fillTemplate, type Narrowing } from './template.ts';

export interface Selection {
  /**
   * Runs the tests of `files`, and as few others as the runner allows, as the check would: same folder, variables,
   * options and configuration. Empty if `files` is empty.
   */
  command: string;
  /**
   * Those of the given paths that are plain test files for this check's runner. Helpers, fixtures and snapshots are not
   * among them. Only a run shows whether the runner's settings leave one out.
   */
  files: string[];
  /** No test outside `command` shares a process with these files. False whenever in doubt. */
  isIsolated: boolean;
}

/** What becomes of a command, or of a script. An empty `text` is left out. */
interface Part extends Pick<ChainedCommand, 'separator' | 'text'> {
  /** One entry for each test runner in the part. */
  runs: Omit<Selection, 'command'>[];
  /** The part starts an unknown program, which may run tests. */
  hasUnknown?: boolean;
  /** An unknown program comes after the part's last runner. */
  endsUnknown?: boolean;
}

interface Wanted {
  project: Project;
  paths: readonly string[];
  narrowing: Narrowing;
}

const BUILDS = collect(({ selection }) => selection?.builds);

const RUNS_NO_TEST = /^(?:cd|export|set|unset|echo|rm|rimraf|mkdir|cp|true)$/;

/** `undefined` if the runner cannot be told to select, or the command is not understood. */
export async function selectTests(
  project: Project,
  command: string,
  paths: readonly string[],
  narrowing: Narrowing = {},
): Promise<Selection | undefined> {
  const whole = await narrowScript(await expandScript(command, project.read), { project, paths, narrowing });
  if (!whole || whole.runs.length === 0 || whole.endsUnknown) return undefined;
  const runs = whole.runs.filter(({ files }) => files.length > 0);
  if (runs.length === 0 && whole.hasUnknown) return undefined;
  return {
    command: runs.length > 0 ? whole.text : '',
    files: paths.filter((path) => runs.some(({ files }) => files.includes(path))),
    isIsolated: (runs.length > 0 ? runs : whole.runs).every(({ isIsolated }) => isIsolated),
  };
}

async function narrowScript(commands: ScriptCommand[] | undefined, wanted: Wanted): Promise<Part | undefined> {
  const parts = commands && (await Promise.all(commands.map((command) => narrowCommand(command, wanted))));
  return parts?.every((part) => part !== undefined) ? joinParts(parts) : undefined;
}

async function narrowCommand(command: ScriptCommand, wanted: Wanted): Promise<Part | undefined> {
  const { separator, assignments, call, called, folder } = command;
  const { lead } = call;
  if (folder === undefined) return undefined;
  const kept: Part = { separator, text: command.text, runs: [] };
  if (RUNS_NO_TEST.test(call.name) || (call.name === '' && assignments.length > 0)) return kept;

  if (called) return narrowCalled(called, [...assignments, lineOf(lead.slice(0, -1))].join(' ').trim(), kept, wanted);

  const project = subproject(wanted.project, folder);
  const paths = wanted.paths.map((path) => posix.relative(`/${folder}`, `/${path}`));
  const inside = paths.filter((path) => !path.startsWith('../'));
  const narrowed = await fillTemplate(call, project, inside, wanted.narrowing);
  if (narrowed) {
    // An operand such as `../tests` reaches files that the runner's rules were not shown.
    if (inside.length < paths.length && call.args.some(({ value }) => value.includes('../'))) return undefined;
    const files = narrowed.files.map((path) => posix.join(folder, path));
    const text = files.length > 0 ? [...assignments, lineOf([...lead, ...narrowed.args])].join(' ') : '';
    return { separator, text, runs: [{ files, isIsolated: narrowed.isIsolated }] };
  }
  const program = programOf(call);
  if (isTestRunner(program)) return undefined;
  if (!isAnalyser(program)) return { ...kept, hasUnknown: true, endsUnknown: true };
  const builds = await Promise.all(BUILDS.map(async (isBuild) => isBuild(call, project)));
  return builds.includes(true) ? kept : { ...kept, text: '' };
}

/** `prefix` is the variables and wrappers that the scripts are called with. */
async function narrowCalled(
  { scripts, bodies }: NonNullable<ScriptCommand['called']>,
  prefix: string,
  kept: Part,
  wanted: Wanted,
): Promise<Part | undefined> {
  const parts: Part[] = [];
  for (const [index, { run }] of scripts.entries()) {
    const part = await narrowScript(bodies[index], wanted);
    if (!part) return undefined;
    parts.push({ ...part, separator: ' && ', text: part.text && `${prefix} ${run(part.text)}`.trim() });
  }
  const whole = { ...joinParts(parts), separator: kept.separator };
  return whole.runs.length === 0 && whole.text !== '' ? { ...whole, text: kept.text } : whole;
}

/** Nothing after the last runner is kept. */
function joinParts(parts: readonly Part[]): Part {
  const last = parts.findLastIndex(({ runs }) => runs.length > 0);
  return {
    separator: '\n',
    text: joinChain(parts.filter(({ text }, index) => text !== '' && (last < 0 || index <= last))),
    runs: parts.flatMap(({ runs }) => runs),
    hasUnknown: parts.some(({ hasUnknown }) => hasUnknown),
    endsUnknown: parts.slice(Math.max(0, last)).some(({ endsUnknown }) => endsUnknown),
  };
}

function programOf({ name, args }: Call): string {
  const values = args.map(({ value }) => value);
  const invocation = { name, args: values, operands: values.filter((value) => !value.startsWith('-')) };
  return launchOf(invocation)?.program ?? name;
}
