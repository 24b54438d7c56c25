import { countsOf } from '../reading.ts';
import type { TestCase, TestReport } from '../test-report.ts';
import { isFileName, tapCase } from './node-test.ts';

const POINT = /^( {4})?(not )?ok \d+ - (.*?)(?: # (?:(SKIP|TODO).*|time=[\d.]+m?s))?$/gm;

/** node-tap reports each file as a test, after the file's own tests. What lies deeper is their assertions. */
export function readTap(output: string): TestReport | undefined {
  // `# tests` is the total of node:test and tape, which have a reader of their own.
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
  const [unloaded, opaque] = [parts.flatMap((part) => part.unloaded ?? []), parts.flatMap((part) => part.opaque ?? [])];
  return { ...countsOf(cases), cases, unloaded, opaque };
}

function fileReport({ name, status }: TestCase, cases: TestCase[]): Partial<TestReport> {
  if (status === 'failed' && countsOf(cases).failed === 0) return { cases, unloaded: [name] };
  return status === 'passed' && cases.length === 0 ? { opaque: [name] } : { cases };
}
