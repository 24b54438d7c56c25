import { collect } from './rules.ts';
import type { TestReport } from './test-report.ts';

const READERS = collect(({ output }) => output?.readers);
const LONGEST_LINE = 1000;

/** Everything that any runner reported in a check's output. */
export function readTests(output: string): TestReport | undefined {
  const text = output.replace(new RegExp(`^(.{${LONGEST_LINE}}).+$`, 'gm'), '$1');
  const [first, ...others] = READERS.flatMap((read) => read(text) ?? []);
  return first && others.reduce(combine, first);
}

function combine(one: TestReport, other: TestReport): TestReport {
  return {
    passed: one.passed + other.passed,
    failed: one.failed + other.failed,
    skipped: one.skipped + other.skipped,
    cases: [...one.cases, ...other.cases],
    unloaded: [...one.unloaded, ...other.unloaded],
    opaque: [...one.opaque, ...other.opaque],
  };
}

/** The runner named its passing tests, and did not only count them. */
export function namesItsTests({ cases, passed, failed }: TestReport): boolean {
  const named = cases.filter(({ status }) => status === 'passed').length;
  return passed > 0 ? named * 2 > passed : failed > 0 && cases.length > 0;
}
