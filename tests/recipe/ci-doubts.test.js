import { CI, derive, job, node, ofJobs, ofSteps, workflow } from './workflows.js';

const MAIN = job([node(24), 'npm ci', 'npm test']);

describe('tests that need servers', () => {
  const services = { db: { image: 'docker.example/library/postgres:17' } };
  const withDatabase = job(['go vet ./...', 'go test ./...'], { services });

  test('they are a lint, and the servers are listed', async () => {
    const { checks, left } = await ofJobs({ test: withDatabase });
    expect(checks).toEqual(['lint: go vet ./...', 'lint: go test ./...']);
    expect(left).toEqual([expect.stringMatching(/containers \(postgres\): The tests bind only if they pass/)]);
  });

  test.each([
    ['postgres:16', 'test'],
    ['redis', 'lint'],
  ])("with %s in Goalkeeper's own job, they are a %s", async (image, kind) => {
    const goal = workflow({ goal: job([{ uses: 'acme/goalkeeper@v1' }], { services: { any: { image } } }) });
    const { checks } = await ofJobs({ test: withDatabase }, { '.github/workflows/goal.yml': goal });
    expect(checks).toContain(`${kind}: go test ./...`);
  });

  test.each([
    ['docker compose up -d'],
    [{ uses: 'acme/mongodb-action@v1' }],
    [{ name: 'Run Elasticsearch', run: 'curl -sL https://example.test/a.tgz | tar xz\nbin/search -d' }],
  ])('%j starts one', async (step) => {
    expect(await ofSteps([step, 'pytest'])).toMatchObject({ setup: [], checks: ['lint: pytest'] });
  });

  test.each([
    ['sudo ci/prepare', 'lint'],
    ['sudo apt-get install libpq-dev', 'test'],
  ])('after `%s`, tests that connect to loopback are a %s', async (step, kind) => {
    const { checks } = await ofSteps([step, { run: 'pytest', env: { DB: 'localhost' } }]);
    expect(checks).toEqual([`${kind}: DB=localhost pytest`]);
  });

  test.each([[job(['go test -short ./...'])], [job(['make test'], { services })]])(
    'they are left to CI beside another suite (%#)',
    async (test) => {
      const { left } = await ofJobs({ test, other: withDatabase });
      expect(left).toContain("go test ./...: It needs the job's service containers (postgres).");
    },
  );

  test('a project in another folder keeps them', async () => {
    const server = job([{ run: 'npm test', 'working-directory': 'server' }], { services });
    expect((await ofJobs({ test: MAIN, server })).checks).toEqual(['test: npm test', 'lint: cd server && npm test']);
  });

  test('a service from a system package is not started', async () => {
    const { recipe } = await ofSteps(['sudo apt-get install mailer', 'mail-sink &', 'node stub.js &', 'npm test']);
    expect(recipe.services).toMatchObject([{ command: 'node stub.js' }]);
  });
});

describe('a further job', () => {
  test.each([
    ['node-12', [node(12)], 'another version'],
    ['legacy', [], 'another version'],
    ['shells', ['sudo apt-get install -y fish'], 'follows a step'],
    ['browser', [{ uses: 'acme/get-browser@v1' }], 'follows a step'],
    ['patched', ['npm install react@17'], 'follows a step'],
  ])('%s gives only its lint', async (id, steps, why) => {
    const { checks, left } = await ofJobs({ [id]: job([...steps, 'npx mocha', 'npx eslint']), test: MAIN });
    expect(checks).toEqual(['test: npm test', 'lint: npx eslint']);
    expect(left).toContainEqual(expect.stringMatching(`^npx mocha: .*${why}`));
  });

  test.each([
    ['e2e', [node(20), 'npx mocha']],
    ['native', ['sudo apt-get update', 'sudo apt-get install -y cmake', 'npx mocha']],
    ['api', ['sudo apt-get install -y libpq-dev', 'pip install -e .', 'pytest']],
  ])('%s gives its tests', async (id, steps) => {
    expect((await ofJobs({ [id]: job(steps), test: MAIN })).checks).toEqual([
      'test: npm test',
      `test: ${steps.at(-1)}`,
    ]);
  });

  test('one job configures the build, and the plain one is chosen', async () => {
    const cmake = (option) => job([`cmake -B out ${option}`, 'ctest --test-dir out']);
    const { checks } = await ofJobs({ install: cmake('-DA=1'), sanitizer: cmake('-DB=1'), linux: cmake('-DC=1') });
    expect(checks).toEqual(['build: cmake -B out -DC=1', 'test: ctest --test-dir out']);
  });

  test.each([
    ['mutation-tests', job(['npx stryker run'])],
    ['production-smoke', job(['npm run test:live'])],
    ['result', job(['test "$OK" = true'], { needs: 'test' })],
    ['plan', job(['./list-targets >> $GITHUB_OUTPUT'])],
  ])('%s gives nothing', async (id, other) => {
    expect((await ofJobs({ test: MAIN, [id]: other })).checks).toEqual(['test: npm test']);
  });

  test('tests that run only on nightly choose the toolchain', async () => {
    const rust = (version, run) => job([{ uses: `dtolnay/rust-toolchain@${version}` }, run]);
    const { tools, checks } = await ofJobs({ check: rust('1.80', 'cargo check'), test: rust('nightly', 'cargo test') });
    expect([tools, checks]).toEqual([['rust nightly'], ['test: cargo test', 'lint: cargo check']]);
  });
});

