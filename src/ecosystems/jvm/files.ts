import type { FileRules } from '../ecosystem.ts';
import { restoreGradle, restorePom } from './manifest.ts';

export const files: FileRules = {
  extensions: ['.java', '.kt'],
  configuration: ['{.mvn/**,mvnw,gradlew,gradle/wrapper/**,junit-platform.properties,testng.xml,checkstyle*.xml}'],
  generated: ['.gradle'],
  manifests: { 'pom.xml': restorePom, 'build.gradle': restoreGradle, 'build.gradle.kts': restoreGradle },
  dependenciesOnly: { 'pom.xml': withPomDependencies },
};

/** Each list takes the place of the old list at its position. A file with a new list is left as it was. */
function withPomDependencies(before: string, after: string): string {
  const lists = /<dependencies>[\s\S]*?<\/dependencies>/g;
  const now = [...(after.match(lists) ?? [])];
  return now.length === before.match(lists)?.length ? before.replace(lists, () => now.shift() ?? '') : before;
}
