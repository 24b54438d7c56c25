import type { CommandRules } from '../ecosystem.ts';

export const commands: CommandRules = {
  tools: ['mvn', 'gradle'],
  testRunners: /^(?:mvnw?|gradlew?)$/,
};
