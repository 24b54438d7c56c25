// Every secret here is made up.
import { dump } from 'js-yaml';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { measureCommit } from '../../../src/loop/check-runner.ts';
import { resolveSettings } from '../../../src/settings/settings.ts';
import { CI, job, workflow } from '../../recipe/workflows.js';
import { npmRegistry } from '../../support/registry.js';
import { hasSandbox, scratchFolder, writeFiles } from '../../support/scratch.js';
import { SUITE, shop, testOf } from '../../support/shell-shop.js';
import { openWorkspace } from '../../support/workspace.js';

const LINT = { 'lint.sh': '! grep -rn TODO src\n' };
const ci = (jobs, more) => ({ [CI]: dump(workflow(jobs, more)) });

/** A repository with a memory. `measure` finds the recipe of a commit of main, and lists the steps that it tried. */
async function openRepository(files, { inputs = {}, ...rules } = {}) {
  const { repository, commit, workspace } = await openWorkspace({ network: false, ...rules });
  let memory = {};
  const first = commit({ ...shop, ...files });
  const runtime = {
    repository,
    workspace: async () => workspace,
    remote: { fetch: async () => first },
    settings: resolveSettings(inputs, ''),
    ci: { defaultBranch: 'main', isLocal: false },
    cancelled: new AbortController().signal,
    secrets: new Secrets([]),
    memory: { read: async () => memory, update: async (change) => Boolean((memory = change(memory))) },
  };
  const measure = async (changes, name = 'main') => {
    const tip = changes ? commit(changes, first) : first;
    const tried = [];
    const options = { keeps: true, onStep: (text) => tried.push(...(/^Trying `(.*)`/.exec(text)?.slice(1) ?? [])) };
    const { plan, baseline } = await measureCommit(runtime, { commit: tip, base: { name, tip } }, options);
    const { setup, services, checks, leftToCi } = plan.recipe;
    return {
      recipe: plan.recipe,
      tried,
      outcomes: baseline.checks.map(({ outcome }) => outcome),
      setup: setup.map(({ command }) => command),
      services: services.map(({ command }) => command),
      checks: checks.map(({ kind, command }) => `${kind}: ${command}`),
      left: leftToCi.map(({ step, why }) => `${step}: ${why}`),
    };
  };
  return { measure, memory: () => memory, [Symbol.asyncDispose]: () => workspace.close() };
}

async function measured(files, options) {
  await using repository = await openRepository(files, options);
  return await repository.measure();
}

