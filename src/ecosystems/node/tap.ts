import { captures, countsOf, failures, report, type TestCase, type TestReport, total } from '../test-report.ts';

const POINT = /^( {4})?(not )?ok \d+ - (.*?)(?: # (?:(SKIP|TODO).*|time=[\d.]+m?s))?$/gm;

/** node:test prints TAP up to Node 22 and its `spec` format after that. */
export function readNodeTest(whole: string): TestReport | undefined {
  const output = withoutTape(whole);
  if (!/^[#ℹ] tests \d+$/m.test(output)) return undefined;
  const entries = /^# tests/m.test(output) ? tapEntries(output) : specEntries(output);
  // A file that fails to load, or declares no test, is reported as if it were one test.
  const isFile = ({ name }: TestCase): boolean => isFileName(name);
  const files = (wanted: TestCase['status']): string[] =>
    entries.filter((entry) => isFile(entry) && entry.status === wanted).map(({ name }) => name);
  const unloaded = files('failed');
  const opaque = files('passed');
  return report({
    passed: Math.max(0, total(output, /^[#ℹ] pass +(\d+)$/gm) - opaque.length),
    failed: Math.max(0, total(output, /^[#ℹ] (?:fail|cancelled) +(\d+)$/gm) - unloaded.length),
    skipped: total(output, /^[#ℹ] (?:skip|skipped|todo) +(\d+)$/gm),
    cases: entries.filter((entry) => !isFile(entry)),
    unloaded,
    opaque,
  });
}

function tapEntries(output: string): TestCase[] {
  const line = /^ *(not )?ok \d+ (?:- )?(.*?)( # (?:SKIP|TODO).*)?$(\n +---\n.*\n +type: 'suite')?/gm;
  return [...output.matchAll(line)]
    .filter((match) => !match[4])
    .map(([, not, name = '', directive]) => tapCase(name, not, directive));
}

function tapCase(name: string, not: string | undefined, directive: string | undefined): TestCase {
  return { name: name.replace(/\\([#\\])/g, '$1'), status: directive ? 'skipped' : not ? 'failed' : 'passed' };
}

function isFileName(name: string): boolean {
  return /^\S+\.[cm]?[jt]sx?$/.test(name);
}

function specEntries(output: string): TestCase[] {
  const entries: TestCase[] = [];
  const openSuites: string[] = [];
  const seen = new Set<string>();
  let repeating = false;
  for (const line of output.split('\n')) {
    // The failures are listed a second time at the end of each run. One that is new starts the next run.
    if (line === '✖ failing tests:') repeating = true;
    else if (/^(?:> |[✔▶] )/.test(line) || (line.startsWith('✖ ') && !seen.has(line.slice(2)))) repeating = false;
    const [, indent, sign, name = '', directive] = /^( *)([▶✔✖⚠﹣]) (.*?)(?: \([\d.]+ms\)( # .*)?)?$/.exec(line) ?? [];
    if (!sign || repeating) continue;
    seen.add(line.trimStart().slice(2));
    if (openSuites.at(-1) === indent + name) openSuites.pop();
    else if (sign === '▶') openSuites.push(indent + name);
    else entries.push({ name, status: directive || sign === '﹣' ? 'skipped' : sign === '✔' ? 'passed' : 'failed' });
  }
  return entries;
}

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

/** In tape's TAP a comment names each test, and the points after it, which have no dash, are its assertions. */
function isTape(run: string): boolean {
  if (!run.startsWith('TAP version 13\n') || /^# (?:Subtest: |duration_ms )/m.test(run)) return false;
  const firstPoint = /^(?:not )?ok \d+( - )?/m.exec(run);
  return /^# (?!tests \d+$)/m.test(run.slice(0, firstPoint?.index)) && !firstPoint?.[1];
}

/** The output in parts, of which each TAP stream is one, up to tape's totals if it has them. */
function runsIn(output: string): string[] {
  return output.split(/^(?=TAP version 1[34]$)|(?<=^# (?:ok|fail {2}\d+)$)/m);
}

function withoutTape(output: string): string {
  return runsIn(output)
    .filter((run) => !isTape(run))
    .join('');
}

export function readTape(output: string): TestReport | undefined {
  const runs = runsIn(output).filter(isTape);
  const cases = runs.flatMap(casesIn);
  return runs.length > 0 ? report({ ...countsOf(cases), cases }) : undefined;
}

function casesIn(run: string): TestCase[] {
  const [body = '', totals] = run.split(/^1\.\.\d+$/m);
  const tests = body.split(/^# /m).slice(1);
  return tests.flatMap((text, index): TestCase[] => {
    const [heading = ''] = text.split('\n', 1);
    const name = heading.replace(/^(?:SKIP|TODO) /, '');
    const points = text.match(/^(?:not )?ok \d+.*/gm) ?? [];
    const binding = points.filter((point) => !/ # (?:SKIP|TODO)\b/.test(point));
    // An exception ends the whole run, in the test that was named last.
    const hasCrashed = totals === undefined && index === tests.length - 1;
    if (hasCrashed || binding.some((point) => point.startsWith('not'))) return [{ name, status: 'failed' }];
    if (binding.length > 0) return [{ name, status: 'passed' }];
    // A heading with no assertions only holds other tests.
    return points.length > 0 || name !== heading ? [{ name, status: 'skipped' }] : [];
  });
}
