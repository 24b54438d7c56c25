import type { Runner, SelectionRules } from '../selection-rules.ts';

const TEST_SOURCE = /^((?:.*\/)?)src\/test\/(?:java|kotlin|groovy)\/([\w/]+)\.(?:java|kt|groovy)$/;
const HAS_TESTS = /@(?:[\w.]*Test|TestFactory|RunWith|Theory)\b|extends (?:TestCase|Specification)\b/;

const classOf = (path: string): string => path.replace(TEST_SOURCE, '$2').replaceAll('/', '.');
/** A project's name is taken from its folder. */
const taskOf = (path: string): string => `:${path.replace(TEST_SOURCE, '$1').replaceAll('/', ':')}test`;

const maven: Runner = {
  call: /^mvnw?(?=.* (?:test|package|verify|install)(?: |$))/,
  // Other modules have none of these tests.
  template:
    '{options} {files} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false -DskipITs -Djacoco.skip=true',
  holdsTests,
  address: (files) => [`-Dtest=${files.map(classOf).join(',')}`],
  bail: '-Dsurefire.skipAfterFailureCount=1',
};

const gradle: Runner = {
  call: /^gradlew?(?=.* (?:test|check|build)(?: |$))/,
  template: '{options} {files}',
  dropped: /^(?:clean|test|check|build)$/,
  holdsTests,
  settingsFiles: /\.gradle(?:\.kts)?$/,
  address: (files, { settings }) => [
    ...[...Map.groupBy(files, taskOf)].flatMap(([task, own]) => [
      task,
      ...own.flatMap((path) => ['--tests', classOf(path)]),
    ]),
    // A coverage threshold cannot be met. `-x` fails on a task that does not exist.
    ...(/finalizedBy.*jacocoTestCoverageVerification/.test(settings) ? ['-x', 'jacocoTestCoverageVerification'] : []),
  ],
};

export const selection: SelectionRules = { runners: [maven, gradle] };

/** A class that others may extend is a helper, even if it has tests. */
function holdsTests(path: string, source: string): boolean {
  return (
    TEST_SOURCE.test(path) && HAS_TESTS.test(source) && !/^(?:public )?(?:abstract class|interface) /m.test(source)
  );
}
