import picomatch from 'picomatch';
import { collect, matcher } from '../ecosystems/rules.ts';

const EXTENSIONS = collect(({ files }) => files?.extensions);

const anywhere = (patterns: string[]): ((path: string) => boolean) => {
  const globs = patterns.map((pattern) => `**/${pattern}`);
  let matches: picomatch.Matcher | undefined;
  return (path) => (matches ??= picomatch(globs, { dot: true, flags: 's' }))(path);
};

/** Files that say how tests and linters run, or that a runner loads unasked. */
export const isRunnerConfiguration = anywhere([
  '.{gitignore,ignore,editorconfig,env.test}',
  ...collect(({ files }) => files?.configuration),
]);

/** A new file here would be loaded in place of the test runner. */
export const shadowsRunner = matcher(({ files }) => files?.shadowsRunner);

export const isLockFile = matcher(({ files }) => files?.lockFiles, /(?:\.lock|-lock\.\w+)$/);

/** Tests, and the fixtures, snapshots and helpers that hold what they expect. */
export const isTestFile = anywhere([
  '{test,tests,__tests__,spec,specs,e2e,testdata,test-data,test_data,testutil,test-utils}/**',
  '{fixture,fixtures,__fixtures__,__snapshots__,snapshots,__mocks__,golden,goldens}/**',
  '*{.,-,_}{test,tests,spec}.*',
  'test{,s}.*',
  'test{-,_}*.*',
  '*.{snap,snap.md,golden,ambr,approved.*,expected}',
  '{expected,golden}{,[-_.]*}.{json,txt,csv,yml,yaml,xml,html,out}',
  '*[-_.]{expected,golden,fixture,fixtures}.*',
  ...collect(({ files }) => files?.tests),
]);

export function isCode(path: string): boolean {
  return EXTENSIONS.some((ending) => path.endsWith(ending));
}

/** Names that only tests and their data have. Others, such as `snapshots/` or `hit-test.js`, may be a product's too. */
export const isPlainlyTestFile = anywhere([
  '{test,tests,__tests__,e2e,testdata,__fixtures__,__snapshots__,__mocks__}/**',
  'spec/**/*.rb',
  '*.{test,spec,test-d}.*',
  '*.{snap,snap.md,golden,ambr,approved.*,expected}',
  '*_test.go',
]);
