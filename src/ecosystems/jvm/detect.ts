import type { Conventions, Project } from '../ecosystem.ts';

export function detect({ has }: Project): Conventions | undefined {
  if (has('pom.xml')) return { check: `${has('mvnw') ? './mvnw' : 'mvn'} -B test` };
  if (has('build.gradle') || has('build.gradle.kts'))
    return { check: `${has('gradlew') ? './gradlew' : 'gradle'} test` };
  return undefined;
}
