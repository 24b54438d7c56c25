import { execFileSync } from 'node:child_process';
import { CI, job, node, ofJobs, ofSteps, read, stepOf, workflow } from './workflows.js';

describe('which jobs count', () => {
  test.each([
    [{ pull_request: { branches: ['release/**'] } }, 'release/1/2', true],
    [{ pull_request: { branches: ['release/**'] } }, 'main', false],
    [{ pull_request: { branches: ['**', '!main'] } }, 'main', false],
    [{ pull_request: { 'branches-ignore': ['main'] } }, 'main', false],
    [{ pull_request: { 'branches-ignore': ['docs/**'] } }, 'main', true],
    [{ pull_request: { 'branches-ignore': ['+unreadable'] } }, 'main', true],
    [{ pull_request: { branches: ['*'] } }, 'release/1', false],
    [{ pull_request: { branches: ['v[12].[0-9]+.[0-9]+'] } }, 'v1.10.1', true],
    [{ pull_request: { branches: ['v[12].[0-9]+.[0-9]+'] } }, 'v1x10x1', false],
    [{ pull_request: { branches: ['releases?'] } }, 'release', true],
    [{ pull_request: { branches: ['mai?'] } }, 'main', false],
    [{ pull_request: { branches: ['{main,next}'] } }, 'main', false],
    [{ pull_request: { branches: ['c\\+\\+'] } }, 'c++', true],
    [{ pull_request: { branches: ['releases/**', '!releases/**-alpha'] } }, 'releases/beta/3-alpha', false],
    [{ pull_request: { types: ['closed'] } }, 'main', false],
    [{ push: { branches: ['main'] } }, 'main', true],
    [{ push: { tags: ['v*'] } }, 'main', false],
    ['pull_request_target', 'main', true],
    ['workflow_dispatch', 'main', false],
  ])('on %j, for the base %s', async (on, base, runs) => {
    const { commands } = await read({ [CI]: workflow({ test: job(['npm test']) }, { on }) }, base);
    expect(commands).toEqual(runs ? ['npm test'] : []);
  });

  test.each(['push', 'pull_request_target'])("the jobs for `%s` only stand in for a pull request's", async (on) => {
    const other = workflow({ test: job(['npx jest']) }, { on });
    const files = { [CI]: workflow({ test: job(['npm test']) }), '.github/workflows/other.yml': other };
    expect((await read(files)).commands).toEqual(['npm test']);
  });

  test('the likeliest job comes first', async () => {
    const names = ['e2e-tests', 'legacy-tests', 'style', 'build', 'unit_tests'];
    const { commands } = await ofJobs(Object.fromEntries(names.map((name) => [name, job([name])])));
    expect(commands).toEqual(names.toReversed());
  });

  test('a suite for some paths comes after one for all', async () => {
    const client = workflow({ test: job(['npm test']) }, { on: { pull_request: { paths: ['web/**'] } } });
    const { commands } = await read({
      [CI]: client,
      '.github/workflows/server.yml': workflow({ test: job(['pytest']) }),
    });
    expect(commands).toEqual(['pytest', 'npm test']);
  });

  test.each([
    [{ paths: ['web/**', '!web/*.md'] }, ['web/**', '!web/*.md']],
    [{ 'paths-ignore': ['docs/**', '!docs/api/**'] }, ['**', '!docs/**', 'docs/api/**']],
    [{}, undefined],
  ])('the filter %j goes with its jobs', async (filter, paths) => {
    const { jobs } = await read({ [CI]: workflow({ test: job(['npm test']) }, { on: { pull_request: filter } }) });
    expect(jobs[0].paths).toEqual(paths);
  });

  test('a filter skips nothing if a push to any branch runs the workflow too', async () => {
    const on = { push: {}, pull_request: { paths: ['src/**'] } };
    expect((await read({ [CI]: workflow({ test: job(['npm test']) }, { on }) })).jobs[0].paths).toBeUndefined();
  });

  test('conditions and needs are followed, and one that only CI can decide is taken to hold', async () => {
    const { commands } = await ofJobs({
      tests: job(['npm test', { run: 'npm run lint:log', if: 'failure()' }], {
        if: "needs.paths.outputs.src == 'true'",
      }),
      nightly: job(['npm run test:slow'], { if: "${{ github.event_name == 'schedule' }}" }),
      after: job(['npm run test:after'], { needs: 'nightly' }),
    });
    expect(commands).toEqual(['npm test']);
  });

  test('another system gets one line, and Goalkeeper none', async () => {
    const { commands, left } = await ofJobs(
      {
        test: job(['npm test']),
        windows: job(['npm run test:win'], { 'runs-on': 'windows-latest' }),
      },
      { '.github/workflows/goal.yml': workflow({ goal: job(['npm run lint', { uses: 'acme/goalkeeper@v1' }]) }) },
    );
    expect(commands).toEqual(['npm test']);
    expect(left).toEqual(['The whole job: It runs on windows-latest.']);
  });

  test('local workflows and composite actions are opened, with their inputs', async () => {
    const { tools, commands } = await ofJobs(
      { call: { uses: './.github/workflows/called.yml', with: { suite: 'unit' } } },
      {
        '.github/workflows/called.yml': workflow(
          { test: job([{ uses: './.github/prepare' }, 'npm run test:${{ inputs.suite }}']) },
          { on: { workflow_call: { inputs: { suite: { default: 'all' } } } } },
        ),
        '.github/prepare/action.yml': {
          inputs: { node: { default: 22 } },
          runs: { using: 'composite', steps: [node('${{ inputs.node }}'), { run: 'npm ci', shell: 'bash' }] },
        },
      },
    );
    expect([tools, commands]).toEqual([['node 22'], ['npm ci', 'npm run test:unit']]);
  });
});

