import { captures, failures, report, total, unique, type TestCase, type TestReport } from '../test-report.ts';

const MARKS: Record<string, TestCase['status']> = { '.': 'passed', F: 'failed', E: 'failed' };

export function readMinitest(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips)/gm).join(
    '\n',
  );
  if (!summary) {
    const files = /rake_test_loader\.rb/.test(output)
      ? captures(output, /\b((?:test|spec)\/[\w/]{1,200}\.rb):\d+:in [`']<top/g)
      : [];
    return files.length > 0 ? report({ unloaded: unique(files) }) : undefined;
  }
  const listed: TestCase[] = [];
  let name: string | undefined;
  // What a test prints comes between its name and its result.
  for (const line of output.split('\n')) {
    name = /^([^\s#][^#]*#test_.*?) = /.exec(line)?.[1] ?? name;
    const mark = /\d s = ([.FES])$/.exec(line)?.[1];
    if (name && mark) listed.push({ name: withoutNumber(name), status: MARKS[mark] ?? 'skipped' });
    if (mark) name = undefined;
  }
  const failing = captures(output, /^ *(?:\d+\) )?(?:Failure|Error):\n(.*#.*?)(?: \[.*\])?:$/gm).map(withoutNumber);
  return counted(summary, listed.length > 0 ? listed : failures(failing));
}

/** Ruby's other bundled runner, whose summary has nearly the same form. */
export function readTestUnit(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ tests, \d+ assertions, .* \d+ omissions)/gm).join('\n');
  if (!summary) return undefined;
  const listed = [...output.matchAll(/^ +(test.*?):[ \t]+([.FEOP])(?:: \([\d.]+\))?$/gm)].map(
    ([, name = '', mark = '']): TestCase => ({ name, status: MARKS[mark] ?? 'skipped' }),
  );
  return counted(
    summary,
    listed.length > 0 ? listed : failures(captures(output, /^(?:Failure|Error): (test.*?)\([A-Z]/gm)),
  );
}

/** A spec is numbered by its place in the file, which changes when another is added before it. */
function withoutNumber(name: string): string {
  return name.replace(/#test_\d{4}_/, '#');
}

function counted(summary: string, cases: TestCase[]): TestReport {
  const failed = total(summary, /(\d+) (?:failures|errors)/g);
  const skipped = total(summary, /(\d+) (?:skips|pendings|omissions)/g);
  return report({ passed: Math.max(0, total(summary, /^(\d+)/gm) - failed - skipped), failed, skipped, cases });
}
