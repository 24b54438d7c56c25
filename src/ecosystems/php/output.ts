import type { OutputRules } from '../ecosystem.ts';
import {
  captures,
  failures,
  type Marks,
  report,
  type TestCase,
  type TestReport,
  total,
  unique,
} from '../test-report.ts';

const SIGNS: Marks = { '✘': 'failed', '↩': 'skipped', '∅': 'skipped' };

export const output: OutputRules = {
  readers: [readPhpunit],
  missingName: /undefined (?:method|function) (?:\S+[:\\])?(\w+)/,
  staleLock: /lock file is not up to date/,
  failureStart: /There (?:was|were) \d+ (?:failure|error)|✘ /,
  missingScript: /Command "\S+" is not defined/,
};

function readPhpunit(text: string): TestReport | undefined {
  const summary = captures(text, /^(OK \(\d+ tests?, .*|Tests: \d+, Assertions: .*)$/gm).join('\n');
  if (!summary) {
    const unloaded = unique(captures(text, /^PHP (?:Parse|Fatal) error: .*\/(\w+Test\.php)(?: on line |:)\d+$/gm));
    return unloaded.length > 0 ? report({ unloaded }) : undefined;
  }
  const failed = total(summary, /, (?:Failures|Errors): (\d+)/g);
  const skipped = total(summary, /, (?:Skipped|Incomplete): (\d+)/g);
  const listed = testdoxCases(text);
  const sections = captures(
    text,
    /^There (?:was|were) \d+ (?:failure|error)s?:\n([\s\S]*?)^(?:--|FAILURES!|ERRORS!)$/gm,
  );
  return report({
    passed: Math.max(0, total(summary, /^(?:OK \(|Tests: )(\d+)/gm) - failed - skipped),
    failed,
    skipped,
    cases: listed.length > 0 ? listed : failures(captures(sections.join('\n'), /^\d+\) (\S+::.*)$/gm)),
  });
}

/** Tests stand under their class. After the `Time:` line, those that did not pass are listed again. */
function testdoxCases(text: string): TestCase[] {
  const cases: TestCase[] = [];
  let heading = '';
  let previous = '';
  let isListing = false;
  for (const line of text.split('\n')) {
    if (/^(?:PHPUnit \d|Time: )/.test(line)) isListing = line.startsWith('PHPUnit');
    if (previous === '' && /^\S/.test(line)) heading = line.replace(/ \(\S+\)$/, '');
    const [, sign = '', name] = /^ ([✔✘↩∅☢⚠]) (.*?)(?: +\[?[\d.]+ ms\]?)?$/.exec(line) ?? [];
    if (isListing && name) cases.push({ name: `${heading}: ${name}`, status: SIGNS[sign] ?? 'passed' });
    previous = line;
  }
  return cases;
}
