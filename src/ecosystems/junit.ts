import { XMLParser } from 'fast-xml-parser';
import { countsOf, report, type TestCase, type TestReport } from './test-report.ts';

interface Element {
  name?: string;
  classname?: string;
  testcase?: Element[];
  testsuite?: Element[];
  testsuites?: Element[];
}

/** `xml` is any number of JUnit files, one after another. `separator` goes between a test's class and its name. */
export function readJunit(xml: string, separator = '.'): TestReport | undefined {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    processEntities: false,
    isArray: (name) => /^test(?:case|suites?)$/.test(name),
  });
  const casesIn = (element: Element): TestCase[] => [
    ...(element.testcase ?? []).map((testcase) => toCase(testcase, separator)),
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

function toCase(element: Element, separator: string): TestCase {
  const name = [element.classname, element.name].filter(Boolean).join(separator);
  return {
    name,
    status: 'skipped' in element ? 'skipped' : 'failure' in element || 'error' in element ? 'failed' : 'passed',
  };
}
