import { type Action, type CiRules, installs, line, versionOf } from '../ci-rules.ts';

const gradle: Action = ({ inputs }) => ({
  tools:
    inputs['gradle-version'] && inputs['gradle-version'] !== 'wrapper'
      ? [{ name: 'gradle', version: inputs['gradle-version'] }]
      : [],
  run: inputs.arguments && line('./gradlew', inputs.arguments),
  folder: inputs['build-root-directory'],
});

export const ci: CiRules = {
  actions: {
    'actions/setup-java': async (call) => ({ tools: [{ name: 'java', version: await versionOf(call, 'java') }] }),
    'graalvm/setup-graalvm': () => ({ provides: 'GraalVM' }),
    'stcarolas/setup-maven': installs('maven', 'maven-version'),
    'gradle/actions/setup-gradle': gradle,
    'gradle/gradle-build-action': gradle,
  },
  roles: [
    [/^mvnw? (?:.* )?(?:deploy|release:\w+|sonar:sonar|coveralls:report|\S+:(?:deploy|sonar))(?: |$)/, 'publish'],
    [
      /^gradlew? (?:.* )?(?:\S*:)?(?:publish(?!\w*ToMavenLocal)\w*|sonar\w*|coveralls\w*|upload\w*|jib)(?: |$)/,
      'publish',
    ],
    [/^(?:mvnw?|gradlew?) .*(?:versions[\w:.-]*:set|spotless:apply|spotlessApply)/, 'alter'],
    [/^mvnw? .*dependency:(?:go-offline|resolve)/, 'install'],
    [/^gradlew? --stop|^gradlew?(?: -\S+)* (?:clean|tasks|projects|javaToolchains)(?: -\S+)*$/, 'none'],
    [/^mvnw? .*-D ?(?:skipTests|maven\.test\.skip)(?!=false)|^gradlew? .*-x (?:test|check)\b/, 'build'],
    [
      /^mvnw? (?:.* )?(?:test|verify|install|package)(?: |$)|^gradlew? (?:.* )?(?:\S*:)?(?:build|check|\w*[tT]ests?\w*)(?: |$)|^sbt .*test/,
      'test',
    ],
    // With no goal, Maven runs the project's default one.
    [/^mvnw?(?: -\S+)*$/, 'test'],
    [/^mvnw? (?:.* )?(?:test-)?compile|^gradlew? .*(?:assemble|compile|[jJ]ar\b)/, 'build'],
    [/^(?:mvnw?|gradlew?) (?!-+v)/, 'lint'],
  ],
  programs: { mvn: 'maven', gradle: 'gradle', java: 'java', './mvnw': 'java', './gradlew': 'java' },
  // The option uploads a record of the build.
  adapt: (command) => command.replace(/(?<=\bgradlew? .*) --scan\b/g, ''),
  images: { 'eclipse-temurin': 'java', openjdk: 'java', maven: 'maven', gradle: 'gradle' },
};
