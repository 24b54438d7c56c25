import type { OutputRules } from '../ecosystem.ts';
import { captures, failures, report, total, unique } from '../reading.ts';
import type { TestReport } from '../test-report.ts';

export const output: OutputRules = {
  readers: [readMaven],
  prefersJunit: /surefire|Tests run:/,
  failureStart: /\[ERROR\]/,
};

function readMaven(output: string): TestReport | undefined {
  const summary = captures(
    output,
    /^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/gm,
  ).join('\n');
  const unloaded = unique(captures(output, /^\[ERROR\] \S*?(src\/test\/\S+\.java):\[/gm));
  if (!summary && unloaded.length === 0) return undefined;
  const [failed, skipped] = [total(summary, /(?:Failures|Errors): (\d+)/g), total(summary, /Skipped: (\d+)/g)];
  const cases = failures(unique(captures(output, /^\[ERROR\] {3}(\w+\.\w+)/gm)));
  return report({ passed: total(summary, /run: (\d+)/g) - failed - skipped, failed, skipped, cases, unloaded });
}