describe('matrices', () => {
  const withMatrix = (matrix, steps) =>
    ofJobs({ test: job(steps, { strategy: { matrix }, 'runs-on': "${{ matrix.os || 'ubuntu-latest' }}" }) });

  test('the newest stable Linux entry runs, with the lint that another entry holds', async () => {
    const { tools, commands } = await withMatrix(
      {
        os: ['windows-latest', 'ubuntu-latest'],
        node: [20, 22, 24, '25-nightly'],
        exclude: [{ os: 'ubuntu-latest', node: 24 }],
      },
      [node('${{ matrix.node }}'), { run: 'npm run lint', if: 'matrix.node == 20' }, 'npm test'],
    );
    expect([tools, commands]).toEqual([['node 22'], ['npm test', 'npm run lint']]);
  });

  test('the stable entry wins', async () => {
    const matrix = { include: [{ rust: '1.70' }, { rust: 'stable', profile: 'Release' }] };
    const steps = [{ uses: 'dtolnay/rust-toolchain@master', with: { toolchain: '${{ matrix.rust }}' } }, 'cargo build'];
    const { tools } = await ofJobs({
      linux: job(steps, { name: 'Linux ${{ matrix.profile }}', strategy: { matrix } }),
    });
    expect(tools).toEqual(['rust stable']);
  });

  test.each([
    ['\uFEFF3.13\r\n', ['tox -e 3.13']],
    ['3;id\n', []],
  ])('a computed list of versions takes the one in a file: %j', async (text, expected) => {
    const matrix = { python: '${{ fromJson(needs.list.outputs.versions) }}' };
    const list = job([{ uses: 'actions/setup-python@v5', with: { 'python-version-file': '.version' } }]);
    const test = job(['tox -e ${{ matrix.python }}'], { strategy: { matrix } });
    expect((await ofJobs({ list, test }, { '.version': text })).commands).toEqual(expected);
  });

  test('every package runs, on one version', async () => {
    const { commands } = await withMatrix({ package: ['api', 'web'], node: [20, 22] }, [
      { run: 'npm test', 'working-directory': '${{ matrix.package }}' },
    ]);
    expect(commands).toEqual(['cd api && npm test', 'cd web && npm test']);
  });

  test('a huge matrix is bounded', async () => {
    const values = Array.from({ length: 200 }, (_, index) => `p${'x'.repeat(index)}`);
    const { commands, left } = await withMatrix({ a: values, b: values, c: values, package: values }, [
      'pytest ${{ matrix.package }}',
    ]);
    expect(commands).toHaveLength(16);
    expect(left).toContain('The whole job: Only the first 16 tasks of its matrix are taken.');
  });
});

test('jobs and workflows past the limits are named as left to CI', async () => {
  const many = (entryOf) => Object.fromEntries(Array.from({ length: 101 }, (_, index) => entryOf(index)));
  const ofMany = await ofJobs(many((index) => [`job${index}`, job(['npm test'])]));
  expect(ofMany.left).toEqual(['The whole job: Only the first 100 jobs of a workflow are read.']);
  const { left } = await read(many((index) => [`.github/workflows/${index}.yml`, workflow({})]));
  expect(left).toEqual(['The whole workflow: Only the first 100 workflows are read.']);
});

