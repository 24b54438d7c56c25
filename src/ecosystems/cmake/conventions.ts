import { line } from '../ci-rules.ts';
import { type ConventionRules, type Conventions, isOtherCode } from '../convention-rules.ts';
import type { Project } from '../project.ts';
import { captures, unique } from '../test-report.ts';

const MOST_LISTS = 50;
const ENABLES_TESTS = /^[ \t]*(?:enable_testing *\(|include *\( *CTest *\))/im;
/** The switch for the ordinary tests, such as `SHOP_BUILD_TESTS`, and not one such as `SHOP_CUDA_TESTS`. */
const TEST_OPTION = /^[ \t]*option *\(\s*((?:[A-Z\d]+_)?(?:BUILD_|ENABLE_|WITH_)?(?:UNIT_?)?TEST(?:S|ING)?)\s/gim;

export const conventions: ConventionRules = { manifest: /^CMakeLists\.txt$/, read, covers: () => true };

async function read(project: Project): Promise<Conventions | undefined> {
  const top = await project.read('CMakeLists.txt');
  if (!/^[ \t]*project *\(/im.test(top)) return undefined;
  const others = project.files.filter((path) => /\/CMakeLists\.txt$|\.cmake$/.test(path) && !isOtherCode(path));
  const texts = [top, ...(await Promise.all(others.slice(0, MOST_LISTS).map(project.read)))];
  if (!texts.some((text) => ENABLES_TESTS.test(text))) return undefined;
  const build = project.files.some((path) => /^build(?:\/|$)/.test(path)) ? 'cmake-build' : 'build';
  const options = unique(captures(top, TEST_OPTION)).map((name) => `-D${name}=ON`);
  const commands = [
    line(`cmake -S . -B ${build}`, ...options),
    `cmake --build ${build} --parallel 4`,
    `ctest --test-dir ${build} --output-on-failure --no-tests=error`,
  ];
  // CTest builds nothing, so alone it would test the code as it was at setup.
  return { from: 'CMakeLists.txt', tools: ['cmake'], setup: [], tests: [commands.join(' && ')] };
}
