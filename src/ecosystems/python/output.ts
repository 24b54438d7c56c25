import type { OutputRules } from '../ecosystem.ts';
import { captures, failures, report, type TestCase, type TestReport, total, unique } from '../test-report.ts';

export const output: OutputRules = {
  readers: [readPytest, readUnittest],
  missingDependency: { pattern: /ModuleNotFoundError: No module named '(\w+)'/, installer: 'python -m pip install' },
  missingName:
    /has no attribute '(\w+)'|name '(\w+)' is not defined|(?:cannot import name|unexpected keyword argument|No module named) '(?:[\w.]+\.)?(\w+)'/,
  staleLock:
    /lockfile at \S+ needs to be updated|changed significantly since poetry\.lock|Pipfile\.lock .*is out of date/,
  failureStart: /=+ (?:FAILURES|ERRORS) =|FAIL\b/,
  noise: /PASSED \S+::.*|\S+::.* PASSED(?: +\[ *\d+%\])?/,
  missingFile: /can't open file|file or directory not found/,
  missingProgram:
    /(?:^\S*python[\d.]*: No module named|could not find python interpreter (?:with spec\(s\):|matching any of the specs)) ([\w.]+)$/m,
  docTestName: /\.py::\w+\.\w+$/,
};

function readPytest(output: string): TestReport | undefined {
  const summary = captures(output, /^(?:=+ )?(\d+ \w+(?: \w+)?(?:, \d+ \w+(?: \w+)?)*|no tests ran) in [\d.]+s/gm).join(
    '\n',
  );
  if (!summary) {
    const conftest = captures(output, /^ImportError while loading conftest '(.+)'/gm);
    return conftest.length > 0 ? report({ unloaded: conftest }) : undefined;
  }
  const unloaded = unique(captures(output, /^_+ ERROR collecting (.+?) _+$/gm));
  const summarised = captures(output, /^PASSED (\S+::.*)$/gm);
  const passing = summarised.length > 0 ? summarised : captures(output, /^(\S+::.*?) PASSED\b/gm);
  const failing = new Set(captures(output, /^(?:FAILED|ERROR) (\S+::[^[\n]*?(?:\[.*?\])?)(?: - .*)?$/gm));
  // pytest counts each failed subtest as a failure, and may count the test that holds it as passed.
  const subtests = captures(output, /^SUBFAILED.*?[\])] (\S+\.py::[^[\n]*?(?:\[.*?\])?)(?: - .*)?$/gm);
  const holders = new Set(subtests.filter((name) => !failing.has(name)));
  const sound = passing.filter((name) => !holders.has(name));
  const miscounted = Math.max(holders.size, passing.length - sound.length);
  const failed = total(summary, /(\d+) (?:failed|errors?)/g) - subtests.length + miscounted;
  return report({
    passed: Math.max(0, total(summary, /(\d+) passed/g) - miscounted),
    failed: Math.max(0, failed - unloaded.length),
    skipped: total(summary, /(\d+) (?:skipped|xfailed|xpassed)/g),
    cases: [...sound.map((name): TestCase => ({ name, status: 'passed' })), ...failures([...failing, ...holders])],
    unloaded,
  });
}

function readUnittest(output: string): TestReport | undefined {
  const verdicts = captures(output, /^Ran \d+ tests? in [\d.]+s\n\n(.+)$/gm).join('\n');
  if (!verdicts) return undefined;
  const unloaded = captures(output, /^ERROR: (\S+) \(unittest\.loader\._FailedTest/gm);
  const failing = unique(captures(output, /^(?:FAIL|ERROR): (\S+) \((?!unittest\.loader)/gm));
  const skipped = total(verdicts, /(?:skipped|expected failures)=(\d+)/g);
  const passed = Math.max(0, total(output, /^Ran (\d+) tests? in/gm) - failing.length - unloaded.length - skipped);
  return report({ passed, failed: failing.length, skipped, cases: failures(failing), unloaded });
}
