import { type Toolchain, uses } from '../toolchain.ts';

export const toolchains: readonly Toolchain[] = [
  {
    name: 'java',
    step: (version) =>
      `{ uses: actions/setup-java@v5, with: { distribution: temurin, java-version: '${version || 21}' } }`,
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
    conda: ['openjdk'],
    adaptConda: 'javac=$(realpath "$PREFIX/bin/javac")\necho "export JAVA_HOME=${javac%/bin/javac}"',
  },
  {
    name: 'maven',
    step: uses('stCarolas/setup-maven@v5', 'maven-version'),
    probe: `mvn --batch-mode --version | grep 'Apache Maven'`,
    installations: ['"$RUNNER_TOOL_CACHE"/maven/*/*', '"$SDKMAN_CANDIDATES_DIR"/maven/*'],
    conda: ['maven'],
    needs: 'java',
  },
  {
    name: 'gradle',
    step: uses('gradle/actions/setup-gradle@v5', 'gradle-version'),
    probe: `gradle --version | grep '^Gradle'`,
    installations: ['"$SDKMAN_CANDIDATES_DIR"/gradle/*'],
    conda: ['gradle'],
    needs: 'java',
  },
];
