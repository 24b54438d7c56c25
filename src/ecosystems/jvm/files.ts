import type { FileRules } from '../ecosystem.ts';
import { restoreGradle, restorePom } from './manifest.ts';

export const files: FileRules = {
  extensions: ['.java', '.kt'],
  configuration: ['{.mvn/**,mvnw,gradlew,gradle/wrapper/**,junit-platform.properties,testng.xml,checkstyle*.xml}'],
  generated: ['.gradle'],
  manifests: { 'pom.xml': restorePom, 'build.gradle': restoreGradle, 'build.gradle.kts': restoreGradle },
};
