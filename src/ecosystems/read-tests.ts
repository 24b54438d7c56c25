import { collect } from './rules.ts';
import type { TestReport } from './test-report.ts';

const READERS = collect(({ output }) => output?.readers);
const PREFIXES = collect(({ output }) => output?.linePrefixes);
const LONGEST_LINE = 1000;
const MOST_PREFIXES = 500;

/** Everything that any runner reported in a check's output. */
export function readTests(output: string): TestReport | undefined {
  const text = output.replace(new RegExp(`^(.{${LONGEST_LINE}}).+$`, 'gm'), '$1');
  const [first, ...others] = byPackage(text).flatMap((part) => READERS.flatMap((read) => read(part) ?? []));
  return first && others.reduce(combine, first);
}

/** The lines of each package, which are mixed when they run at once, and the lines of none. */
function byPackage(text: string): string[] {
  const prefixes = [...new Set(PREFIXES.flatMap((find) => find(text)))].slice(0, MOST_PREFIXES);
  if (prefixes.length === 0) return [text];
  const groups = Map.groupBy(text.split('\n'), (line) => prefixes.find((prefix) => line.startsWith(prefix)) ?? '');
  return [...groups].map(([prefix, lines]) => lines.map((line) => line.slice(prefix.length)).join('\n'));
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
