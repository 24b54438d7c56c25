import type { TestCase, TestReport } from '../../ecosystems/test-report.ts';
import { captures, failures, report, total, unique } from './report.ts';

export function readPytest(output: string): TestReport | undefined {
  const summary = captures(output, /^(?:=+ )?(\d+ \w+(?: \w+)?(?:, \d+ \w+(?: \w+)?)*|no tests ran) in [\d.]+s/gm).join(
    '\n',
  );
  if (!summary) {
    const conftest = captures(output, /^ImportError while loading conftest '(.+)'/gm);
    return conftest.length > 0 ? report({ unloaded: conftest }) : undefined;
  }
  const unloaded = unique(captures(output, /^_+ ERROR collecting (.+?) _+$/gm));
  const passing = captures(output, /^(\S+::.*?) PASSED\b/gm).map((name): TestCase => ({ name, status: 'passed' }));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: Math.max(0, total(summary, /(\d+) (?:failed|errors?)/g) - unloaded.length),
    skipped: total(summary, /(\d+) (?:skipped|xfailed|xpassed)/g),
    cases: [...passing, ...failures(unique(captures(output, /^(?:FAILED|ERROR) (\S+::.*?)(?: - .*)?$/gm)))],
    unloaded,
  });
}

export function readUnittest(output: string): TestReport | undefined {
  const verdicts = captures(output, /^Ran \d+ tests? in [\d.]+s\n\n(.+)$/gm).join('\n');
  if (!verdicts) return undefined;
  const unloaded = captures(output, /^ERROR: (\S+) \(unittest\.loader\._FailedTest/gm);
  const failing = unique(captures(output, /^(?:FAIL|ERROR): (\S+) \((?!unittest\.loader)/gm));
  const skipped = total(verdicts, /(?:skipped|expected failures)=(\d+)/g);
  const passed = Math.max(0, total(output, /^Ran (\d+) tests? in/gm) - failing.length - unloaded.length - skipped);
  return report({ passed, failed: failing.length, skipped, cases: failures(failing), unloaded });
}
