import type { CommandRules } from '../ecosystem.ts';

export const commands: CommandRules = {
  tools: ['mvn', 'gradle'],
  testRunners: /^(?:mvnw?|gradlew?)$/,
  withTestNames,
};

/** A task that Gradle finds up to date runs no test, and writes no JUnit file. */
function withTestNames(command: string): string {
  if (command.includes('--rerun')) return command;
  return command.replace(
    /(?<=^|[ /])gradlew?(?= (?:[^\s&|;]+ )*?(?:\S*:)?(?:build|check|\w*[tT]est)(?: |$))/gm,
    '$& --rerun-tasks',
  );
}