(hasSandbox() ? describe : describe.skip)("CI's steps", () => {
  test('are sorted by what they do, whatever they are called', async () => {
    const found = await measured({
      ...LINT,
      '.gitignore': 'out\n',
      'publish.sh': 'cat src/* > out\n',
      'test/ready.sh': testOf(
        'is ready',
        '[ -f ~/deployed ] && [ -s out ] && [ "$MODE $TZ $GITHUB_ACTIONS" = "fast UTC true" ]',
      ),
      ...ci({
        test: job(
          [
            'touch ~/deployed && echo MODE=fast >> "$GITHUB_ENV"',
            'sh lint.sh\nsh publish.sh',
            { name: 'Lint', run: SUITE, env: { UNUSED: '${{ secrets.UNUSED }}' } },
            'echo done',
            'no-such-uploader',
            { run: 'grep -r total src', env: { TOKEN: '${{ secrets.NPM }}' } },
            { run: 'grep -rc total src', 'continue-on-error': true },
          ],
          { env: { TZ: 'UTC' } },
        ),
      }),
    });
    expect(found).toMatchObject({
      setup: ['touch ~/deployed', 'echo MODE=fast >> "$GITHUB_ENV"'],
      checks: ['lint: sh lint.sh', 'build: sh publish.sh', `test: UNUSED="\${UNUSED-}" ${SUITE}`],
      outcomes: ['passed', 'passed', 'passed'],
      recipe: {
        env: [
          { name: 'TZ', value: 'UTC' },
          { name: 'GITHUB_ACTIONS', value: 'true' },
        ],
      },
      left: [
        'no-such-uploader: It needs `no-such-uploader`, which is not installed.',
        'grep -rc total src: CI lets it fail.',
        'grep -r total src: It is given the secret NPM, so it may publish.',
      ],
    });
  });

  test('stand or fall by the job', async () => {
    const found = await measured({
      ...LINT,
      'browse.sh': 'cat src/* >/dev/null; echo "not ok 1 - opens"; printf "# tests 1\\n# pass 0\\n# fail 1\\n"; exit 1',
      ...ci({
        e2e: job(['touch ~/browser', 'echo "error: needs root" >&2 && false', 'sh -c "exit 3" &', 'sh browse.sh']),
        other: job(['echo 1 > Makefile', 'grep -r total src']),
        again: job(['touch ~/old', `env ${SUITE}`, 'sh lint.sh']),
        test: job([SUITE]),
      }),
    });
    expect(found).toMatchObject({
      setup: ['touch ~/old'],
      services: [],
      checks: [`test: ${SUITE}`, 'lint: sh lint.sh'],
      left: [
        'grep -r total src: Its job changes `Makefile`.',
        `env ${SUITE}: The same tests already run here.`,
        'false: It fails here: exit code 1',
        expect.stringMatching(/^sh -c "exit 3": It fails here: .*exit code 3/),
        expect.stringMatching(/^sh browse.sh: It fails here/),
      ],
    });
  });

  test("that only talk of tests leave the conventions' tests to bind", async () => {
    const decides = 'if grep -q e2e Makefile; then echo "Running e2e tests"; else echo "Skipping e2e tests"; fi';
    expect((await measured({ ...LINT, ...ci({ test: job([decides]), style: job(['sh lint.sh']) }) })).checks).toEqual([
      'lint: sh lint.sh',
      'test: make test',
    ]);
  });

  test('that disturb each other in one checkout give way to the tests', async () => {
    const found = await measured({
      ...LINT,
      'run-tests.sh': `[ ! -f ~/other ] || exit 1\n${shop['run-tests.sh']}`,
      ...ci({ test: job([SUITE]), style: job(['touch ~/other', 'sh lint.sh']) }),
    });
    expect(found).toMatchObject({ checks: [`test: ${SUITE}`], left: [expect.stringContaining('does not run beside')] });
  });

  test('may run only what a build made, or work only once, and a secret stays empty outside the tests', async () => {
    const steps = [
      'cp -r src test run-tests.sh /tmp/',
      'mkdir -m 700 ~/data',
      'cd /tmp && sh run-tests.sh',
      'grep -c total src/cart.sh',
    ];
    const found = await measured(ci({ test: job(steps, { env: { KEY: '${{ secrets.KEY }}' } }) }));
    expect(found).toMatchObject({
      setup: [expect.stringContaining('mkdir -m 700')],
      checks: [`build: KEY= ${steps[0]}`, `test: ${steps[2]}`, `lint: KEY= ${steps[3]}`],
    });
  });

  test("get a tool that the runner's image has, unless a step that failed was to install it", async () => {
    using registry = await npmRegistry({ pnpm: ['pnpm', '7.1.0'] });
    const bin = `${scratchFolder()}/machine/bin`;
    writeFiles(bin, { pnpm: '#!/bin/sh\necho "pnpm: command not found"; exit 127' });
    const host = { ...process.env, PATH: `${bin}:${process.env.PATH}`, npm_config_registry: registry.url };
    const found = await measured(ci({ test: job(['pnpm install', SUITE]), style: job(['false', 'pnpm lint']) }), {
      host,
    });
    expect(found).toMatchObject({
      tried: ['pnpm install', 'pnpm install', SUITE, 'false', 'pnpm lint'],
      setup: ['pnpm install'],
      recipe: { tools: [{ name: 'pnpm' }] },
    });
  });

  test('of tests keep their place before the lints until the main suite is found', async () => {
    const minor = `cat src/* >/dev/null && printf 'ok 1 - opens\\n# tests 1\\n# pass 1\\n# fail 0\\n'`;
    const jobs = {
      style: job(['sh lint.sh']),
      'test-a': job(['sh minor.sh']),
      'test-b': job([SUITE]),
      'test-c': job([`env ${SUITE}`]),
    };
    const { tried } = await measured({ ...LINT, 'minor.sh': minor, ...ci(jobs) });
    expect(tried).toEqual(['sh minor.sh', SUITE, 'sh lint.sh', `env ${SUITE}`]);
  });

  test('of further shards are not tried after a failure that they share', async () => {
    const e2e = job(['false', 'test -f shard-${{ matrix.shard }}'], { strategy: { matrix: { shard: [1, 2, 3] } } });
    const { tried, left } = await measured(ci({ test: job([SUITE]), e2e }));
    expect([tried, left.at(-1)]).toEqual([
      [SUITE, 'false', 'test -f shard-1'],
      expect.stringContaining('further tasks'),
    ]);
  });

  test('of a push are not tried if they need a secret and pull requests have their own', async () => {
    const deploy = job([{ run: 'touch ~/deployed', env: { TOKEN: '${{ secrets.CLOUD }}' } }]);
    const push = dump(workflow({ deploy, build: job([SUITE]) }, { on: 'push' }));
    const { tried } = await measured({ ...ci({ test: job(['false']) }), '.github/workflows/push.yml': push });
    expect(tried).toEqual(['false', SUITE]);
  });

  test('keep the paths of each workflow that runs them', async () => {
    const only = (paths) => dump(workflow({ test: job([SUITE]) }, { on: { pull_request: { paths } } }));
    const { recipe } = await measured({ [CI]: only(['api/**']), '.github/workflows/web.yml': only(['web/**']) });
    expect(recipe.checks.map(({ paths }) => paths)).toEqual([['api/**'], ['web/**']]);
  });

  test('start a server for the tests that follow it', async () => {
    const serve = `node -e "require('net').createServer((s) => s.end('up')).listen(8123)"`;
    const files = { 'test/server.sh': testOf('is served', "bash -c 'cat < /dev/tcp/127.0.0.1/8123' | grep up") };
    const found = await measured({ ...files, ...ci({ test: job([`${serve} &`, SUITE]) }) });
    expect(found).toMatchObject({ services: [serve], outcomes: ['passed'] });
  });

  test('get no value of `env` or `setup-env` while they are only tried', async () => {
    const host = { ...process.env, DATABASE_URL: 'made-up-url', NPM_TOKEN: 'made-up-token' };
    const found = await measured(
      ci({ test: job([SUITE, 'sh -c \'echo "error: [$DATABASE_URL$NPM_TOKEN]"; false\'']) }),
      {
        host,
        passed: ['DATABASE_URL'],
        passedToSetup: ['NPM_TOKEN'],
      },
    );
    expect(found.left).toEqual([expect.stringContaining('It fails here: error: []')]);
  });

  test("are tried again after a registry's outage", async () => {
    const web = job(["sh -c 'echo npm error code E503; false'"]);
    await using repository = await openRepository(ci({ test: job([SUITE]), web }));
    expect([(await repository.measure()).checks, repository.memory()]).toEqual([[`test: ${SUITE}`], {}]);
  });

  test('are tried once for the repository, until a workflow or a manifest of the default branch changes', async () => {
    await using repository = await openRepository(ci({ test: job([SUITE]) }));
    expect((await repository.measure({ 'a.txt': '' }, 'topic')).tried).toEqual([SUITE]);
    expect(repository.memory()).toEqual({});
    expect((await repository.measure()).tried).toEqual([SUITE]);
    expect(await repository.measure({ 'a.txt': '' })).toMatchObject({ tried: [], checks: [`test: ${SUITE}`] });
    expect((await repository.measure({ 'requirements-dev.txt': '' })).tried).toEqual([SUITE]);
    expect((await repository.measure(ci({ test: job(['make test']) }))).checks).toEqual(['test: make test']);
  });
});

test('with `sandbox: off` no step of CI runs until a person has confirmed it', async () => {
  const found = await measured(ci({ test: job(['touch ~/deployed', SUITE]) }), {
    isolate: false,
    inputs: { sandbox: 'off' },
  });
  expect(found).toMatchObject({ tried: [], setup: [], checks: ['test: make test'] });
  expect(found.left).toEqual(Array(2).fill(expect.stringContaining('only once you have put them in')));
});
