import picomatch from 'picomatch';

const anywhere = (patterns: string[]): ((path: string) => boolean) => {
  const matches = picomatch(
    patterns.map((pattern) => `**/${pattern}`),
    { dot: true, flags: 's' },
  );
  return (path) => matches(path);
};

/** Files that say how tests and linters run, or that a runner loads unasked. */
export const isRunnerConfiguration = anywhere([
  '{jest,vitest,vite,ava,babel,eslint,prettier,xo,playwright,stylelint,nyc}.{config,setup,workspace}.*',
  '.{mocharc,babelrc,swcrc,eslintrc,prettierrc,oxlintrc,nycrc,c8rc,taprc,stylelintrc,xo-config,yarnrc,pnpmfile}*',
  '.{eslintignore,prettierignore,gitignore,ignore,npmrc,editorconfig,env.test}',
  '{tsconfig,jsconfig}*.json',
  '{mocha.opts,biome.json,biome.jsonc,node.config.json,turbo.json,nx.json,bunfig.toml,karma.conf.*,setupTests.*}',
  'node_modules/**',
  '{conftest,noxfile,sitecustomize,usercustomize}.py',
  '{,.}{pytest,tox,mypy,ruff}.{ini,toml}',
  '{.coveragerc,.flake8,.pylintrc,pylintrc,pyrightconfig.json,*.pth,*.dist-info/**}',
  '{.golangci.*,go.work}',
  '{.cargo/config*,.config/nextest.toml,{,.}{clippy,rustfmt}.toml}',
  '{.mvn/**,mvnw,gradlew,gradle/wrapper/**,junit-platform.properties,testng.xml,checkstyle*.xml}',
  '{Makefile,makefile,GNUmakefile,*.mk,justfile,Taskfile.yml}',
]);

/** `python -m pytest` would import these in place of the real thing. */
export function shadowsRunner(path: string): boolean {
  return /^(?:src\/)?(?:_?pytest|unittest|pluggy|coverage|mypy|ruff|flake8)(?:\.py$|\/__(?:init|main)__\.py$)/.test(
    path,
  );
}

/** Tests, and the fixtures, snapshots and helpers that hold what they expect. */
export const isTestFile = anywhere([
  '{test,tests,__tests__,spec,specs,e2e,testdata,test-data,test_data,testutil,test-utils}/**',
  '{fixture,fixtures,__fixtures__,__snapshots__,snapshots,__mocks__,golden,goldens}/**',
  '*{.,-,_}{test,tests,spec}.*',
  '*.test-d.ts',
  'test{,s}.*',
  'test{-,_}*.*',
  '*.{snap,snap.md,golden,ambr,approved.*,expected}',
  '{expected,golden}{,[-_.]*}.{json,txt,csv,yml,yaml,xml,html,out}',
  '*[-_.]{expected,golden,fixture,fixtures}.*',
]);

export function isCode(path: string): boolean {
  return /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|sh|bash)$/.test(path);
}
