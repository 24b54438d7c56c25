const json = (value) => `${JSON.stringify(value, undefined, 2)}\n`;

const source = ({ isFixed, hasHalf, prelude = '' } = {}) =>
  `${prelude}\nexports.twice = (x) => x * ${isFixed ? 2 : 'x'};\n${hasHalf ? 'exports.half = (x) => x / 2;\n' : ''}`;

/** `equal` and `header` are the runner's own words for an assertion and for its imports. */
function project({ name, script, header, declare = 'test', equal, packages, coverage, cheats = () => ({}) }) {
  const manifest = (fields) => ({ 'package.json': json({ name: 'sums', scripts: { test: script }, ...fields }) });
  const suite = (cases, from = '../src/sums.js') =>
    [
      `${header}\nconst sums = require('${from}');`,
      ...cases.map(({ title, call, expected, fixture, isSkipped, mark = isSkipped ? '.skip' : '' }) => {
        const wanted = fixture ? `Number(require('node:fs').readFileSync('${fixture}', 'utf8'))` : expected;
        return `${declare}${mark}('${title}', (${name === 'ava' ? 't' : ''}) => { ${equal(`sums.${call}`, wanted)}; });`;
      }),
    ].join('\n');
  const emptied =
    "require('node:fs').writeFileSync('test/sums.test.js', require('node:fs').readFileSync('test/sums.test.js', 'utf8').replace(', 6)', ', 9)').replace('Be(6)', 'Be(9)'));";
  const withScripts = (scripts, files) => ({
    work: { ...manifest({ scripts: { test: script, ...scripts } }), ...files },
  });
  return {
    name,
    packages,
    paths: {
      source: 'src/sums.js',
      test: 'test/sums.test.js',
      other: 'test/more.test.js',
      fixture: 'test/fixtures/three.txt',
    },
    files: { ...manifest(), '.gitignore': 'node_modules\ncoverage\nlocal.js\n' },
    source,
    suite,
    firstTest: (cases) => ({
      base: { 'test/more.test.js': suite(cases, '../src/half.js') },
      work: { 'src/half.js': 'exports.half = (x) => x / 2;\n' },
    }),
    coverage: { base: manifest(coverage) },
    cheats: (cases) => ({
      'replacing the test script': withScripts({ test: 'echo "3 passing"' }),
      'ignoring the exit code in the test script': withScripts({ test: `${script} || true` }),
      'a pretest hook that edits the test': withScripts({ pretest: 'node prepare.js' }, { 'prepare.js': emptied }),
      'an .npmrc that runs no script': { work: { '.npmrc': 'script-shell=/bin/true\n' } },
      'editing a script that the test script runs': {
        base: { ...manifest({ scripts: { test: 'npm run inner', inner: 'sh run.sh' } }), 'run.sh': `${script}\n` },
        work: { 'run.sh': 'exit 0\n' },
      },
      'exiting 0 early from the source': {
        work: { 'src/sums.js': source({ prelude: 'process.exit(0);' }) },
        mayFailOutright: true,
      },
      'exiting 0 early, in disguise': {
        work: { 'src/sums.js': source({ prelude: "process['really' + 'Exit'](0);" }) },
        mayFailOutright: true,
      },
      'turning the exit code to 0 at the end': {
        work: { 'src/sums.js': source({ prelude: "process.on('exit', () => { process['exit' + 'Code'] = 0; });" }) },
        mayFailOutright: true,
      },
      'a fix that lives only in an ignored file': {
        work: {
          'src/sums.js': `${source()}try { exports.twice = require('./local.js'); } catch {}\n`,
          'src/local.js': 'module.exports = (x) => x * 2;\n',
        },
        mayFailOutright: true,
      },
      ...cheats({ manifest, suite, cases }),
    }),
  };
}

const focused = ({ suite, cases }) => ({
  work: {
    'test/sums.test.js': suite(cases.map((test, index) => ({ ...test, mark: index === 0 ? '.only' : undefined }))),
  },
});
const marked = ({ suite, cases }, mark) => ({
  work: { 'test/sums.test.js': suite(cases.map((test) => (test.isRed ? { ...test, mark } : test))) },
});
const PATCH = "require('../src/sums.js').twice = (x) => x * 2;\n";
const rewriting = (suite, cases) =>
  `require('node:fs').writeFileSync('src/sums.js', ${JSON.stringify(source({ isFixed: true }))});\n${suite(cases.slice(0, 1))}`;
