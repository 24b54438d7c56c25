import type { OutputRules } from '../ecosystem.ts';
import { readJunit } from '../junit.ts';
import {
  captures,
  failures,
  listedCases,
  type Marks,
  report,
  type TestCase,
  type TestReport,
  total,
  unique,
} from '../test-report.ts';
import { readNodeTest, readTap, readTape, readTapSummary } from './tap.ts';

export const output: OutputRules = {
  readers: [
    readNodeTest,
    readTap,
    readTapSummary,
    readJest,
    readVitest,
    readMocha,
    readAva,
    readBun,
    readTape,
    readPlaywright,
  ],
  // The line with which pnpm or Turborepo starts a package's script.
  linePrefixes: (text) =>
    [...captures(text, /^(\S+ [\w:-]+)\$ /gm), ...captures(text, /^(\S+): cache (?:miss|bypass|hit), /gm)].map(
      (name) => `${name}: `,
    ),
  missingDependency: {
    pattern: /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)/,
    installer: 'npm install --no-save',
  },
  missingName:
    /(\w+)\)? is not (?:a function|a constructor|defined)|(?:an export named|no exported member|Named export|Cannot find module|Property) '(?:[^']*\/)?([\w$-]+)/,
  staleLock:
    /can only install (?:packages when|with an existing)|ERR_PNPM_OUTDATED_LOCKFILE|lockfile (?:needs to be updated|would have been|had changes)/,
  failureStart: /not ok |✖ failing tests|● (?!Console)|FAIL\b|\d+ failing|1\) .* › /,
  // Stack frames inside the runtime, timings, and npm's echo.
  noise:
    /(?:at )?(?:async )?(?:[\w.<> []+\]? \()?(?:node:|\S*node_modules\/)\S+:\d+:\d+\)?|duration_ms.*|[ℹ#] (?:duration_ms|suites|cancelled 0|skipped 0|todo 0).*|> \S+@\S+ \S+|\(pass\) .*|[✓✔] .*|PASS \S.*/,
  missingScript: /Missing script|Command "\S+" not found|no test specified/,
  missingFile: /Could not find '|Cannot find module '[^']+'(?![\s\S]*Require stack)/,
};

const JUNIT = /^<testsuites id="[^"\n]*" name="[^"\n]*" tests="\d+".*\n[\s\S]*?^<\/testsuites>/gm;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function readJest(output: string): TestReport | undefined {
  const summary = captures(output, /^Tests: (.*\d total)$/gm).join('\n');
  if (!summary) return undefined;
  const marks: Marks = { '✓': 'passed', '✕': 'failed' };
  const listed = listedCases(
    output,
    /^ +(?<mark>[✓✕○✎]) (?:skipped |todo )?(?<name>.*?)(?: \([\d.]+ m?s\))?$/gm,
    marks,
  );
  const failing = unique(captures(output, /^ {2}● (?!Test suite failed to run|Console$)(.+)$/gm));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: total(summary, /(\d+) failed/g),
    skipped: total(summary, /(\d+) (?:skipped|todo)/g),
    cases: listed.length > 0 ? listed : failures(failing.map((name) => name.split(' › ').at(-1) ?? name)),
    unloaded: unique(captures(output, /^FAIL (.+?)(?: \([\d.]+ s\))?\n+ +● Test suite failed to run/gm)),
  });
}

function readVitest(output: string): TestReport | undefined {
  if (!/^ +Test Files {2}/m.test(output)) return undefined;
  const summary = captures(output, /^ +Tests {2}(.*)$/gm).join('\n');
  const passing = captures(
    output,
    /^ ✓ +(\S.* > .*?)(?: \d+ms| \(re(?:try|peat) x\d+\)| \d+ MB heap used){0,4}$/gm,
  ).map((name): TestCase => ({ name, status: 'passed' }));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: total(summary, /(\d+) failed/g),
    skipped: total(summary, /(\d+) (?:skipped|todo|expected fail)/g),
    cases: [...passing, ...failures(unique(captures(output, /^ FAIL +(\S.* > .*)$/gm)))],
    unloaded: unique(captures(output, /^ FAIL .*\[ (.+) \]$/gm)),
  });
}

