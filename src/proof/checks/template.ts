import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import type { Call } from '../../ecosystems/selection-rules.ts';
import { asOperand, isWithin, matchesAny } from '../../lib/text/arguments.ts';
import { isComputed, literal, type Word } from '../../lib/text/shell.ts';
import { isCode, isTestFile } from '../file-kinds.ts';

const RUNNERS = collect(({ selection }) => selection?.runners);
const NAMING = collect(({ selection }) => selection?.namingArguments);

/** Options whose value may look like a path to tests. */
const TAKES_VALUE =
  /^(?:-[CRcfkmprtx]|-pl|--?(?:ignore|exclude|deselect|cov(?!er$|erage$)|coverpkg|root|dir|config|reporter|require|import|file|project|package|testPathIgnore)[\w-]*)$/;

/** What to run of the files that are selected. */
export interface Narrowing {
  /** Only the tests of these names, without those of their suites, where the runner can be told so. */
  names?: readonly string[];
  /** The run ends at its first failure, where the runner can be told so. */
  bails?: boolean;
}

export interface FilledTemplate {
  args: Word[];
  files: string[];
  isIsolated: boolean;
}

/** A call's arguments with those of `paths` that hold tests in place of its own. `undefined` for an unknown runner. */
export async function fillTemplate(
  { name, args }: Call,
  project: Project,
  paths: readonly string[],
  { names = [], bails }: Narrowing,
): Promise<FilledTemplate | undefined> {
  const line = [name, ...args.map(({ value }) => value)].join(' ');
  const runner = RUNNERS.find(({ call }) => call.test(line));
  if (!runner) return undefined;
  const start = (runner.call.exec(line)?.[0] ?? '').split(' ').length - 1;
  const dashes = args.findIndex(({ value }) => value === '--');
  const end = dashes < 0 ? args.length : dashes;
  const rest = args.slice(start, end);
  const free = rest.filter((_, index) => !TAKES_VALUE.test(rest[index - 1]?.value ?? ''));
  const operands = free.filter(({ value }) => !value.startsWith('-'));
  if (operands.some(isComputed)) return undefined;

  const tests = [...paths, ...project.files].filter((path) => isCode(path) && isTestFile(path));
  const holdsTests = async (path: string): Promise<boolean> =>
    isCode(path) && runner.holdsTests(path, await project.read(path));
  const named: Word[] = [];
  // A helper that the call names stays, like an option.
  for (const word of operands.filter(({ value }) => value !== '' && tests.some((path) => isIn(path, value))))
    if (!project.has(word.value) || (await holdsTests(word.value))) named.push(word);
  const places = named.map(({ value }) => value);
  const files: string[] = [];
  for (const path of paths.filter((one) => places.length === 0 || places.some((place) => isIn(one, place))))
    if (await holdsTests(path)) files.push(path);

  const texts = await Promise.all(project.files.filter((path) => runner.settingsFiles?.test(path)).map(project.read));
  const settings = [line, ...texts].join('\n');
  const addresses = (await runner.address?.(files, { project, places, settings })) ?? files.map(asOperand);
  const options = [
    ...rest.filter((word) => !named.includes(word) && !(free.includes(word) && runner.dropped?.test(word.value))),
    ...literal(...(bails && runner.bail ? [runner.bail] : [])),
    ...literal(...((names.length > 0 && runner.named?.(names)) || [])),
  ];
  const fill = (word: string): Word[] =>
    word === '{options}' ? options : word === '{files}' ? literal(...addresses) : literal(word);
  const filled = [...args.slice(0, start), ...runner.template.split(' ').flatMap(fill), ...args.slice(end)];
  const naming = NAMING.flatMap((find) => find({ name, args: filled }) ?? []);
  return { args: [...filled, ...naming], files, isIsolated: runner.isolates?.(settings) ?? false };
}

/** A place is a file, a folder or a glob. Go writes a folder with all below it as `./...`. */
function isIn(path: string, place: string): boolean {
  return isWithin(path, place.replace(/\/\.\.\.$/, '')) || matchesAny(path, [place]);
}
