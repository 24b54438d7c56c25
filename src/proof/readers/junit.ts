import { XMLParser } from 'fast-xml-parser';
import type { TestCase, TestReport } from '../../ecosystems/test-report.ts';
import { captures, countsOf, failures, report, total, unique } from './report.ts';

interface Element {
  name?: string;
  classname?: string;
  testcase?: Element[];
  testsuite?: Element[];
  testsuites?: Element[];
}

/** `xml` is any number of JUnit files, one after another. */
export function readJunit(xml: string): TestReport | undefined {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    processEntities: false,
    isArray: (name) => /^test(?:case|suites?)$/.test(name),
  });
  const casesIn = (element: Element): TestCase[] => [
    ...(element.testcase ?? []).map(toCase),
    ...[...(element.testsuite ?? []), ...(element.testsuites ?? [])].flatMap(casesIn),
  ];
  try {
    const cases = casesIn(parser.parse(xml) as Element);
    return cases.length > 0 ? report({ ...countsOf(cases), cases }) : undefined;
  } catch {
    // A report that was cut off proves nothing; the check is then judged by its output.
    return undefined;
  }
}

function toCase(element: Element): TestCase {
  const name = [element.classname, element.name].filter(Boolean).join('.');
  return {
    name,
    status: 'skipped' in element ? 'skipped' : 'failure' in element || 'error' in element ? 'failed' : 'passed',
  };
}

export function readMaven(output: string): TestReport | undefined {
  const summary = captures(
    output,
    /^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/gm,
  ).join('\n');
  const unloaded = unique(captures(output, /^\[ERROR\] \S*?(src\/test\/\S+\.java):\[/gm));
  if (!summary && unloaded.length === 0) return undefined;
  const [failed, skipped] = [total(summary, /(?:Failures|Errors): (\d+)/g), total(summary, /Skipped: (\d+)/g)];
  const cases = failures(unique(captures(output, /^\[ERROR\] {3}(\w+\.\w+)/gm)));
  return report({ passed: total(summary, /run: (\d+)/g) - failed - skipped, failed, skipped, cases, unloaded });
}