describe('commands', () => {
  test('a script is split into statements, each with its folder', async () => {
    const { jobs, commands } = await ofSteps(['set -ex\ncd ui\nyarn\nnode server.js &\nyarn build && yarn \\\n  test']);
    expect(commands).toEqual(['yarn', 'node server.js', 'yarn build', 'yarn test'].map((text) => `cd ui && ${text}`));
    expect(jobs[0].commands.map(({ isBackground }) => isBackground)).toEqual([false, true, false, false]);
  });

  test.each([
    'out=$(mktemp -d)\nmake OUT=$out\nls $out',
    'if true; then cd ui; fi\nyarn test',
    'set +e\nmake test\necho $?',
    'cat > .env <<END\nA=1\nEND\nmake test',
  ])('%j stays one script', async (script) => expect((await ofSteps([script])).commands).toEqual([script]));

  test('steps under `parallel` run in turn', async () => {
    const steps = [{ parallel: [{ run: 'make a' }, { run: 'make b' }] }, 'make c'];
    expect((await ofSteps(steps)).commands).toEqual(['make a', 'make b', 'make c']);
  });

  test('a value stays text', async () => {
    const value = `it's $(echo run) "here"; *`;
    const { commands } = await ofSteps([{ run: 'printenv TEXT', env: { TEXT: value } }]);
    expect(execFileSync('bash', ['-c', commands[0]], { encoding: 'utf8' })).toBe(`${value}\n`);
  });

  test("a branch's name never becomes shell syntax", async () => {
    const files = { [CI]: workflow({ lint: job(['eslint --since ${{ github.base_ref }}']) }) };
    expect((await read(files, 'a;b')).commands).toEqual([]);
    expect((await read(files, 'v1.x')).commands).toEqual(['eslint --since v1.x']);
  });

  test('secrets are empty, as for a fork', async () => {
    const env = { KEY: '${{ secrets.KEY }}' };
    const { commands } = await ofSteps([
      { run: 'pytest', env },
      'send --key=${{ secrets.KEY }}',
      { run: 'upload', env, if: "env.KEY != ''" },
      { run: 'offline', if: "secrets.KEY == ''" },
    ]);
    expect(commands).toEqual(['KEY="${KEY-}" pytest', 'send --key=', 'offline']);
  });

  test("apt's packages become tools", async () => {
    const { jobs, commands } = await ofSteps([
      'sudo apt-get update && sudo apt-get install -y libvips libpq-dev=15\nrspec',
    ]);
    expect(commands).toEqual(['rspec']);
    expect(jobs[0].surroundings.tools).toMatchObject(
      ['libvips', 'libpq-dev'].map((name) => ({ name, isPackage: true })),
    );
  });

  test.each([
    ['tox', 'GITHUB_ACTIONS=true tox'],
    ['tox -e py --skip-pkg-install', 'tox -e py'],
    ['tox -e py --installpkg dist/*.whl', 'tox -e py'],
    ['uv sync --group lint', 'uv sync --inexact --group lint'],
    ['./gradlew build --scan', './gradlew build'],
    ['vendor/bin/psalm --shepherd', 'vendor/bin/psalm'],
    ['npx playwright install --with-deps', 'npx playwright install'],
    ['mkdir out', 'mkdir -p out'],
    ['cmake --build ${{ runner.workspace }}/out', 'cmake --build /tmp/out'],
    [{ run: 'go test', env: { GOPATH: '${{ github.workspace }}', FORCE_COLOR: 1 } }, 'go test'],
    [{ run: 'print(1)', shell: 'python' }, "python -c 'print(1)'"],
    ['prisma migrate deploy', 'prisma migrate deploy'],
  ])('%j runs as %s', async (step, command) => expect((await ofSteps([step])).commands).toEqual([command]));

  test.each([
    ['tox -e ${{ steps.pick.outputs.env }}', 'It needs steps.pick.outputs.env, which only CI knows.'],
    ['git diff --quiet || git commit -am Format', 'It commits or pushes.'],
    [{ run: 'dir', shell: 'cmd' }, 'It is written for cmd, not for Bash.'],
    [{ uses: 'codecov/codecov-action' }, 'The action runs only on GitHub.'],
    [{ uses: 'opensafely-core/setup-action' }, 'The action runs only on GitHub.'],
  ])('%j is left to CI', async (step, why) => {
    const { commands, left } = await ofSteps(['pytest', step]);
    expect([commands, left]).toEqual([['pytest'], [`${stepOf(step).run ?? step.uses}: ${why}`]]);
  });
});

