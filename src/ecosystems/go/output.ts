import type { OutputRules } from '../ecosystem.ts';
import { captures, countsOf, listedCases, type Marks, report, type TestCase, type TestReport } from '../test-report.ts';

const STATUSES: Marks = { PASS: 'passed', ok: 'passed', FAIL: 'failed', SKIP: 'skipped' };

export const output: OutputRules = {
  readers: [readGo, readRichgo],
  staleLock: /missing go\.sum entry|updates to go\.mod needed/,
  missingName: /undefined: (?:\w+\.)?(\w+)|(?:has no field or method|unknown field) (\w+)/,
  failureStart: /--- FAIL|FAIL\b/,
};

/** Without `-v`, go names only packages, and they stand in for their tests. */
function readGo(output: string): TestReport | undefined {
  const ends = [...output.matchAll(/^(ok|FAIL) *\t(\S+)(.*)$/gm)];
  if (ends.length === 0) return undefined;
  const isVerbose = /^=== RUN /m.test(output);
  const unloaded = captures(output, /^FAIL\t(\S+) \[(?:build|setup) failed\]/gm);
  const opaque: string[] = [];
  let start = 0;
  const cases = ends.flatMap(({ index, 1: word = '', 2: name = '', 3: rest = '' }): TestCase[] => {
    const tests = listedCases(output.slice(start, index), /^ *--- (?<mark>PASS|FAIL|SKIP): (?<name>\S+)/gm, STATUSES);
    start = index;
    if (unloaded.includes(name) || rest.includes('[no tests to run]')) return [];
    const whole: TestCase = { name, status: STATUSES[word] ?? 'failed' };
    if (word === 'ok' && (!isVerbose || tests.length === 0)) opaque.push(name);
    return isVerbose ? tests : [whole];
  });
  return report({ ...countsOf(cases), cases, unloaded, opaque });
}

/** richgo rewrites each of go's lines, and drops the `Test` that starts a name. */
function readRichgo(output: string): TestReport | undefined {
  const lines = output.split('\n').flatMap((line) => {
    const [, label, text = ''] = /^(START|PASS |FAIL |SKIP )\| \s*(\S.*)$/.exec(line) ?? [];
    if (!label) return [];
    if (label === 'START') return `=== RUN ${text}`;
    if (/ \([\d.]+s\)$/.test(text)) return `--- ${label.trim()}: ${text}`;
    return label === 'SKIP ' ? [] : `${label === 'PASS ' ? 'ok' : 'FAIL'}\t${text}`;
  });
  return readGo(lines.join('\n'));
}
