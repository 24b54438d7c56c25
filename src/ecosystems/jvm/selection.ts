import { posix } from 'node:path';
import { hasOption, readArguments, type Syntax, wordsOf } from '../../lib/text/arguments.ts';
import { lineOf, literal, type Word } from '../../lib/text/shell.ts';
import type { Project } from '../project.ts';
import type { Narrowed, SelectionRules } from '../selection-rules.ts';

interface TestClass {
  path: string;
  /** The folder of the class's module, which is empty or ends in a slash. */
  module: string;
  name: string;
}

const GRADLE: Syntax = {
  valued: /^(?:-[xp]|--(?:exclude-task|console|warning-mode|max-workers|tests|project-dir))$/,
  flags: /^(?:-[isSq]|-[DP].+|--(?:info|stacktrace|continue|offline|parallel|scan|build-cache|rerun-tasks|no-[\w-]+))$/,
};
const TEST_SOURCE = /^((?:.*\/)?)src\/test\/(?:java|kotlin|groovy)\/([\w/]+)\.(?:java|kt|groovy)$/;
const HAS_TESTS = /@(?:[\w.]*Test|TestFactory|RunWith|Theory)\b|extends (?:TestCase|Specification)\b/;

export const selection: SelectionRules = {
  async narrow({ name, args }, paths, project) {
    const narrow = /^mvnw?$/.test(name) ? narrowMaven : /^gradlew?$/.test(name) ? narrowGradle : undefined;
    return narrow?.(args, await testClasses(paths, project), project);
  },
};

/** A class that others may extend is a helper, even if it has tests. */
async function testClasses(paths: readonly string[], project: Project): Promise<TestClass[]> {
  const classes: TestClass[] = [];
  for (const path of paths) {
    const [, module = '', file] = TEST_SOURCE.exec(path) ?? [];
    const source = file ? await project.read(path) : '';
    const isBase = /^(?:public )?(?:abstract class|interface) /m.test(source);
    if (file && HAS_TESTS.test(source) && !isBase) classes.push({ path, module, name: file.replaceAll('/', '.') });
  }
  return classes;
}

async function narrowMaven(
  args: readonly Word[],
  classes: TestClass[],
  project: Project,
): Promise<Narrowed | undefined> {
  const line = ` ${lineOf(args)} `;
  if (!/ (?:test|package|verify|install) /.test(line)) return undefined;
  if (/ (?:-f|--file|-pl|--projects)\b|-D(?:test=|it\.test|skipTests|maven\.test\.skip)|[$`]/.test(line))
    return undefined;
  // `-Dtest` overrides what the build includes and excludes.
  const poms = await Promise.all(project.files.filter((path) => posix.basename(path) === 'pom.xml').map(project.read));
  const choosesTests = /maven-surefire-plugin(?:(?!<\/plugin>)[\s\S])*<(?:includes|excludes|suiteXmlFiles|test)>/;
  if (poms.some((pom) => choosesTests.test(pom))) return undefined;
  if (classes.some(({ name }) => /\.IT[^.]*$|IT(?:Case)?$/.test(name))) return undefined;
  const found = classes.filter(({ name }) => /(?:^|\.)Test\w*$|Test(?:s|Case)?$/.test(name));
  const properties = [
    `-Dtest=${found.map(({ name }) => name).join(',')}`,
    // Other modules have none of these tests.
    '-Dsurefire.failIfNoSpecifiedTests=false',
    '-DfailIfNoTests=false',
    '-DskipITs',
    '-Djacoco.skip=true',
  ];
  return { args: [...args, ...literal(...properties)], files: found.map(({ path }) => path), isIsolated: false };
}

async function narrowGradle(
  args: readonly Word[],
  classes: TestClass[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = readArguments(args, GRADLE);
  if (!read || hasOption(read.options, /^(?:-[xp]|--(?:exclude-task|tests|project-dir))$/)) return undefined;
  const tasks = read.operands.map(({ value }) => value).filter((task) => task !== 'clean');
  if (tasks.length === 0 || !tasks.every((task) => /^(?:test|check|build)$/.test(task))) return undefined;
  // A project's name is taken from its folder, and its `test` task is taken to be the only one that runs its tests.
  const scripts = project.files.filter((path) => /\.gradle(?:\.kts)?$/.test(path));
  const texts = await Promise.all(scripts.map(project.read));
  if (texts.some((text) => /\.projectDir\s*=|com\.android|multiplatform/.test(text))) return undefined;
  const selected = [...Map.groupBy(classes, ({ module }) => module)].flatMap(([module, members]) => [
    `:${module.replaceAll('/', ':')}test`,
    ...members.flatMap(({ name }) => ['--tests', name]),
  ]);
  // A coverage threshold cannot be met. `-x` fails on a task that does not exist.
  const threshold = texts.some((text) => /finalizedBy.*jacocoTestCoverageVerification/.test(text));
  const skipped = threshold ? ['-x', 'jacocoTestCoverageVerification'] : [];
  return {
    args: [...wordsOf(read.options), ...literal(...selected, ...skipped)],
    files: classes.map(({ path }) => path),
    isIsolated: false,
  };
}
