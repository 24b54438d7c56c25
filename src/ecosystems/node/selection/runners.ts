import { posix } from 'node:path';
import { asOperand, isWithin, matchesAny } from '../../../lib/text/arguments.ts';
import { anyOf, type Runner, type RunnerCall } from '../../selection-rules.ts';

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEST_NAME = /(?:^|[/.])(?:test|spec)\.[cm]?[jt]sx?$/;
const DECLARES_TESTS = /^\s*(?:await )?(?:test|it|describe|suite|context)(?:\.\w+)*\s*[(`]/m;
const CALLS_TAP = /^\s*(?:await )?(?:t|tap)\.\w+\(/m;
const EXPORTS = /^(?:export\s+(?!\{\s*\})|module\.exports\b|exports\.)/m;

/** The paths come first where an option such as `--reporters` would take every word after it. */
export const runners: readonly Runner[] = [
  {
    call: /^(?:node|tsx)(?=.* --test(?: |$))/,
    template: '{options} {files}',
    dropped: /^--[\w-]*test-coverage/,
    holdsTests,
    isolates: (settings) => !/test-isolation[= ]none|config-file/.test(settings),
    named: (names) => [`--test-name-pattern=${anyOf(names)}`],
  },
  {
    call: /^jest(?:\.js)?(?= |$)/,
    template: '{files} {options} --coverage=false',
    dropped: /^--(?:coverage|collectCoverage|passWithNoTests)(?:=|$)/,
    holdsTests,
    address: (files) => files.map((path) => `/${anyOf([path])}$`),
    settingsFiles: /(?:^|\/)jest[\w.-]*\.\w+$|^package\.json$/,
    // A worker runs several files, but each with modules and globals of its own.
    isolates: (settings) => !/\brunner["']?\s*[:=]/.test(settings),
    named: (names) => [`--testNamePattern=${anyOf(names)}`],
    bail: '--bail=1',
  },
  {
    call: /^vitest(?:\.mjs)?(?= |$)(?! (?:watch|dev|bench|related|list|typecheck)\b)/,
    template: 'run {files} {options} --coverage.enabled=false',
    dropped: /^(?:(?:--)?run$|--coverage|--passWithNoTests)/,
    holdsTests,
    settingsFiles: /(?:^|\/)vite(?:st)?\.[\w.]+$/,
    isolates: (settings) => !/isolate(?!d|["']?\s*:\s*true)|single(?:Thread|Fork)/.test(settings),
    named: (names) => [`--testNamePattern=${anyOf(names)}`],
    bail: '--bail=1',
  },
  {
    call: /^_?mocha(?:\.js)?(?= |$)/,
    template: '{options} {files}',
    holdsTests,
    address: withHelpers,
    named: (names) => [`--grep=${anyOf(names)}`],
    bail: '--bail',
  },
  {
    call: /^ava(?= |$)/,
    template: '{files} {options}',
    holdsTests,
    isolates: () => true,
    named: (names) => names.map((name) => `--match=*${name}`),
    bail: '--fail-fast',
  },
  {
    call: /^tap(?= |$)(?! (?:report|build|plugin|repl|replay|list|config|versions?)\b)/,
    template: '{options} {files} --disable-coverage --allow-empty-coverage',
    // Each file is a program of its own, which need not declare a test.
    holdsTests: (path, source) =>
      SCRIPT.test(path) && !EXPORTS.test(source) && (CALLS_TAP.test(source) || holdsTests(path, source)),
    isolates: () => true,
  },
  {
    call: /^bun test(?= |$)/,
    template: '{files} {options}',
    dropped: /^--coverage$/,
    holdsTests,
    address: (files) => files.map((path) => `./${path}`),
    named: (names) => [`--test-name-pattern=${anyOf(names)}`],
  },
];

/** A runner loads helpers too if they lie among the tests. A file that exports something may be one. */
function holdsTests(path: string, source: string): boolean {
  return SCRIPT.test(path) && (TEST_NAME.test(path) || DECLARES_TESTS.test(source)) && !EXPORTS.test(source);
}

/** The other files that mocha loads may set globals and root hooks. */
async function withHelpers(files: readonly string[], { project, places, settings }: RunnerCall): Promise<string[]> {
  const isLoaded = (path: string): boolean =>
    (places.length > 0 ? places : ['test']).some(
      (place) =>
        matchesAny(path, [place]) ||
        (isWithin(path, place) && (settings.includes('--recursive') || isWithin(place, posix.dirname(path)))),
    );
  const all = new Set(files);
  for (const path of project.files.filter((one) => SCRIPT.test(one) && isLoaded(one)))
    if (!holdsTests(path, await project.read(path))) all.add(path);
  return [...all].sort().map(asOperand);
}
