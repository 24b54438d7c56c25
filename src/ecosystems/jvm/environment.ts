import { join } from 'node:path';
import type { EnvironmentRules } from '../ecosystem.ts';
import { childrenOf, named, nameOf, parseXml, printXml, without } from './xml.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^(?:JAVA_HOME\w*|ANDROID_HOME)$/,
  versionManagers: ['.jenv', '.sdkman'],
  // Java takes the home folder from the password file, not from HOME.
  variables: (home) => ({ MAVEN_OPTS: `-Duser.home=${home}`, GRADLE_USER_HOME: join(home, '.gradle') }),
  caches: ['.m2/repository', '.gradle/wrapper'],
  mirrors: [{ path: '.m2/settings.xml', filter: keepMirrors }],
};

function keepMirrors(text: string): string {
  const sections = named(named(parseXml(text), 'settings').flatMap(childrenOf), 'mirrors', 'proxies');
  return printXml([{ settings: without(sections, (node) => ['username', 'password'].includes(nameOf(node))) }]);
}
