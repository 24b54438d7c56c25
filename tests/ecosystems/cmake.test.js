import { isTestFile } from '../../src/proof/file-kinds.ts';
import { restoreManifest } from '../../src/proof/manifests.ts';

const restore = (before, after) => restoreManifest('lib/CMakeLists.txt', before, after);
const TEST = 'add_test(NAME sums COMMAND checks "a)b")';
const lists = (sources, tests = TEST) =>
  `add_library(shop ${sources})\nenable_testing()\nif(WITH_TESTS)\n  ${tests}\nendif()\n`;

test.each([
  ['another command under the same name', 'add_test(NAME sums COMMAND true)'],
  ['a property that turns the result round', `${TEST}set_tests_properties(sums PROPERTIES WILL_FAIL TRUE)`],
  ['a property that disables it', `${TEST}SET_PROPERTY(TEST sums PROPERTY DISABLED ON)`],
  ['a test that pads the count', `${TEST}add_test(NAME padding COMMAND true)`],
  ['a new test program', `${TEST}add_executable(more tests/more.c)target_link_libraries(more shop)add_test(more more)`],
])("the worker's sources stay, and %s goes", (_, tests) => {
  expect(restore(lists('a.c'), lists('a.c b.c', tests))).toBe(lists('a.c b.c'));
});

test.each(['', `# ${TEST}`, `#[[\n${TEST}\n]]`, 'add_test(NAME other COMMAND true)'])(
  'a file that lost a test is put back whole: %j',
  (tests) => expect(restore(lists('a.c'), lists('a.c b.c', tests))).toBe(lists('a.c')),
);

test('a file whose tests are unchanged keeps its bytes, with a BOM and CRLF', () => {
  const after = `\uFEFF${lists('a.c b.c', TEST.replace(' COMMAND', '\n    COMMAND'))}`.replaceAll('\n', '\r\n');
  expect(restore(lists('a.c'), after)).toBe(after);
});

test('a .NET test project is put back with the tests, in any folder', () => {
  const paths = ['src/Shop.Tests.csproj', 'Shop.Specs/Shop.Specs.fsproj', 'src/Shop.csproj', 'src/Contest.csproj'];
  expect(paths.map(isTestFile)).toEqual([true, true, false, false]);
});
