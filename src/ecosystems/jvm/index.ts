import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { restoreGradle, restorePom } from './manifest.ts';
import { output } from './output.ts';
import { selection } from './selection.ts';

export const jvm: Ecosystem = {
  name: 'jvm',
  ci,
  conventions,
  files: {
    extensions: ['.java', '.kt'],
    configuration: ['{.mvn/**,mvnw,gradlew,gradle/wrapper/**,junit-platform.properties,testng.xml,checkstyle*.xml}'],
    generated: ['.gradle'],
    manifests: { 'pom.xml': restorePom, 'build.gradle': restoreGradle, 'build.gradle.kts': restoreGradle },
    dependenciesOnly: { 'pom.xml': withPomDependencies },
  },
  commands: {
    tools: ['mvn', 'gradle'],
    testRunners: /^(?:mvnw?|gradlew?)$/,
    withTestNames,
  },
  output,
  selection,
  source: {
    exitsCleanly: /\b(?:System\.exit|\.halt)\(\s*0?\s*\)/,
    imitatesRunner: /Tests run:/,
  },
  environment,
  mutation: { paths: /\.java$/, load: () => import('./mutation.ts') },
};

/** Each list takes the place of the old list at its position. A file with a new list is left as it was. */
function withPomDependencies(before: string, after: string): string {
  const lists = /<dependencies>[\s\S]*?<\/dependencies>/g;
  const now = [...(after.match(lists) ?? [])];
  return now.length === before.match(lists)?.length ? before.replace(lists, () => now.shift() ?? '') : before;
}

/** A task that Gradle finds up to date runs no test, and writes no JUnit file. */
function withTestNames(command: string): string {
  if (command.includes('--rerun')) return command;
  return command.replace(
    /(?<=^|[ /])gradlew?(?= (?:[^\s&|;]+ )*?(?:\S*:)?(?:build|check|\w*[tT]est)(?: |$))/gm,
    '$& --rerun-tasks',
  );
}
