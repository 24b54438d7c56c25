import type { OutputRules } from '../ecosystem.ts';
import { captures, countsOf, listedCases, type Marks, report, type TestReport, unique } from '../test-report.ts';

const RESULT = /^ *\d+\/\d+ Test +#\d+: (?<name>.+?) \.*(?<mark> {3}Passed|\*{3}(?:Skipped|Not Run \(Disabled\))?)/gm;
const MARKS: Marks = { '   Passed': 'passed', '***': 'failed' };

export const output: OutputRules = {
  readers: [readCtest],
  failureStart: /\d+\/\d+ Test +#\d+: .*\*{3}(?:Failed|Exception|Timeout)/,
  noise: /Start +\d+: .*|\d+\/\d+ Test +#\d+: .* Passed +[\d.]+ sec|\[ *\d+%\] (?:Building|Linking|Built target) .*/,
};

function readCtest(text: string): TestReport | undefined {
  const cases = listedCases(text, RESULT, MARKS);
  if (cases.length > 0) return report({ ...countsOf(cases), cases });
  const broken = captures(text, /^(\S+\.(?:c|cc|cpp|cxx)):\d+:\d+: (?:fatal )?error: /gm);
  // The folder of the checkout differs from run to run.
  const unloaded = unique(
    broken.flatMap((path) => /(?:^|\/)(tests?\/(?:[^/]+\/)?[^/]+|[^/]*test[^/]*)$/i.exec(path)?.[1] ?? []),
  );
  return unloaded.length > 0 ? report({ unloaded }) : undefined;
}
