import { join } from 'node:path';
import type { EnvironmentRules, ProxyAddress } from '../ecosystem.ts';
import { toolchains } from './toolchain.ts';
import { childrenOf, named, nameOf, parseXml, printXml, without, type XmlNode } from './xml.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^(?:JAVA_HOME\w*|ANDROID_HOME|SDKMAN_CANDIDATES_DIR)$/,
  versionManagers: ['.jenv', '.sdkman'],
  // Java takes the home folder from the password file, not from HOME.
  variables: (home) => ({ GRADLE_USER_HOME: join(home, '.gradle'), MAVEN_USER_HOME: join(home, '.m2') }),
  // Unlike a variable, this file still applies when a workflow sets MAVEN_OPTS.
  homeFiles: () => ({ '.mavenrc': 'MAVEN_OPTS="-Duser.home=$HOME ${MAVEN_OPTS:-}"' }),
  toolchains,
  bookkeeping: /^\.gradle\/(?:daemon|.*\.lock|caches\/journal-1|.*\/gc\.properties)$/,
  caches: ['.m2/repository', '.gradle/wrapper'],
  mirrors: [{ path: '.m2/settings.xml', filter: keepMirrors }],
  // Java ignores the usual variables, and one that it does read makes every program print a line about it.
  proxied: (proxy) => ({
    files: {
      '.m2/settings.xml': (text) => withProxy(text, proxy),
      '.mavenrc': (text) =>
        `${text}MAVEN_OPTS="${propertiesFor(proxy)
          .map((line) => `-D${line}`)
          .join(' ')} $MAVEN_OPTS"\n`,
      '.gradle/gradle.properties': () =>
        propertiesFor(proxy)
          .map((line) => `systemProp.${line}\n`)
          .join(''),
    },
  }),
  registries: {
    hosts: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    namedIn: { 'pom.xml': /<(repositories|pluginRepositories)>[\s\S]*?<\/\1>/g },
  },
};

const SCHEMES = ['http', 'https'];

function propertiesFor({ host, port }: ProxyAddress): string[] {
  return SCHEMES.flatMap((scheme) => [`${scheme}.proxyHost=${host}`, `${scheme}.proxyPort=${port}`]);
}

function withProxy(text: string, { host, port, direct }: ProxyAddress): string {
  const others = named(parseXml(text), 'settings')
    .flatMap(childrenOf)
    .filter((node) => nameOf(node) !== 'proxies');
  const proxies = SCHEMES.map((protocol) => ({
    proxy: Object.entries({ id: protocol, protocol, host, port, nonProxyHosts: direct.join('|') }).map(
      ([name, value]) => ({ [name]: [{ '#text': `${value}` }] }),
    ),
  }));
  return printXml([{ settings: [...others, { proxies }] }]);
}

function keepMirrors(text: string, passed: readonly string[]): string {
  const all = named(parseXml(text), 'settings').flatMap(childrenOf);
  const sections = without(named(all, 'mirrors', 'proxies'), (node) => ['username', 'password'].includes(nameOf(node)));
  const servers = named(named(all, 'servers').flatMap(childrenOf), 'server')
    .filter((server) => passed.some((name) => textOf(server, 'password') === `\${env.${name}}`))
    .map((server) => ({ server: named(childrenOf(server), 'id', 'username', 'password') }));
  return printXml([{ settings: [...sections, ...(servers.length > 0 ? [{ servers }] : [])] }]);
}

function textOf(parent: XmlNode, name: string): unknown {
  const parts = named(childrenOf(parent), name).flatMap(childrenOf);
  return parts.length === 1 ? parts[0]?.['#text'] : undefined;
}
