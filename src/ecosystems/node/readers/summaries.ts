import { captures, failures, report, type TestCase, type TestReport, total, unique } from '../../test-report.ts';

export function readJest(output: string): TestReport | undefined {
  const summary = captures(output, /^Tests: (.*\d total)$/gm).join('\n');
  if (!summary) return undefined;
  const signs: Record<string, TestCase['status']> = { '✓': 'passed', '✕': 'failed' };
  const listed = [...output.matchAll(/^ +([✓✕○✎]) (?:skipped |todo )?(.*?)(?: \([\d.]+ m?s\))?$/gm)].map(
    ([, sign = '', name = '']): TestCase => ({ name, status: signs[sign] ?? 'skipped' }),
  );
  const failing = unique(captures(output, /^ {2}● (?!Test suite failed to run|Console$)(.+)$/gm));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: total(summary, /(\d+) failed/g),
    skipped: total(summary, /(\d+) (?:skipped|todo)/g),
    cases: listed.length > 0 ? listed : failures(failing.map((name) => name.split(' › ').at(-1) ?? name)),
    unloaded: unique(captures(output, /^FAIL (.+?)(?: \([\d.]+ s\))?\n+ +● Test suite failed to run/gm)),
  });
}

export function readVitest(output: string): TestReport | undefined {
  if (!/^ +Test Files {2}/m.test(output)) return undefined;
  const summary = captures(output, /^ +Tests {2}(.*)$/gm).join('\n');
  const passing = captures(
    output,
    /^ ✓ +(\S.* > .*?)(?: \d+ms| \(re(?:try|peat) x\d+\)| \d+ MB heap used){0,4}$/gm,
  ).map((name): TestCase => ({ name, status: 'passed' }));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: total(summary, /(\d+) failed/g),
    skipped: total(summary, /(\d+) (?:skipped|todo|expected fail)/g),
    cases: [...passing, ...failures(unique(captures(output, /^ FAIL +(\S.* > .*)$/gm)))],
    unloaded: unique(captures(output, /^ FAIL .*\[ (.+) \]$/gm)),
  });
}

export function readMocha(output: string): TestReport | undefined {
  const end = output.search(/^ {2}\d+ passing \(/m);
  if (end < 0) return /^ *Exception during run:/m.test(output) ? report({ unloaded: ['the test files'] }) : undefined;
  const cases = [...output.slice(0, end).matchAll(/^ {2,}(?:([✔✓])|(\d+\))|-) (.*?)(?: \(\d+ms\))?$/gm)].map(
    ([, passed, failed, name = '']): TestCase => ({ name, status: passed ? 'passed' : failed ? 'failed' : 'skipped' }),
  );
  return report({
    passed: total(output, /^ {2}(\d+) passing \(/gm),
    failed: total(output, /^ {2}(\d+) failing$/gm),
    skipped: total(output, /^ {2}(\d+) pending$/gm),
    cases,
  });
}

export function readAva(output: string): TestReport | undefined {
  if (!/^ {2}\d+ (?:tests? (?:passed|failed)|uncaught exceptions?)$/m.test(output)) return undefined;
  // A failure's line runs on into its message. Its title stands alone further down.
  const titles = new Set(captures(output.slice(output.search(/^ {2}─$/m)), /^ {2}(\S.*)$/gm));
  const failing = captures(output, /^ {2}✘ \[fail\]: (.*)$/gm).map((line) => {
    const starts = Array.from(line.matchAll(/ |$/g), ({ index }) => line.slice(0, index));
    return starts.findLast((start) => titles.has(start)) ?? line;
  });
  const passing = captures(output, /^ {2}✔ (?!\[expected fail\])(.*?)(?: \((?:[\d.]+m?s|\d+m [\d.]+s)\))?$/gm);
  // The file's name leads a title only when there are several files.
  const leaf = (title: string): string => title.split(' › ').at(-1) ?? title;
  return report({
    passed: total(output, /^ {2}(\d+) tests? passed$/gm) || passing.length,
    failed: total(output, /^ {2}(\d+) tests? failed$/gm),
    skipped: total(output, /^ {2}(\d+) (?:tests? (?:skipped|todo)|known failures?)$/gm),
    cases: [
      ...passing.map((title): TestCase => ({ name: leaf(title), status: 'passed' })),
      ...failures(failing.map(leaf)),
    ],
    unloaded: unique(captures(output, /^ {2}Uncaught exception in (.+)$/gm)),
  });
}

export function readBun(output: string): TestReport | undefined {
  if (!/^Ran \d+ tests? across \d+ files?\./m.test(output)) return undefined;
  const statuses: Record<string, TestCase['status']> = { pass: 'passed', fail: 'failed' };
  // A long run lists its skipped and failed tests again before the counts.
  const listing = output.replace(/^\d+ tests? (?:skipped|todo|failed):\n(?:\(\w+\) .*\n)*/gm, '');
  const cases = [...listing.matchAll(/^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/gm)].map(
    ([, result = '', name = '']): TestCase => ({ name, status: statuses[result] ?? 'skipped' }),
  );
  const unloaded = unique(captures(output, /^(?:::group::)?(\S+):\n\n# Unhandled error between tests/gm));
  return report({
    passed: total(output, /^ +(\d+) pass$/gm),
    failed: Math.max(0, total(output, /^ +(\d+) fail$/gm) - unloaded.length),
    skipped: total(output, /^ +(\d+) (?:skip|todo)$/gm),
    cases,
    unloaded,
  });
}
