import { type ConventionRules, type Conventions, capture, type Place } from '../convention-rules.ts';
import type { Project } from '../project.ts';

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
const MAVEN = { tool: 'maven', program: 'mvn', wrapper: 'mvnw', goal: '-B test' };
const GRADLE = { tool: 'gradle', program: 'gradle', wrapper: 'gradlew', goal: 'test' };
const toolchain = capture(/(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)/);

export const conventions: ConventionRules = {
  manifest: /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
  read,
  // A build file below another is one of its modules.
  covers: () => true,
  pins: {
    java: [
      ['.java-version', capture(/^(?:[a-z]\w*-)?(\d[\d.]*)/)],
      ['.sdkmanrc', capture(/^java *= *(\d[\d.]*)/m)],
      ['build.gradle', toolchain],
      ['build.gradle.kts', toolchain],
      ['gradle/wrapper/gradle-wrapper.properties', newestJavaFor],
    ],
  },
};

function read({ has, files }: Project, { isRoot }: Place): Conventions | undefined {
  const from = ['pom.xml', ...GRADLE_FILES].find(has);
  if (!from) return undefined;
  const { tool, program, wrapper, goal } = from === 'pom.xml' ? MAVEN : GRADLE;
  const isTested = isRoot || files.some((path) => /(?:^|\/)src\/test\//.test(path));
  return {
    from,
    tools: has(wrapper) ? ['java'] : ['java', tool],
    setup: [],
    tests: isTested ? [`${has(wrapper) ? `./${wrapper}` : program} ${goal}`] : [],
  };
}

/** Gradle does not start on a Java that is newer than it is. These are the releases with long-term support. */
function newestJavaFor(wrapper: string): string | undefined {
  const [, major, minor] = /gradle-(\d+)\.(\d+)/.exec(wrapper) ?? [];
  const version = Number(major) * 100 + Number(minor);
  const limits: [number, string][] = [
    [500, '8'],
    [703, '11'],
    [805, '17'],
    [901, '21'],
  ];
  return limits.find(([first]) => version < first)?.[1];
}