function readMocha(output: string): TestReport | undefined {
  const end = output.search(/^ {2}\d+ passing \(/m);
  if (end < 0) return /^ *Exception during run:/m.test(output) ? report({ unloaded: ['the test files'] }) : undefined;
  const cases = [...output.slice(0, end).matchAll(/^ {2,}(?:([✔✓])|(\d+\))|-) (.*?)(?: \(\d+ms\))?$/gm)].map(
    ([, passed, failed, name = '']): TestCase => ({ name, status: passed ? 'passed' : failed ? 'failed' : 'skipped' }),
  );
  return report({
    passed: total(output, /^ {2}(\d+) passing \(/gm),
    failed: total(output, /^ {2}(\d+) failing$/gm),
    skipped: total(output, /^ {2}(\d+) pending$/gm),
    cases,
  });
}

function readAva(output: string): TestReport | undefined {
  if (!/^ {2}\d+ (?:tests? (?:passed|failed)|uncaught exceptions?)$/m.test(output)) return undefined;
  // A failure's line runs on into its message. Its title stands alone further down.
  const titles = new Set(captures(output.slice(output.search(/^ {2}─$/m)), /^ {2}(\S.*)$/gm));
  const failing = captures(output, /^ {2}✘ \[fail\]: (.*)$/gm).map((line) => {
    const starts = Array.from(line.matchAll(/ |$/g), ({ index }) => line.slice(0, index));
    return starts.findLast((start) => titles.has(start)) ?? line;
  });
  const passing = captures(output, /^ {2}✔ (?!\[expected fail\])(.*?)(?: \((?:[\d.]+m?s|\d+m [\d.]+s)\))?$/gm);
  // The file's name leads a title only when there are several files.
  const leaf = (title: string): string => title.split(' › ').at(-1) ?? title;
  return report({
    passed: total(output, /^ {2}(\d+) tests? passed$/gm) || passing.length,
    failed: total(output, /^ {2}(\d+) tests? failed$/gm),
    skipped: total(output, /^ {2}(\d+) (?:tests? (?:skipped|todo)|known failures?)$/gm),
    cases: [
      ...passing.map((title): TestCase => ({ name: leaf(title), status: 'passed' })),
      ...failures(failing.map(leaf)),
    ],
    unloaded: unique(captures(output, /^ {2}Uncaught exception in (.+)$/gm)),
  });
}

function readBun(output: string): TestReport | undefined {
  if (!/^Ran \d+ tests? across \d+ files?\./m.test(output)) return undefined;
  const marks: Marks = { pass: 'passed', fail: 'failed' };
  // A long run lists its skipped and failed tests again before the counts.
  const listing = output.replace(/^\d+ tests? (?:skipped|todo|failed):\n(?:\(\w+\) .*\n)*/gm, '');
  const cases = listedCases(listing, /^\((?<mark>pass|fail|skip|todo)\) (?<name>.*?)(?: \[[\d.]+m?s\])?$/gm, marks);
  const unloaded = unique(captures(output, /^(?:::group::)?(\S+):\n\n# Unhandled error between tests/gm));
  return report({
    passed: total(output, /^ +(\d+) pass$/gm),
    failed: Math.max(0, total(output, /^ +(\d+) fail$/gm) - unloaded.length),
    skipped: total(output, /^ +(\d+) (?:skip|todo)$/gm),
    cases,
    unloaded,
  });
}

/** Playwright Test is asked to print its JUnit report, which has one result for a test however often it was tried. */
function readPlaywright(output: string): TestReport | undefined {
  const xml = output.match(JUNIT)?.join('\n');
  if (!xml) return undefined;
  // A long line has been cut, so only the lines that hold a result are kept.
  const tags = xml
    .replace(/^<(failure|error) .*/gm, '<$1/>')
    .match(/^<(?:\/?test\w+\b.*|(?:failure|error)\/>|skipped>)$/gm);
  const tests = readJunit(tags?.join('').replaceAll('<skipped>', '<skipped/>') ?? '', ' › ');
  if (!tests) return report({ unloaded: unloadedFiles(output) });
  const decode = (name: string): string => name.replace(/&(\w+);/g, (text, entity: string) => ENTITIES[entity] ?? text);
  return { ...tests, cases: tests.cases.map(({ name, status }) => ({ name: decode(name), status })) };
}

/** No test runs if one file cannot be loaded. */
function unloadedFiles(output: string): string[] {
  if (!/^\w*Error: (?!No tests found)/m.test(output)) return [];
  const files = unique(captures(output, /^ {3}at (\S+):\d+$/gm));
  return files.length > 0 ? files : ['the test files'];
}
