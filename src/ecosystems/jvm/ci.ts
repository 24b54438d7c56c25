import { type Action, type CiRules, line, versionOf } from '../ci-rules.ts';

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
    'gradle/actions/setup-gradle': gradle,
    'gradle/gradle-build-action': gradle,
  },
  // The option uploads a record of the build.
  adapt: (command) => command.replace(/(?<=\bgradlew? .*) --scan\b/g, ''),
  images: { 'eclipse-temurin': 'java', openjdk: 'java', maven: 'maven', gradle: 'gradle' },
};