describe('the kind of a check', () => {
  test.each([
    [['./everything'], ['test: ./everything']],
    [
      ['./everything', 'pytest'],
      ['lint: ./everything', 'test: pytest'],
    ],
    [[{ name: 'Build', run: './everything' }], ['lint: ./everything']],
    [
      [{ name: 'Latest links', run: './links' }, 'pytest'],
      ['lint: ./links', 'test: pytest'],
    ],
    [
      ['tox -e pkg_meta', 'tox -e py313', 'nox -s unit'],
      ['lint: tox -e pkg_meta', 'test: tox -e py313', 'test: nox -s unit'],
    ],
    [['tox -e fuzz -v', 'cmake -B /home/runner/out'], []],
    [['mvn package -D skipTests'], ['build: mvn package -D skipTests']],
    [['tox -e py --installpkg dist/*.whl'], ['test: tox -e py']],
    [[{ run: 'go test', env: { GOPATH: '${{ github.workspace }}' } }], ['test: go test']],
    [
      [{ run: 'cmake . -DCMAKE_C_COMPILER=gcc-9', env: { CXX: 'g++-9' } }],
      ['build: CXX=g++ cmake . -DCMAKE_C_COMPILER=gcc'],
    ],
  ])('%j', async (steps, checks) => {
    expect((await ofSteps(steps)).checks).toEqual(checks);
  });

  test("the documentation's tests are a lint", async () => {
    const docs = workflow({ site: job(['npm test']) }, { name: 'Documentation' });
    expect((await derive({ [CI]: docs })).checks).toEqual(['lint: npm test']);
  });

  test("another entry's build is a lint, if it follows the tests", async () => {
    const old = (run) => ({ run, if: 'matrix.node == 20' });
    const steps = [old('npm run build:old'), 'npm test', old('npm pack')];
    const { checks } = await ofJobs({ test: job(steps, { strategy: { matrix: { node: [20, 22] } } }) });
    expect(checks).toEqual(['test: npm test', 'lint: npm pack']);
  });
});

describe('values', () => {
  test('a target in a variable is searched too', async () => {
    const step = { run: 'make "${TARGET:?}"', env: { TARGET: 'site' } };
    const { left } = await ofSteps([step], { Makefile: 'site:\n\tgit push\n' });
    expect(left).toEqual(['make "site": It may publish, upload or comment.']);
  });

  test.each([
    ['pytest "$PART"', 'a;b'],
    ["pytest '$PART'", 'a'],
    ['for PART in b c; do pytest $PART; done', 'a'],
  ])('%s keeps its variable', async (run, PART) => {
    expect((await ofSteps([{ run, env: { PART } }])).checks).toEqual([expect.stringContaining(run)]);
  });

  test.each([
    ['\uFEFF3.13\r\n', ['test: tox -e 3.13']],
    ['3;id\n', []],
  ])('a computed list of versions takes the one in a file: %j', async (text, expected) => {
    const matrix = { python: '${{ fromJson(needs.list.outputs.versions) }}' };
    const list = job([{ uses: 'actions/setup-python@v5', with: { 'python-version-file': '.version' } }]);
    const test = job(['tox -e ${{ matrix.python }}'], { strategy: { matrix } });
    expect((await ofJobs({ list, test }, { '.version': text })).checks).toEqual(expected);
  });
});
