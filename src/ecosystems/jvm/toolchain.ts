import type { Toolchain } from '../toolchain.ts';

/** The installed Maven fetches the wanted version, so the host's mirror is used. */
const INSTALL_MAVEN = `
mvn --batch-mode --quiet dependency:copy "-Dartifact=org.apache.maven:apache-maven:\${LOWEST:?}:tar.gz:bin" -DoutputDirectory=.
tar -xzf apache-maven-*.tar.gz -C "$TOOL" --strip-components 1 --no-same-owner`;

const INSTALL_GRADLE = `
address=https://services.gradle.org/distributions/gradle
curl -fsSL -o gradle.zip "$address-$RELEASE-bin.zip" || curl -fsSL -o gradle.zip "$address-\${RELEASE%.0}-bin.zip"
unzip -q gradle.zip
mv gradle-*/* "$TOOL"`;

export const toolchains: readonly Toolchain[] = [
  {
    name: 'java',
    action: 'actions/setup-java',
    // Maven and Gradle prefer JAVA_HOME to the PATH.
    probe: `"\${JAVA_HOME:+$JAVA_HOME/bin/}java" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.version = //p'`,
    spell: (version) => version.replace(/^(?:[a-z]+-)?(?:1\.(?=[5-8]))?|-[a-z]+$/g, ''),
    installations: [
      '$(printenv | sed -n "s/^JAVA_HOME_[0-9]*_[A-Za-z0-9]*=//p")',
      '"$RUNNER_TOOL_CACHE"/Java_*/*/*',
      '"$SDKMAN_CANDIDATES_DIR"/java/*',
      '"$ASDF_DATA_DIR"/installs/java/*',
      '/usr/lib/jvm/*',
    ],
    homeVariable: 'JAVA_HOME',
  },
  {
    name: 'maven',
    action: 'stCarolas/setup-maven',
    probe: `mvn --batch-mode --version | grep 'Apache Maven'`,
    installations: ['"$RUNNER_TOOL_CACHE"/maven/*/*', '"$SDKMAN_CANDIDATES_DIR"/maven/*'],
    install: INSTALL_MAVEN,
    needs: 'java',
  },
  {
    name: 'gradle',
    action: 'gradle/actions/setup-gradle',
    probe: `gradle --version | grep '^Gradle'`,
    installations: ['"$SDKMAN_CANDIDATES_DIR"/gradle/*'],
    releases: `curl -fsSL --connect-timeout 15 https://services.gradle.org/versions/all | grep -oE '"version" *: *"[0-9.]+"'`,
    install: INSTALL_GRADLE,
    needs: 'java',
  },
];
