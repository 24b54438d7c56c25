import type { OutputRules } from '../ecosystem.ts';
import { captures, listedCases, type Marks, report, type TestReport, total, unique } from '../test-report.ts';

const MARKS: Marks = { Passed: 'passed', Failed: 'failed' };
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
  const cases = listedCases(
    text,
    /^ {2}(?<mark>Passed|Failed|Skipped) (?<name>\S.*?)(?: \[(?:< )?\d[\d hms]*\])?$/gm,
    MARKS,
  );
  return report({
    passed: total(summary, /Passed: +(\d+)/g),
    failed: total(summary, /Failed: +(\d+)/g),
    skipped: total(summary, /Skipped: +(\d+)/g),
    cases,
    unloaded,
  });
}
