import { posix } from 'node:path';
import type { Runner, SelectionRules } from '../selection-rules.ts';

const MOST_NAMED = 100;

const goTest: Runner = {
  call: /^go test(?= |$)/,
  template: '{options} {files}',
  holdsTests: (path) => path.endsWith('_test.go') && !/(?:^|\/)(?:testdata\/|vendor\/|[_.])/.test(path),
  // A package's test files are compiled together, so the package is what is selected.
  address: (files) => [...new Set(files.map((path) => (path.includes('/') ? `./${posix.dirname(path)}` : '.')))],
  isolates: () => true,
  bail: '-failfast',
};

export const selection: SelectionRules = {
  runners: [goTest],
  onlyNamed,
  builds: ({ name, args }) => name === 'go' && args[0]?.value === 'build',
};

/** A panic ends all tests of a package. The variable reaches a `go test` behind `make` too. */
function onlyNamed(command: string, names: readonly string[]): string {
  const tests = [...new Set(names.map((name) => name.replace(/\/.*/, '')))].slice(0, MOST_NAMED);
  const areGoTests = tests.length > 0 && tests.every((name) => /^(?:Test|Example|Fuzz)\w*$/.test(name));
  return areGoTests ? `export GOFLAGS="\${GOFLAGS:-} -run=^(${tests.join('|')})\\$" && ${command}` : command;
}
