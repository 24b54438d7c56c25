import type { OutputRules } from '../ecosystem.ts';
import { captures, report, type TestCase, type TestReport, total, unique } from '../test-report.ts';

const STATUSES: Record<string, TestCase['status']> = { Passed: 'passed', Skipped: 'skipped' };
const SUMMARY = /^((?:Passed|Failed|Skipped)! +- Failed:.*|Total tests: \d+(?:\n +(?:Passed|Failed|Skipped): \d+)*)/gm;

export const output: OutputRules = {
  readers: [readVsTest],
  missingName: /(?:does not contain a definition for|[Tt]he (?:type or namespace )?name) '(\w+)'/,
  failureStart: /Failed \S.* \[[^\]]+\]$/,
  noise: /Passed \S.* \[[^\]]+\]/,
};

function readVsTest(text: string): TestReport | undefined {
  const summary = captures(text, SUMMARY).join('\n');
  const broken = captures(text, /: error (?:CS|FS|BC)\d+: .*\/([^/\n]+proj)(?:::[^\]\n]*)?\]$/gm);
  const unloaded = unique(broken.filter((project) => /test/i.test(project)));
  if (!summary && unloaded.length === 0) return undefined;
  const cases = [...text.matchAll(/^ {2}(Passed|Failed|Skipped) (\S.*?)(?: \[(?:< )?\d[\d hms]*\])?$/gm)].map(
    ([, result = '', name = '']): TestCase => ({ name, status: STATUSES[result] ?? 'failed' }),
  );
  return report({
    passed: total(summary, /Passed: +(\d+)/g),
    failed: total(summary, /Failed: +(\d+)/g),
    skipped: total(summary, /Skipped: +(\d+)/g),
    cases,
    unloaded,
  });
}
