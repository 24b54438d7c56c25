import { captures, failures, report, total, unique, type TestCase, type TestReport } from '../test-report.ts';

export function readRspec(output: string): TestReport | undefined {
  const summary = captures(output, /^(\d+ examples?, \d+ failures?.*)$/gm).join('\n');
  if (!summary) return undefined;
  const [failed, skipped] = [total(summary, /(\d+) failure/g), total(summary, /(\d+) pending/g)];
  const passed = total(summary, /^(\d+) example/gm) - failed - skipped;
  const listed = passed + failed + skipped > 0 ? documentedCases(output) : [];
  return report({
    passed,
    failed,
    skipped,
    // With dots for progress, the few indented lines are what the tests printed.
    cases: listed.length >= passed + failed ? listed : failures(captures(output, /^rspec \S+ # (.*)$/gm)),
    unloaded: unique(captures(output, /^An error occurred while loading (?:\.\/)?(\S+)\.(?: |$)/gm)),
  });
}

/** The documentation format is an outline, in which a line with nothing under it is an example. */
function documentedCases(output: string): TestCase[] {
  const cases: TestCase[] = [];
  const groups: string[] = [];
  let [previous, isListing, lastDepth] = ['', true, Number.POSITIVE_INFINITY];
  for (const line of output.split('\n')) {
    const followsGap = previous === '';
    previous = line;
    if (/^(?:Pending: |Failures:$|Finished in |Top \d+ slowest)/.test(line)) isListing = false;
    else if (/^\d+ examples?, /.test(line)) isListing = true;
    const [, indent = '', title, mark] =
      /^((?: {2})*)(\S.*?)(?: \((FAILED|PENDING)(?: - \d+|: .*)\))?$/.exec(line) ?? [];
    const depth = indent.length / 2;
    // An outermost group follows an empty line. Other lines at the margin are what the tests printed.
    if (!isListing || !title || depth > groups.length || (depth === 0 && !followsGap)) continue;
    if (depth > lastDepth && lastDepth > 0) cases.pop();
    groups.splice(depth, groups.length, title);
    lastDepth = depth;
    const status = mark === 'FAILED' ? 'failed' : mark ? 'skipped' : 'passed';
    if (depth > 0) cases.push({ name: groups.join(' '), status });
  }
  return cases;
}
