import { execFileSync } from 'node:child_process';
import { CI, derive, job, node, ofJobs, ofSteps, stepOf, workflow } from './workflows.js';

describe('what a job leaves unsaid', () => {
  test("rustup's default is the job's toolchain, and no command of setup", async () => {
    const nightly = job(['rustup default $NIGHTLY', 'cargo test --lib'], { env: { NIGHTLY: 'nightly-2026-01-01' } });
    const { setup, checks, left } = await ofJobs({ nightly, test: job(['rustup update stable', 'cargo test']) });
    expect({ setup, checks }).toEqual({ setup: [], checks: ['test: cargo test'] });
    expect(left.join()).toContain('It needs rust nightly-2026-01-01');
  });

  test('a package that is removed for a second run stays installed', async () => {
    const again = { run: 'pytest', env: { CONTEXT: 'bare' } };
    expect(await ofSteps(['pip install -e . yaml', 'pytest', 'pip uninstall -y yaml', again])).toMatchObject({
      setup: ['pip install -e . yaml'],
      checks: ['test: pytest'],
    });
  });

  test("a workflow's file name can mark it as a variant", async () => {
    const legacy = workflow({ test: job([{ run: 'npm test', env: { OLD: 1 } }]) }, { name: 'Version 17' });
    const files = { '.github/workflows/a-legacy.yml': legacy, [CI]: workflow({ test: job(['npm test']) }) };
    expect((await derive(files)).checks).toEqual(['test: npm test']);
  });

  test.each([
    [['pip install tox tox-gh-actions', 'tox'], 'test: GITHUB_ACTIONS=true tox'],
    [[{ run: 'tox', env: { TOXENV: 'lint' } }], 'lint: TOXENV=lint tox -e lint'],
    [['tox -e py --notest', 'tox -e py --skip-pkg-install'], 'test: tox -e py'],
    [[{ name: 'Check for unused dependencies', run: 'unused' }], 'lint: unused'],
    [
      [{ uses: 'actions/setup-dotnet@v4', with: { 'dotnet-version': '8.0.x\n10.0.x' } }, 'dotnet test'],
      'test: DOTNET_ROLL_FORWARD=Major dotnet test',
    ],
    [['./gradlew build --scan'], 'test: ./gradlew build'],
    [['sudo apt-get install -y cmake', 'cmake --build ${{ runner.workspace }}/out'], 'build: cmake --build /tmp/out'],
  ])('%j', async (steps, check) => {
    expect((await ofSteps(steps)).checks).toEqual([check]);
  });

  test.each([
    [['cargo test --target s390x-unknown-linux-gnu'], 'It runs on another platform.'],
    [['sudo mount -t nfs a /mnt/a', './verify /mnt/a'], 'mounts as root'],
    [['yarn test:perf'], 'It is a benchmark'],
    [[{ uses: 'cachix/install-nix-action@v1' }, 'nix flake check'], 'It needs what cachix/install-nix-action sets up.'],
    [['sudo apt-get install -y valgrind', 'valgrind ./run-tests'], 'It needs the system package valgrind.'],
  ])('%j is left to CI', async (steps, why) => {
    const { checks, left } = await ofSteps(steps);
    expect(checks).toEqual([]);
    expect(left.join()).toContain(why);
  });
});

