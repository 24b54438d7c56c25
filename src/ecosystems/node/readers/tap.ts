import { captures, countsOf, failures, report, type TestCase, type TestReport, total } from '../../test-report.ts';
import { isFileName, tapCase } from './node-test.ts';

const POINT = /^( {4})?(not )?ok \d+ - (.*?)(?: # (?:(SKIP|TODO).*|time=[\d.]+m?s))?$/gm;

/** node-tap reports each file as a test, after the file's own tests. What lies deeper is their assertions. */
export function readTap(output: string): TestReport | undefined {
  // `# tests` is the total of node:test and tape, which have readers of their own.
  if (!/^TAP version 1[34]$/m.test(output) || !/# time=[\d.]+m?s$/m.test(output) || /^# tests \d+$/m.test(output))
    return undefined;
  const parts: Partial<TestReport>[] = [];
  let inner: TestCase[] = [];
  for (const [, indent, not, name = '', directive] of output.matchAll(POINT)) {
    const entry = tapCase(name, not, directive);
    if (indent) {
      inner.push(entry);
      continue;
    }
    // A file that is run by itself has no line of its own.
    parts.push(isFileName(entry.name) ? fileReport(entry, inner) : { cases: [entry] });
    inner = [];
  }
  const cases = parts.flatMap((part) => part.cases ?? []);
  const unloaded = parts.flatMap((part) => part.unloaded ?? []);
  const opaque = parts.flatMap((part) => part.opaque ?? []);
  return { ...countsOf(cases), cases, unloaded, opaque };
}

/** With colour on, node-tap prints a summary in place of TAP. It counts assertions, and names only those that fail. */
export function readTapSummary(output: string): TestReport | undefined {
  const summaries = output.split('🌈 TEST COMPLETE 🌈').slice(1);
  const text = summaries.map((summary) => summary.split(/^# time=/m, 1)[0]).join('\n');
  const totals = captures(text, /^# \{ (total: .*) \}$/gm).join();
  if (!totals) return undefined;
  // A file that fails with no assertion counts as one that failed.
  const unloaded = captures(text, /^ FAIL +(\S+) 0 [\d.]+m?s$/gm);
  return report({
    passed: total(totals, /pass: (\d+)/g),
    failed: Math.max(0, total(totals, /fail: (\d+)/g) - unloaded.length),
    skipped: total(totals, /(?:skip|todo): (\d+)/g),
    cases: failures(captures(text, /^✖ (.*\S)/gm)),
    unloaded,
  });
}

function fileReport({ name, status }: TestCase, cases: TestCase[]): Partial<TestReport> {
  if (status === 'failed' && countsOf(cases).failed === 0) return { cases, unloaded: [name] };
  return status === 'passed' && cases.length === 0 ? { opaque: [name] } : { cases };
}
