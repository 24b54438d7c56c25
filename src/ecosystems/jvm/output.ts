import type { OutputRules } from '../ecosystem.ts';
import { captures, failures, report, type TestReport, total, unique } from '../test-report.ts';

export const output: OutputRules = {
  readers: [readMaven, readGradle],
  prefersJunit: /surefire|Tests run:|^> Task \S*[tT]est\b/m,
  missingName: /symbol: +(?:method|class|variable) (\w+)|Unresolved reference:? '?(\w+)/,
  failureStart: /\[ERROR\]|\S+ > .* FAILED$/,
  noise:
    /> Task \S+ (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED)|Progress \(\d+\): .*|(?:\[INFO\] )?Download(?:ing|ed) from [\w.-]+: .*|\[INFO\] */,
};

function readMaven(output: string): TestReport | undefined {
  const summary = captures(
    output,
    /^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/gm,
  ).join('\n');
  const unloaded = unique(captures(output, /^\[ERROR\] \S*?(src\/test\/\S+\.java):\[/gm));
  if (!summary && unloaded.length === 0) return undefined;
  const failed = total(summary, /(?:Failures|Errors): (\d+)/g);
  const skipped = total(summary, /Skipped: (\d+)/g);
  const cases = failures(unique(captures(output, /^\[ERROR\] {3}(\w+\.\w+)/gm)));
  return report({ passed: total(summary, /run: (\d+)/g) - failed - skipped, failed, skipped, cases, unloaded });
}

/** Gradle prints only what failed. The names of the other tests are in its JUnit files. */
function readGradle(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ tests? completed, \d+ failed.*)$/gm).join('\n');
  const unloaded = unique(captures(output, /^> Task (\S*:compileTest\w+) FAILED$/gm));
  if (!summary && unloaded.length === 0) return undefined;
  const failed = total(summary, /(\d+) failed/g);
  const skipped = total(summary, /(\d+) skipped/g);
  const cases = failures(captures(output, /^(\S+ > .*) FAILED$/gm).map((name) => name.replaceAll(' > ', '.')));
  return report({ passed: total(summary, /^(\d+)/gm) - failed - skipped, failed, skipped, cases, unloaded });
}
