import { countsOf, report, type TestCase, type TestReport } from '../../test-report.ts';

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

export function withoutTape(output: string): string {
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