describe('which jobs count', () => {
  test('no workflow gives empty lists', async () => {
    expect((await derive({})).recipe).toEqual({
      tools: [],
      env: [],
      setup: [],
      services: [],
      checks: [],
      leftToCi: [],
    });
  });

  test.each([
    [{ pull_request: { branches: ['release/**'] } }, 'release/1/2', true],
    [{ pull_request: { branches: ['release/**'] } }, 'main', false],
    [{ pull_request: { branches: ['**', '!main'] } }, 'main', false],
    [{ pull_request: { 'branches-ignore': ['main'] } }, 'main', false],
    [{ pull_request: { types: ['closed'] } }, 'main', false],
    [{ push: { branches: ['main'] } }, 'main', true],
    [{ push: { tags: ['v*'] } }, 'main', false],
    ['pull_request_target', 'main', true],
    ['workflow_dispatch', 'main', false],
  ])('on %j, for the base %s', async (on, base, runs) => {
    const { checks } = await derive({ [CI]: workflow({ test: job(['npm test']) }, { on }) }, base);
    expect(checks).toEqual(runs ? ['test: npm test'] : []);
  });

  test('a workflow for `pull_request_target` is read only for tests that no other has', async () => {
    const target = (command) => workflow({ check: job([command]) }, { on: 'pull_request_target' });
    const beside = await derive({
      [CI]: workflow({ test: job(['npm test']) }),
      '.github/workflows/fork.yml': target('npx jest'),
    });
    expect(beside.checks).toEqual(['test: npm test']);
    expect((await derive({ [CI]: target('npx eslint .') })).checks).toEqual([]);
  });

  test('conditions and needs are followed, and one that only CI can decide is taken to hold', async () => {
    const { checks } = await ofJobs({
      tests: job(['npm test', { run: 'npm run lint:log', if: 'failure()' }], {
        if: "needs.paths.outputs.src == 'true'",
      }),
      nightly: job(['npm run test:slow'], { if: "${{ github.event_name == 'schedule' }}" }),
      after: job(['npm run test:after'], { needs: 'nightly' }),
    });
    expect(checks).toEqual(['test: npm test']);
  });

  test('other systems, releases and benchmarks get one line each, and Goalkeeper none', async () => {
    const { checks, left } = await ofJobs(
      {
        test: job(['npm test']),
        windows: job(['npm run test:win'], { 'runs-on': 'windows-latest' }),
        release: job(['npm run build', 'npm publish']),
        benchmark: job(['node run.js']),
      },
      { '.github/workflows/goal.yml': workflow({ goal: job(['npm run lint', { uses: 'acme/goalkeeper@v1' }]) }) },
    );
    expect(checks).toEqual(['test: npm test']);
    expect(left).toEqual([
      'The whole job: It runs on windows-latest.',
      'The whole job: It measures or scans, and reports to GitHub.',
      'The whole job: It releases, deploys or acts on the pull request.',
    ]);
  });

  test('local workflows and composite actions are opened, with their inputs', async () => {
    const { tools, setup, checks } = await ofJobs(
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
    expect([tools, setup, checks]).toEqual([['node 22'], ['npm ci'], ['test: npm run test:unit']]);
  });
});

describe('matrices', () => {
  const withMatrix = (matrix, steps) =>
    ofJobs({ test: job(steps, { strategy: { matrix }, 'runs-on': "${{ matrix.os || 'ubuntu-latest' }}" }) });

  test('the newest stable Linux entry runs, with the lint that another entry holds', async () => {
    const { tools, checks } = await withMatrix(
      {
        os: ['windows-latest', 'ubuntu-latest'],
        node: [20, 22, 24, '25-nightly'],
        exclude: [{ os: 'ubuntu-latest', node: 24 }],
      },
      [node('${{ matrix.node }}'), { run: 'npm run lint', if: 'matrix.node == 20' }, 'npm test'],
    );
    expect([tools, checks]).toEqual([['node 22'], ['lint: npm run lint', 'test: npm test']]);
  });

  test('the stable entry wins, and its values do not name the job', async () => {
    const matrix = { include: [{ rust: '1.70' }, { rust: 'stable', profile: 'Release' }] };
    const steps = [{ uses: 'dtolnay/rust-toolchain@master', with: { toolchain: '${{ matrix.rust }}' } }, 'cargo build'];
    const { tools } = await ofJobs({
      linux: job(steps, { name: 'Linux ${{ matrix.profile }}', strategy: { matrix } }),
    });
    expect(tools).toEqual(['rust stable']);
  });

  test('every package runs, on one version', async () => {
    const { checks } = await withMatrix({ package: ['api', 'web'], node: [20, 22] }, [
      { run: 'npm test', 'working-directory': '${{ matrix.package }}' },
    ]);
    expect(checks).toEqual(['test: cd api && npm test', 'test: cd web && npm test']);
  });

  test('a huge matrix is bounded', async () => {
    const values = Array.from({ length: 200 }, (_, index) => `p${'x'.repeat(index)}`);
    const { checks, left } = await withMatrix({ a: values, b: values, c: values, package: values }, [
      'pytest ${{ matrix.package }}',
    ]);
    expect(checks).toHaveLength(16);
    expect(left).toContain('The whole job: Only the first 16 tasks of its matrix are taken.');
  });
});

describe('commands', () => {
  test('a script is split into setup, services and checks, each with its folder', async () => {
    const { recipe, setup, checks } = await ofSteps([
      'cd ui\nyarn\necho hello\nnode server.js &\nyarn build && yarn test',
    ]);
    expect(setup).toEqual(['cd ui && yarn']);
    expect(recipe.services).toEqual([{ command: 'cd ui && node server.js', from: 'ci.yml, job test' }]);
    expect(checks).toEqual(['build: cd ui && yarn build', 'test: cd ui && yarn test']);
  });

  test('shared variables go to env, and written ones to the later steps', async () => {
    const steps = ['npm ci', 'echo "MODE=$TZ-fast" >> $GITHUB_ENV\necho "$HOME/bin" >> $GITHUB_PATH', 'npm test'];
    const { recipe, checks } = await derive({ [CI]: workflow({ test: job(steps) }, { env: { TZ: 'UTC' } }) });
    expect(recipe.env).toEqual([{ name: 'TZ', value: 'UTC', from: 'ci.yml, job test' }]);
    expect(checks).toEqual(['test: MODE=UTC-fast PATH="$HOME/bin:$PATH" npm test']);
  });

  test('a value stays text', async () => {
    const value = `it's $(echo run) "here"; *`;
    const { recipe } = await ofSteps([{ run: 'node -p process.env.TEXT', env: { TEXT: value } }]);
    expect(execFileSync('bash', ['-c', recipe.checks[0].command], { encoding: 'utf8' })).toBe(`${value}\n`);
  });

  test("a branch's name never becomes shell syntax", async () => {
    const files = { [CI]: workflow({ lint: job(['eslint --since ${{ github.base_ref }}']) }) };
    expect((await derive(files, 'a;b')).checks).toEqual([]);
    expect((await derive(files, 'v1.x')).checks).toEqual(['lint: eslint --since v1.x']);
  });

  test('a formatter is a check only with the comparison that follows it', async () => {
    expect((await ofSteps(['go mod tidy', 'go fmt ./...', 'git diff --exit-code'])).checks).toEqual([
      'lint: go mod tidy && go fmt ./... && git diff --exit-code',
    ]);
    const alone = await ofSteps(['npm run format'], { 'package.json': '{"scripts":{"format":"prettier --write ."}}' });
    expect([alone.checks, alone.left]).toEqual([
      [],
      ['npm run format: It rewrites files, and nothing checks the result.'],
    ]);
  });

  test("a suite runs once, without a variant job's installs", async () => {
    const { tools, setup, checks } = await ofJobs({
      old: job([node(18), 'npm ci', 'npm i --no-save lib@1', 'npm test', 'npm run lint']),
      test: job([node(24), 'npm ci', 'npm test']),
      lint: job([node(20), 'npm install', 'npm run lint']),
    });
    expect([tools, setup, checks]).toEqual([['node 24'], ['npm ci'], ['test: npm test', 'lint: npm run lint']]);
  });

  test("a second job's dependencies are added to the first's", async () => {
    const { setup } = await ofJobs({
      test: job(['uv sync --group test', 'uv run pytest']),
      lint: job(['uv sync --group lint', 'uv run ruff check']),
    });
    expect(setup).toEqual(['uv sync --group test', 'uv sync --inexact --group lint']);
  });

  test('what a build makes is installed after that build', async () => {
    const { setup, checks } = await ofSteps(['gem build', 'gem install shop-*.gem', 'rspec'], { Gemfile: '' });
    expect([setup, checks]).toEqual([[], ['build: gem build', 'build: gem install shop-*.gem', 'test: rspec']]);
  });

  test('a comparison in a condition belongs to the generator before it', async () => {
    expect((await ofSteps(['go generate ./...', 'test -z "$(git status --porcelain)"'])).checks).toEqual([
      'lint: go generate ./... && test -z "$(git status --porcelain)"',
    ]);
  });

  test("the project's own `test` script is a test", async () => {
    expect((await ofSteps(['scripts/test -v unit', 'hatch run test'])).checks).toEqual([
      'test: scripts/test -v unit',
      'test: hatch run test',
    ]);
  });

  test("another package manager does not replace the first job's dependencies", async () => {
    const { setup } = await ofJobs({
      test: job(['npm ci', 'npm test']),
      smoke: job(['pnpm install --prod', 'node --test smoke']),
    });
    expect(setup).toEqual(['npm ci']);
  });

  test.each([
    ['mvn -B', 'test: mvn -B'],
    ['vendor/bin/psalm --shepherd', 'lint: vendor/bin/psalm'],
    ['pip install dist/shop.whl', 'build: pip install dist/shop.whl'],
  ])('%s', async (command, check) => expect((await ofSteps([command])).checks).toEqual([check]));

  test('a target that only installs is setup', async () => {
    const { setup } = await ofSteps(['make', 'pytest'], { Makefile: 'init:\n\tpip install -r dev.txt\n' });
    expect(setup).toEqual(['make']);
  });
});

describe('what is left to CI', () => {
  const PUBLISHES = 'It may publish, upload or comment.';
  const files = {
    'package.json': '{"scripts":{"build":"tsc","postbuild":"npm run ship","ship":"npm publish"}}',
    Makefile: 'site: send\n\ttrue\nsend:\n\t@aws s3 sync site s3://shop\n',
    'ci/finish.sh': 'if true; then git push; fi',
    'build.ps1': 'if ($key) { & dotnet nuget push $file }',
  };

  test.each([
    ['npm run build', PUBLISHES],
    ['make site', PUBLISHES],
    ['bash ci/finish.sh', PUBLISHES],
    ['pwsh build.ps1', PUBLISHES],
    ['cargo publish', PUBLISHES],
    ['./gradlew build publish', PUBLISHES],
    ['npx wrangler deploy', PUBLISHES],
    ['sudo apt-get install jq', 'It needs root or system packages.'],
    ['docker build .', 'It needs Docker.'],
    ['npm install react@17', 'It changes tracked files or the locked dependencies.'],
    ['tox --key ${{ secrets.KEY }}', 'It needs the secret KEY.'],
    ['tox -e ${{ steps.pick.outputs.env }}', 'It needs steps.pick.outputs.env, which only CI knows.'],
    [{ run: 'tox', env: { KEY: '${{ secrets.KEY }}' } }, 'It needs the secret KEY.'],
    [{ run: 'tox', 'continue-on-error': true }, 'CI lets it fail.'],
    [{ run: 'print(1)', shell: 'python' }, 'It is written for python, not for Bash.'],
  ])('%j', async (step, why) => {
    const { setup, checks, left } = await ofSteps(['pytest', step], files);
    expect([setup, checks, left]).toEqual([[], ['test: pytest'], [`${stepOf(step).run}: ${why}`]]);
  });

  test("a language's image is a tool, and any other is left", async () => {
    const { tools, left } = await ofJobs({
      test: job(['pytest'], { container: 'python:3.12-slim' }),
      other: job(['ctest'], { container: { image: 'acme/builder' } }),
    });
    expect([tools, left]).toEqual([['python 3.12'], ['ctest: It runs in the container acme/builder.']]);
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
    [
      'pnpm/action-setup@v4',
      { run_install: true },
      { 'package.json': '{"packageManager":"pnpm@10.2.0+sha1.a"}' },
      ['pnpm 10.2.0'],
      ['pnpm install'],
    ],
    ['bahmutov/npm-install@v1', { useLockFile: false }, {}, ['node'], ['npm install']],
    ['actions/setup-go@v5', { 'go-version-file': 'go.mod' }, { 'go.mod': 'module a\ngo 1.24.1\n' }, ['go 1.24.1'], []],
    ['actions/setup-python@v5', {}, { '.python-version': '3.13\n' }, ['python 3.13'], []],
    ['dtolnay/rust-toolchain@1.80', { components: 'clippy, rustfmt' }, {}, ['rust 1.80 clippy,rustfmt'], []],
    ['actions/setup-java@v4', { 'java-version': 21 }, {}, ['java 21'], []],
    ['ruby/setup-ruby@v1', { 'bundler-cache': true }, { '.ruby-version': '3.4.1' }, ['ruby 3.4.1'], ['bundle install']],
    ['shivammathur/setup-php@v2', { 'php-version': '8.4', tools: 'composer:v2' }, {}, ['php 8.4', 'composer v2'], []],
    ['actions/setup-dotnet@v4', {}, { 'global.json': '{"sdk":{"version":"9.0.100"}}' }, ['dotnet 9.0.100'], []],
  ])('%s', async (uses, inputs, files, tools, setup) => {
    expect(await ofSteps([{ uses, with: inputs }, './run-tests'], files)).toMatchObject({ tools, setup, left: [] });
  });

  test('a lint action becomes its command', async () => {
    const step = { uses: 'golangci/golangci-lint-action@v8', with: { args: '--fast', 'working-directory': 'api' } };
    expect((await ofSteps([step])).checks).toEqual(['lint: cd api && golangci-lint run --fast']);
  });
});

describe('bad input', () => {
  test('a BOM, CRLF and anchors are read', async () => {
    const text = '\uFEFFon: pull_request\r\njobs:\r\n  a: &a\r\n    steps:\r\n      - run: npm test\r\n  b: *a\r\n';
    expect((await derive({ [CI]: text })).checks).toEqual(['test: npm test']);
  });

  test("a list may close at its key's indentation", async () => {
    const text = 'on: pull_request\njobs:\n  a:\n    steps: [\n      { run: pytest },\n    ]\n';
    expect((await derive({ [CI]: text })).checks).toEqual(['test: pytest']);
  });

  const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
  test.each([
    ['jobs: [', /not valid YAML/],
    [`a0: &a0 [1]\n${doubling}`, /too many values/],
    [workflow({ a: { uses: `./${CI}` } }), /call each other too deeply/],
    [workflow({ a: job([{ uses: './loop' }]) }), /call each other too deeply/],
    [workflow({ a: job(['pytest ${{ 1 + }}']) }), /only CI knows/],
  ])('case %# is explained', async (text, why) => {
    const { checks, left } = await derive({
      [CI]: text,
      'loop/action.yml': { runs: { using: 'composite', steps: [{ uses: './loop' }] } },
    });
    expect([checks, left]).toEqual([[], [expect.stringMatching(why)]]);
  });

  test.each([
    [[1]],
    [{ a: null }],
    [{ a: { steps: [null, 3, { run: {} }], strategy: { matrix: { include: [null] } } } }],
  ])('jobs of the wrong shape give no check: %j', async (jobs) => expect((await ofJobs(jobs)).checks).toEqual([]));
});
