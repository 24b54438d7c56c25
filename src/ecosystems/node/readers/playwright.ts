import { readJunit } from '../../junit.ts';
import { captures, report, type TestReport, unique } from '../../test-report.ts';

const JUNIT = /^<testsuites id="[^"\n]*" name="[^"\n]*" tests="\d+".*\n[\s\S]*?^<\/testsuites>/gm;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Playwright Test is asked to print its JUnit report, which has one result for a test however often it was tried. */
export function readPlaywright(output: string): TestReport | undefined {
  const xml = output.match(JUNIT)?.join('\n');
  if (!xml) return undefined;
  // A long line has been cut, so only the lines that hold a result are kept.
  const tags = xml
    .replace(/^<(failure|error) .*/gm, '<$1/>')
    .match(/^<(?:\/?test\w+\b.*|(?:failure|error)\/>|skipped>)$/gm);
  const tests = readJunit(tags?.join('').replaceAll('<skipped>', '<skipped/>') ?? '', ' › ');
  if (!tests) return report({ unloaded: unloadedFiles(output) });
  const decode = (name: string): string => name.replace(/&(\w+);/g, (text, entity: string) => ENTITIES[entity] ?? text);
  return { ...tests, cases: tests.cases.map(({ name, status }) => ({ name: decode(name), status })) };
}

/** No test runs if one file cannot be loaded. */
function unloadedFiles(output: string): string[] {
  if (!/^\w*Error: (?!No tests found)/m.test(output)) return [];
  const files = unique(captures(output, /^ {3}at (\S+):\d+$/gm));
  return files.length > 0 ? files : ['the test files'];
}
