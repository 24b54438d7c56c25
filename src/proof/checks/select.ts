import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';
import { collect, matcher } from '../../ecosystems/rules.ts';
import type { Call, ScriptCall } from '../../ecosystems/selection-rules.ts';
import { joinChain, lineOf, type ChainedCommand, splitChain } from '../../lib/text/shell.ts';
import { callOf, DEEPEST_SCRIPT, folderAfter, scriptsCalled } from './calls.ts';

export interface Selection {
  /**
   * Runs the tests of `files`, and as few others as the runner allows, as the check would: same folder, variables,
   * options and configuration. Empty if `files` is empty.
   */
  command: string;
  /**
   * Those of the given paths that are plain test files which this check runs. Helpers, fixtures, snapshots, conftest.py
   * and other checks' tests are not among them.
   */
  files: string[];
  /** No test outside `command` shares a process with these files. False whenever in doubt. */
  isIsolated: boolean;
}

/** What becomes of a step, or of a script. An empty `text` is left out. */
interface Part extends Pick<ChainedCommand, 'separator' | 'text'> {
  /** One for each runner in it. */
  runs: Omit<Selection, 'command'>[];
  /** It starts a program that is not known, and so may run tests. */
  hasUnknown?: boolean;
  /** It does that after its last runner. */
  endsUnknown?: boolean;
}

interface Place {
  project: Project;
  paths: readonly string[];
  folder: string;
  depth: number;
}

const NARROWERS = collect(({ selection }) => selection?.narrow);
const BUILDS = collect(({ selection }) => selection?.builds);
const LAUNCHES = collect(({ commands }) => commands?.launch);
const isAnalyser = matcher(({ commands }) => commands?.analysers);
const isTestRunner = matcher(({ commands }) => commands?.testRunners);
const RUNS_NO_TEST = /^(?:cd|export|set|unset|echo|rm|rimraf|mkdir|cp|true)$/;

/** `undefined` if the runner cannot be told to select, or the command is not understood. */
export async function selectTests(
  project: Project,
  command: string,
  paths: readonly string[],
): Promise<Selection | undefined> {
  const whole = await narrowScript(command, { project, paths, folder: '.', depth: 0 });
  if (!whole || whole.runs.length === 0 || whole.endsUnknown) return undefined;
  const runs = whole.runs.filter(({ files }) => files.length > 0);
  if (runs.length === 0 && whole.hasUnknown) return undefined;
  return {
    command: runs.length > 0 ? whole.text : '',
    files: paths.filter((path) => runs.some(({ files }) => files.includes(path))),
    isIsolated: (runs.length > 0 ? runs : whole.runs).every(({ isIsolated }) => isIsolated),
  };
}

async function narrowScript(script: string, place: Place): Promise<Part | undefined> {
  const steps = place.depth <= DEEPEST_SCRIPT ? splitChain(script) : undefined;
  if (!steps) return undefined;
  const parts: Part[] = [];
  let folder: string | undefined = place.folder;
  for (const step of steps) {
    const part = await narrowStep(step, { ...place, folder });
    folder = folderAfter(callOf(step), folder);
    if (!part || folder === undefined) return undefined;
    parts.push(part);
  }
  return join(parts);
}

async function narrowStep(step: ChainedCommand, place: Place): Promise<Part | undefined> {
  const { separator, assignments } = step;
  const { lead, ...call } = callOf(step);
  const kept: Part = { separator, text: step.text, runs: [] };
  if (RUNS_NO_TEST.test(call.name) || (call.name === '' && assignments.length > 0)) return kept;

  const called = await scriptsCalled(call, place.project.read, place.folder);
  if (called) return narrowCalled(called, [...assignments, lineOf(lead.slice(0, -1))].join(' ').trim(), kept, place);

  const project = seenFrom(place.folder, place.project);
  const paths = place.paths.map((path) => posix.relative(`/${place.folder}`, `/${path}`));
  const inside = paths.filter((path) => !path.startsWith('../'));
  const narrowed = (await Promise.all(NARROWERS.map((narrow) => narrow(call, inside, project)))).find(Boolean);
  if (narrowed) {
    // An operand such as `../tests` reaches files that the runner's rules were not shown.
    if (inside.length < paths.length && call.args.some(({ value }) => value.includes('../'))) return undefined;
    const files = narrowed.files.map((path) => posix.join(place.folder, path));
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
  { scripts }: ScriptCall,
  prefix: string,
  kept: Part,
  place: Place,
): Promise<Part | undefined> {
  const parts: Part[] = [];
  for (const { text, run } of scripts) {
    const part = await narrowScript(text, { ...place, depth: place.depth + 1 });
    if (!part) return undefined;
    parts.push({ ...part, separator: ' && ', text: part.text && `${prefix} ${run(part.text)}`.trim() });
  }
  const whole = { ...join(parts), separator: kept.separator };
  return whole.runs.length === 0 && whole.text !== '' ? { ...whole, text: kept.text } : whole;
}

/** Nothing after the last runner is kept. */
function join(parts: readonly Part[]): Part {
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
  return LAUNCHES.map((launch) => launch(invocation)).find(Boolean)?.program ?? name;
}

function seenFrom(folder: string, project: Project): Project {
  if (folder === '.') return project;
  return {
    files: project.files.flatMap((path) => (path.startsWith(`${folder}/`) ? [path.slice(folder.length + 1)] : [])),
    has: (path) => project.has(posix.join(folder, path)),
    read: (path) => project.read(posix.join(folder, path)),
  };
}