describe('containers', () => {
  const services = { db: { image: 'docker.example/library/postgres:17', ports: ['5433:5432'] }, search: 'solr' };
  const withServices = job(['psql -p ${{ job.services.db.ports[5432] }}'], { services });

  test("a language's image is a tool", async () => {
    expect((await ofJobs({ test: job(['pytest'], { container: 'python:3.12-slim' }) })).tools).toEqual(['python 3.12']);
  });

  test('a database is provided on its port, and any other service is listed', async () => {
    const { jobs, commands, left } = await ofJobs({ test: withServices });
    expect(jobs[0].surroundings.services).toMatchObject([
      { isDatabase: true, command: expect.stringContaining('5433') },
    ]);
    expect([commands, left]).toEqual([['psql -p 5433'], [expect.stringContaining('The service solr')]]);
  });

  test("a service of Goalkeeper's own job is used as it is", async () => {
    const own = { a: { image: 'postgres:16' }, b: { image: 'solr' } };
    const goal = workflow({ goal: job([{ uses: 'acme/goalkeeper@v1' }], { services: own }) });
    const { jobs, left } = await ofJobs({ test: withServices }, { '.github/workflows/goal.yml': goal });
    expect([jobs[0].surroundings.services, left]).toEqual([[], []]);
  });
});

describe('actions', () => {
  test.each([
    [
      'actions/setup-node@v4',
      { 'node-version-file': '.tool-versions' },
      { '.tool-versions': 'nodejs 22.1.0\n' },
      ['node 22.1.0'],
      [],
    ],
    ['pnpm/action-setup@v4', { run_install: true }, {}, ['pnpm'], ['pnpm install']],
    ['bahmutov/npm-install@v1', { useLockFile: false }, {}, [], ['npm install']],
    ['actions/setup-go@v5', { 'go-version-file': 'go.mod' }, { 'go.mod': 'module a\ngo 1.24.1\n' }, ['go 1.24.1'], []],
    ['actions/setup-python@v5', {}, { '.python-version': '3.13\n' }, ['python 3.13'], []],
    ['dtolnay/rust-toolchain@1.80', { components: 'clippy, rustfmt' }, {}, ['rust 1.80 clippy,rustfmt'], []],
    ['actions/setup-java@v4', { 'java-version': 21 }, {}, ['java 21'], []],
    ['ruby/setup-ruby@v1', { 'bundler-cache': true }, { '.ruby-version': '3.4.1' }, ['ruby 3.4.1'], ['bundle install']],
    ['shivammathur/setup-php@v2', { 'php-version': '8.4', tools: 'composer:v2' }, {}, ['php 8.4', 'composer v2'], []],
    ['actions/setup-dotnet@v4', {}, { 'global.json': '{"sdk":{"version":"9.0.100"}}' }, ['dotnet 9.0.100'], []],
  ])('%s', async (uses, inputs, files, tools, setup) => {
    expect(await ofSteps([{ uses, with: inputs }, './run-tests'], files)).toMatchObject({
      tools,
      commands: [...setup, './run-tests'],
      left: [],
    });
  });

  test('a lint action becomes its command', async () => {
    const step = { uses: 'golangci/golangci-lint-action@v8', with: { args: '--fast', 'working-directory': 'api' } };
    expect((await ofSteps([step])).commands).toEqual(['cd api && golangci-lint run --fast']);
  });

  test("a step for the checkout's parent does not run in the checkout", async () => {
    expect((await ofSteps([{ run: 'touch conf', 'working-directory': '..' }])).commands).toEqual([
      'cd .. && touch conf',
    ]);
  });
});

describe('bad input', () => {
  test('a BOM, CRLF and anchors are read', async () => {
    const text = '\uFEFFon: pull_request\r\njobs:\r\n  a: &a\r\n    steps:\r\n      - run: npm test\r\n  b: *a\r\n';
    expect((await read({ [CI]: text })).commands).toEqual(['npm test', 'npm test']);
  });

  test("a list may close at its key's indentation", async () => {
    const text = 'on: pull_request\njobs:\n  a:\n    steps: [\n      { run: pytest },\n    ]\n';
    expect((await read({ [CI]: text })).commands).toEqual(['pytest']);
  });

  const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
  test.each([
    ['jobs: [', /not valid YAML/],
    [`a0: &a0 [1]\n${doubling}`, /too many values/],
    [workflow({ a: { uses: `./${CI}` } }), /call each other too deeply/],
    [workflow({ a: job([{ uses: './loop' }]) }), /call each other too deeply/],
    [workflow({ a: job(['pytest ${{ 1 + }}']) }), /only CI knows/],
  ])('case %# is explained', async (text, why) => {
    const { commands, left } = await read({
      [CI]: text,
      'loop/action.yml': { runs: { using: 'composite', steps: [{ uses: './loop' }] } },
    });
    expect([commands, left]).toEqual([[], [expect.stringMatching(why)]]);
  });

  test.each([
    [[1]],
    [{ a: null }],
    [{ a: { steps: [null, 3, { run: {} }], strategy: { matrix: { include: [null] } } } }],
  ])('jobs of the wrong shape give no command: %j', async (jobs) => expect((await ofJobs(jobs)).commands).toEqual([]));
});
