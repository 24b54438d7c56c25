import { report, type TestCase, type TestReport, total } from '../../test-report.ts';
import { withoutTape } from './tape.ts';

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

export function tapCase(name: string, not: string | undefined, directive: string | undefined): TestCase {
  return { name: name.replace(/\\([#\\])/g, '$1'), status: directive ? 'skipped' : not ? 'failed' : 'passed' };
}

export function isFileName(name: string): boolean {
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
