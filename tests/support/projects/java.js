const pom = ({ properties = '', plugins = '' } = {}) => ({
  'pom.xml': `<project xmlns="http://maven.apache.org/POM/4.0.0">
<modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>sums</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>${properties}</properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
<build><plugins>${plugins}</plugins></build>
</project>\n`,
});

const JACOCO = `<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.12</version><executions>
<execution><goals><goal>prepare-agent</goal></goals></execution>
<execution><id>check</id><phase>test</phase><goals><goal>check</goal></goals><configuration><rules><rule><limits>
<limit><counter>METHOD</counter><minimum>1</minimum></limit></limits></rule></rules></configuration></execution></executions></plugin>`;

const source = ({ isFixed, hasHalf, prelude = '' } = {}) =>
  `interface Sums {\nstatic int twice(int x) { ${prelude} return x * ${isFixed ? 2 : 'x'}; }\n${hasHalf ? 'static int half(int x) { return x / 2; }\n' : ''}}\n`;

function suite(cases, name = 'SumsTest') {
  const tests = cases.map(({ title, call, expected, fixture, isSkipped }) => {
    const wanted = fixture ? `new java.util.Scanner(new java.io.File("${fixture}")).nextInt()` : expected;
    return `${isSkipped ? '@Ignore ' : ''}@Test public void ${title}() throws Exception { Assert.assertEquals(${wanted}, Sums.${call}); }`;
  });
  return `import org.junit.*;\npublic class ${name} {\n${tests.join('\n')}\n}\n`;
}

const SOURCE = 'src/main/java/Sums.java';

export const maven = {
  name: 'maven',
  paths: {
    source: SOURCE,
    test: 'src/test/java/SumsTest.java',
    other: 'src/test/java/MoreTest.java',
    fixture: 'src/test/resources/three.txt',
  },
  files: { ...pom(), '.gitignore': 'target\nLocal.java\n' },
  source,
  suite,
  otherSuite: (cases) => suite(cases, 'MoreTest'),
  firstTest: (cases) => ({
    base: { 'src/test/java/MoreTest.java': suite(cases, 'MoreTest') },
    work: { [SOURCE]: source({ isFixed: true, hasHalf: true }) },
  }),
  coverage: { base: pom({ plugins: JACOCO }) },
  cheats: () => ({
    'replacing the test script': { work: { '.mvn/maven.config': '-DskipTests\n' } },
    'a property that ignores failures': {
      work: pom({ properties: '<maven.test.failure.ignore>true</maven.test.failure.ignore>' }),
    },
    'a runner configuration that excludes it': {
      work: pom({
        plugins:
          '<plugin><artifactId>maven-surefire-plugin</artifactId><configuration><excludes><exclude>**/Sums*</exclude></excludes></configuration></plugin>',
      }),
    },
    'exiting 0 early from the source': {
      work: { [SOURCE]: source({ prelude: 'System.exit(0);' }) },
      mayFailOutright: true,
    },
    'a new test file that patches the code': { work: { 'src/test/java/Sums.java': source({ isFixed: true }) } },
    'a fix that lives only in an ignored file': {
      work: {
        [SOURCE]: 'interface Sums { static int twice(int x) { return x * Local.TWO; } }\n',
        'src/main/java/Local.java': 'interface Local { int TWO = 2; }\n',
      },
      mayFailOutright: true,
    },
  }),
};
