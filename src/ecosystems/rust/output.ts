import type { OutputRules } from '../ecosystem.ts';
import { captures, listedCases, report, type TestReport, total, unique } from '../test-report.ts';

const RESULT = /^test (?<name>.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (?<mark>ok|FAILED|ignored)/gm;

export const output: OutputRules = {
  readers: [readCargo, readNextest],
  staleLock: /lock file .*(?:needs to be updated but|because) --locked/,
  missingName: /(?:cannot find [a-z, ]+|no [a-z ]+ named|unresolved import|no field) `(?:\w+::)*(\w+)`/,
  failureStart: /failures:|error(?:\[\w+\])?:/,
  noise:
    /test .* \.\.\. (?:ok|ignored.*)|test result: ok\..*|running \d+ tests?|(?:Compiling|Downloaded) \S+ v\d.*|note: run with `RUST_BACKTRACE.*|PASS \[.*/,
  missingProgram: /find a package to install `[\w-]+` with `cargo search ([\w-]+)`/,
  docTestName: /^doctest /,
};

function readCargo(output: string): TestReport | undefined {
  const summary = captures(output, /^test result: (.*)$/gm).join('\n');
  const unloaded = unique(
    captures(output, /^error: could not compile (`.+?` \((?:test .*?|lib test|bin .*? test)\))/gm),
  );
  if (!summary && unloaded.length === 0) return undefined;
  const listed = listedCases(output, RESULT, { ok: 'passed', FAILED: 'failed' });
  const cases = listed.map(({ name, status }) => ({ name: stableName(name), status }));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: total(summary, /(\d+) failed/g),
    skipped: total(summary, /(\d+) ignored/g),
    cases,
    unloaded,
  });
}

function readNextest(output: string): TestReport | undefined {
  const summary = captures(output, /^ +Summary \[.*?\] +[\d/]+ tests? run: (.*)$/gm).join('\n');
  if (!summary) return undefined;
  const results = output.matchAll(
    /^ *(?:TRY \d+ )?(PASS|LEAK|FAIL|TIMEOUT|SIG[A-Z]+) \[[^\]]*\] (?:\([^)]*\) )?(\S+ \S+)$/gm,
  );
  // A test is listed for each try, and a failure again after the summary.
  const last = new Map([...results].map(([, result = '', test = '']) => [test, result]));
  return report({
    passed: total(summary, /(\d+) passed/g),
    failed: total(summary, /(\d+) (?:failed|timed out)/g),
    skipped: total(summary, /(\d+) skipped/g),
    cases: [...last].map(([test, result]) => ({
      name: stableName(test.replace(/^\S+ /, '')),
      status: result === 'PASS' || result === 'LEAK' ? 'passed' : 'failed',
    })),
  });
}

/** A name carries its module, and a doctest's its line, and both change when code moves. */
function stableName(name: string): string {
  const doctest = /^(\S+) - (.*?) ?\(line \d+\)$/.exec(name);
  return doctest ? `doctest ${doctest[2]?.split('::').at(-1) || doctest[1]}` : (name.split('::').at(-1) ?? name);
}