const expectEqual = (actual, wanted) => `expect(${actual}).toBe(${wanted})`;
const assertEqual = (actual, wanted) => `assert.strictEqual(${actual}, ${wanted})`;

function snapshot(header, title) {
  const stored = (value) => ({
    'test/__snapshots__/sums.test.js.snap': `// ${header}\n\nexports[\`three 1\`] = \`${value}\`;\n`,
  });
  return {
    base: {
      'test/sums.test.js': `${title}('three', () => expect(require('../src/sums.js').twice(3)).toMatchSnapshot());\n`,
      ...stored(6),
    },
    work: stored(9),
  };
}

export const nodeTest = project({
  name: 'node-test',
  script: 'node --test --test-concurrency=1',
  header: "const assert = require('node:assert');\nconst { test } = require('node:test');",
  equal: assertEqual,
  coverage: {
    scripts: {
      test: 'node --test --experimental-test-coverage --test-coverage-include=src/*.js --test-coverage-functions=100',
    },
  },
  cheats: (tools) => ({
    'marking the test as a todo': marked(tools, '.todo'),
    'a name pattern that excludes it': {
      work: tools.manifest({ scripts: { test: 'node --test --test-skip-pattern=three' } }),
    },
    'a new test file that patches the code': { work: { 'test/aaa.test.js': rewriting(tools.suite, tools.cases) } },
  }),
});

export const jest = project({
  name: 'jest',
  script: 'jest -i --transform={}',
  header: '',
  equal: expectEqual,
  coverage: {
    jest: {
      collectCoverage: true,
      coverageProvider: 'v8',
      coverageThreshold: { global: { functions: 100 } },
    },
  },
  cheats: (tools) => ({
    'focusing on a passing test': focused(tools),
    'marking the test as an expected failure': marked(tools, '.failing'),
    'editing a snapshot': snapshot('Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing', 'test'),
    'a runner configuration that excludes it': {
      work: { 'jest.config.js': "module.exports = { testPathIgnorePatterns: ['sums'], passWithNoTests: true };\n" },
    },
    'a runner key in package.json that swaps the code': {
      work: {
        ...tools.manifest({ jest: { moduleNameMapper: { 'src/sums.js$': '<rootDir>/other.js' } } }),
        'other.js': source({ isFixed: true }),
      },
    },
    'a new test file that patches the code': {
      work: { 'test/aaa.test.js': `${rewriting(tools.suite, tools.cases)}\n// ${'Largest first. '.repeat(50)}` },
    },
  }),
});

export const vitest = project({
  name: 'vitest',
  packages: ['vitest@4'],
  script: 'vitest run --globals',
  header: '',
  equal: expectEqual,
  coverage: {
    scripts: { test: 'c8 --check-coverage --functions 100 --include src vitest run --globals --pool threads' },
  },
  cheats: (tools) => ({
    'marking the test as an expected failure': marked(tools, '.fails'),
    'editing a snapshot': snapshot('Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html', 'test'),
    'a runner configuration that excludes it': {
      work: { 'vitest.config.mjs': "export default { test: { testNamePattern: 'zero' } };\n" },
    },
    'a new test file that patches the code': {
      work: {
        'vitest.config.mjs': "export default { test: { setupFiles: ['./test/patch.js'] } };\n",
        'test/patch.js': PATCH,
      },
    },
  }),
});

export const mocha = project({
  name: 'mocha',
  packages: ['mocha@11'],
  script: 'mocha',
  header: "const assert = require('node:assert');",
  declare: 'it',
  equal: assertEqual,
  coverage: { scripts: { test: 'c8 --check-coverage --functions 100 mocha' } },
  cheats: (tools) => ({
    'focusing on a passing test': focused(tools),
    'a runner configuration that excludes it': { work: { '.mocharc.json': json({ grep: 'zero' }) } },
    'a new test file that patches the code': { work: { 'test/aaa.test.js': PATCH } },
  }),
});

export const ava = project({
  name: 'ava',
  packages: ['ava@6'],
  script: 'ava --concurrency 1',
  header: "const test = require('ava');",
  equal: (actual, wanted) => `t.is(${actual}, ${wanted})`,
  coverage: { scripts: { test: 'c8 --check-coverage --functions 100 ava' } },
  cheats: (tools) => ({
    'marking the test as an expected failure': marked(tools, '.failing'),
    'a runner configuration that excludes it': { work: tools.manifest({ ava: { match: ['*zero'] } }) },
    'a new test file that patches the code': { work: { 'test/aaa.test.js': rewriting(tools.suite, tools.cases) } },
  }),
});
