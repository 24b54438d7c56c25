import type { OutputRules } from '../ecosystem.ts';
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

export const output: OutputRules = {
  readers: [readRspec, readMinitest, readTestUnit],
  missingDependency: { pattern: /cannot load such file -- (\w[\w-]*)/, installer: 'gem install' },
  missingName: /undefined method [`'](\w+)|uninitialized constant (?:\w+::)*(\w+)/,
  staleLock: /lockfile can't be updated because|after changing\s+your Gemfile/,
  failureStart: /Failures:$|(?:\d+\) )?(?:Failure|Error):/,
  noise: /\S+#.* = [\d.]+ s = \./,
  missingScript: /Don't know how to build task/,
};

const MARKS: Marks = { '.': 'passed', F: 'failed', E: 'failed' };

function readRspec(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ examples?, \d+ failures?.*)$/gm).join('\n');
  if (!summary) return undefined;
  const failed = total(summary, /(\d+) failure/g);
  const skipped = total(summary, /(\d+) pending/g);
  const passed = total(summary, /^(\d+) example/gm) - failed - skipped;
  const listed = passed + failed + skipped > 0 ? documentedCases(output) : [];
  return report({
    passed,
    failed,
    skipped,
    // With dots for progress, the few indented lines are what the tests printed.
    cases: listed.length >= passed + failed ? listed : failures(captures(output, /^rspec \S+ # (.*)$/gm)),
    unloaded: unique(captures(output, /^An error occurred while loading (?:\.\/)?(\S+)\.(?: |$)/gm)),
  });
}

/** The documentation format is an outline, in which a line with nothing under it is an example. */
function documentedCases(output: string): TestCase[] {
  const cases: TestCase[] = [];
  const groups: string[] = [];
  let previous = '';
  let isListing = true;
  let lastDepth = Number.POSITIVE_INFINITY;
  for (const line of output.split('\n')) {
    const followsGap = previous === '';
    previous = line;
    if (/^(?:Pending: |Failures:$|Finished in |Top \d+ slowest)/.test(line)) isListing = false;
    else if (/^\d+ examples?, /.test(line)) isListing = true;
    const [, indent = '', title, mark] =
      /^((?: {2})*)(\S.*?)(?: \((FAILED|PENDING)(?: - \d+|: .*)\))?$/.exec(line) ?? [];
    const depth = indent.length / 2;
    // An outermost group follows an empty line. Other lines at the margin are what the tests printed.
    if (!isListing || !title || depth > groups.length || (depth === 0 && !followsGap)) continue;
    if (depth > lastDepth && lastDepth > 0) cases.pop();
    groups.splice(depth, groups.length, title);
    lastDepth = depth;
    const status = mark === 'FAILED' ? 'failed' : mark ? 'skipped' : 'passed';
    if (depth > 0) cases.push({ name: groups.join(' '), status });
  }
  return cases;
}

function readMinitest(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips)/gm).join(
    '\n',
  );
  if (!summary) {
    const files = /rake_test_loader\.rb/.test(output)
      ? captures(output, /\b((?:test|spec)\/[\w/]{1,200}\.rb):\d+:in [`']<top/g)
      : [];
    return files.length > 0 ? report({ unloaded: unique(files) }) : undefined;
  }
  const listed: TestCase[] = [];
  let name: string | undefined;
  // What a test prints comes between its name and its result.
  for (const line of output.split('\n')) {
    name = /^([^\s#][^#]*#test_.*?) = /.exec(line)?.[1] ?? name;
    const mark = /\d s = ([.FES])$/.exec(line)?.[1];
    if (name && mark) listed.push({ name: withoutNumber(name), status: MARKS[mark] ?? 'skipped' });
    if (mark) name = undefined;
  }
  const failing = captures(output, /^ *(?:\d+\) )?(?:Failure|Error):\n(.*#.*?)(?: \[.*\])?:$/gm).map(withoutNumber);
  return reportFromSummary(summary, listed.length > 0 ? listed : failures(failing));
}

/** Ruby's other bundled runner, whose summary has nearly the same form. */
function readTestUnit(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ tests, \d+ assertions, .* \d+ omissions)/gm).join('\n');
  if (!summary) return undefined;
  const listed = listedCases(output, /^ +(?<name>test.*?):[ \t]+(?<mark>[.FEOP])(?:: \([\d.]+\))?$/gm, MARKS);
  return reportFromSummary(
    summary,
    listed.length > 0 ? listed : failures(captures(output, /^(?:Failure|Error): (test.*?)\([A-Z]/gm)),
  );
}

/** A spec is numbered by its place in the file, which changes when another is added before it. */
function withoutNumber(name: string): string {
  return name.replace(/#test_\d{4}_/, '#');
}

function reportFromSummary(summary: string, cases: TestCase[]): TestReport {
  const failed = total(summary, /(\d+) (?:failures|errors)/g);
  const skipped = total(summary, /(\d+) (?:skips|pendings|omissions)/g);
  return report({ passed: Math.max(0, total(summary, /^(\d+)/gm) - failed - skipped), failed, skipped, cases });
}
