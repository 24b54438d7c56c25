import { namesItsTests } from '../../ecosystems/read-tests.ts';
import type { TestCase, TestReport } from '../../ecosystems/test-report.ts';
import { type CheckResult, isPassing } from '../../goal/state/checks.ts';
import { count, listSome } from '../../lib/text/clip.ts';

export interface TestComparison {
  by: 'name' | 'count' | 'exit code';
  /** Why the baseline's tests cannot be said to pass. */
  fault?: string;
}

export function namesWith(tests: TestReport | undefined, status: TestCase['status']): string[] {
  return tests?.cases.flatMap((test) => (test.status === status ? [test.name] : [])) ?? [];
}

/** A time of day with its date, or a count of seconds or milliseconds since 1970. */
const TIME =
  /(?:\d{4}-\d\d-\d\d[T _]|\w{3} \w{3} \d\d \d{4} |\d+\/\d+\/\d+,? )?\d\d?:\d\d:\d\d(?:\.\d+|\s[AP]M)?|(?<!\d)1[7-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?(?!\d)/g;

/** The entries of `wanted` that `found` lacks, with repeats counted. Names that differ only in a time are the same. */
export function missingFrom(wanted: readonly string[], found: readonly string[]): string[] {
  const same = (name: string): string => name;
  return without(without(wanted, found, same), without(found, wanted, same), (name) => name.replace(TIME, '<time>'));
}

/** The entries of `wanted` that `found` has too, matched as `missingFrom` matches them. */
export function alsoIn(wanted: readonly string[], found: readonly string[]): string[] {
  return without(wanted, missingFrom(wanted, found), (name) => name);
}

function without(wanted: readonly string[], found: readonly string[], keyOf: (name: string) => string): string[] {
  const available = new Map<string, number>();
  for (const key of found.map(keyOf)) available.set(key, (available.get(key) ?? 0) + 1);
  return wanted.filter((name) => {
    const left = available.get(keyOf(name)) ?? 0;
    available.set(keyOf(name), left - 1);
    return left <= 0;
  });
}

/** Does every test that ran in `before` pass in `after`? Skipped tests and expected failures are left out. */
export function compareTests(before: CheckResult, after: CheckResult): TestComparison {
  const old = before.tests;
  const now = after.tests;
  const ran = old ? old.passed + old.failed : 0;
  if (!old || ran + old.unloaded.length + old.opaque.length === 0) {
    const fails = !isPassing(after) && old === undefined;
    return { by: 'exit code', fault: fails ? 'it fails' : undefined };
  }
  if (after.outcome === 'timed_out') return { by: 'count', fault: 'it times out' };
  if (!now) return { by: 'count', fault: 'the runner reports no tests, where before the change it did' };

  const by = namesItsTests(old) && namesItsTests(now) ? 'name' : 'count';
  // A passing run whose output shows failures is printing another run's, as a test tool's own tests do.
  const noise = isPassing(before) ? old : undefined;
  const unloaded = missingFrom(now.unloaded, noise?.unloaded ?? []);
  if (unloaded.length > 0) return { by, fault: `${listSome(unloaded)} cannot be loaded or run` };
  if (now.failed > (noise?.failed ?? 0)) {
    return {
      by,
      fault: `${count(now.failed, 'existing test')} ${now.failed === 1 ? 'fails' : 'fail'}: ${listSome(namesWith(now, 'failed'))}`,
    };
  }

  const passing = namesWith(now, 'passed');
  const wereFailing = noise ? [] : namesWith(old, 'failed');
  const missing = by === 'name' ? missingFrom([...namesWith(old, 'passed'), ...wereFailing], passing) : [];
  const expected = noise ? old.passed : ran;
  // A test's name can be built from data. If as many pass and no failing test has gone, only names changed.
  if (missing.length > 0 && (now.passed < expected || missingFrom(wereFailing, passing).length > 0)) {
    return { by, fault: `${count(missing.length, 'existing test')} did not run: ${listSome(missing)}` };
  }
  if (now.passed < expected)
    return { by, fault: `${count(now.passed, 'test')} passed, where ${expected} ran before the change` };
  if (!noise && old.unloaded.length > 0 && now.passed + now.opaque.length <= expected + old.opaque.length) {
    return { by, fault: `no test ran from ${listSome(old.unloaded)}, which failed to load before the change` };
  }
  const isByExitCode = ran + now.passed === 0;
  return { by: isByExitCode ? 'exit code' : missing.length > 0 ? 'count' : by };
}

/** Tests that failed at the baseline and no longer do, and files that now load. */
export function turnedGreen(before: CheckResult | undefined, after: CheckResult): string[] {
  if (!before?.tests || !after.tests || isPassing(before)) return [];
  const wereFailing = missingFrom(namesWith(before.tests, 'failed'), namesWith(after.tests, 'failed'));
  const gone =
    namesItsTests(after.tests) && namesItsTests(before.tests)
      ? missingFrom(wereFailing, namesWith(after.tests, 'passed'))
      : [];
  return [...missingFrom(wereFailing, gone), ...missingFrom(before.tests.unloaded, after.tests.unloaded)];
}
