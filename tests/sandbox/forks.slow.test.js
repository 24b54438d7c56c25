import { ACTIONS_BOT } from '../../src/git/repository.ts';
import { EMPTY_RECIPE } from '../../src/goal/state/recipe.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { openCheckRunner } from '../../src/loop/check-runner.ts';
import { forFork } from '../../src/loop/fork.ts';
import { withRuntime } from '../../src/loop/runtime.ts';
import { cleanRoomTrial } from '../../src/proof/candidate.ts';
import { inFreshCheckout } from '../../src/proof/checks/check-runner.ts';
import { runSetup } from '../../src/proof/checks/setup.ts';
import { Trials } from '../../src/proof/trials/trials.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { listen } from '../support/http.js';
import { commitFiles, git, hasSandbox, scratchFolder } from '../support/scratch.js';

const sandboxed = hasSandbox() ? test : test.skip;
const SECRET = 'madeup-input-0123456789';

function withForkRuntime({ inputs = {}, file }, work) {
  const url = scratchFolder();
  git(url, ['init', '-q', '--bare']);
  const options = {
    settings: resolveSettings(inputs, file),
    secrets: new Secrets([SECRET]),
    clock: systemClock,
    cancelled: new AbortController().signal,
    host: process.env,
    identity: ACTIONS_BOT,
    origin: url,
    scripts: inputs.setup ?? '',
    run: { run: '1', attempt: 1 },
    server: { url, env: {} },
  };
  return withRuntime(options, (runtime) => work(forFork(runtime), url));
}

test.each([
  [{ sandbox: 'off' }, 'only in the sandbox'],
  [{ setup: `login --token ${SECRET}` }, 'holds a secret'],
])("a fork's runtime has no checkouts with the inputs %j", async (inputs, why) => {
  await expect(withForkRuntime({ inputs }, ({ workspace }) => workspace())).rejects.toThrow(why);
});

test("a fork's runtime keeps nothing for the repository, and has no outside engine", async () => {
  await withForkRuntime({ inputs: { engine: 'codex' } }, async ({ memory, settings }, url) => {
    await memory.update((known) => ({ ...known, knownFailures: [{ name: 'adds', check: 'test', by: 'maintainer' }] }));
    expect([git(url, ['for-each-ref']), await memory.read(), settings.engine]).toEqual(['', {}, 'builtin']);
  });
});

sandboxed("a fork has what the base's setup and checks download, and no dependency of its own", async () => {
  const asked = [];
  const server = await listen(({ url }, response) => response.end(`${asked.push(url.pathname)}`));
  using _ = { [Symbol.dispose]: server.close };
  const get = (name) =>
    `{ [ -f ~/.cache/pip/${name} ] || curl -sf --noproxy '' --create-dirs ${server.url}/${name} -o ~/.cache/pip/${name}; }`;
  const recipe = {
    ...EMPTY_RECIPE,
    setup: [{ command: `for name in $(cat requirements.txt); do ${get('$name')}; done`, from: 'a test' }],
    checks: [{ command: get('plugin'), from: 'a test' }],
  };
  await withForkRuntime({ file: `network: ['${new URL(server.url).host}']` }, async (runtime) => {
    const commit = (files, parent) => commitFiles(runtime.repository.folder, files, { parent, message: 'Work' });
    const base = commit({ 'requirements.txt': 'old\n' });
    const runner = await openCheckRunner(
      runtime,
      recipe,
      { branch: 'pull/2', trusted: { commit: base } },
      runtime.cancelled,
    );

    await inFreshCheckout(runner, commit({ 'a.py': '' }, base), async (checkout) => {
      expect((await runSetup(checkout, runner)).failure).toBeUndefined();
      expect(await checkout.run(`${get('old')} && ${get('plugin')}`, { seconds: 100 })).toMatchObject({ exitCode: 0 });
    });
    const adds = commit({ 'requirements.txt': 'old\nnew\n' }, base);
    await using trials = new Trials(runner, base, adds);
    await expect(trials.run(cleanRoomTrial(adds, { checks: [] }))).rejects.toThrow('a new one cannot be installed');
    expect(asked).toEqual(['/old', '/plugin']);
  });
});

(hasSandbox() ? describe : describe.skip)("a fork's attributes", () => {
  test.each([
    ['that are still there', false],
    ['that saved work has removed', true],
  ])("%s do not garble the base's files for the install that has the network", async (_, areGone) => {
    const recipe = { ...EMPTY_RECIPE, setup: [{ command: 'cp .npmrc ~/as-installed', from: 'a test' }] };
    await withForkRuntime({}, async (runtime) => {
      const { repository } = runtime;
      const base = commitFiles(repository.folder, { '.npmrc': 'ignore-scripts=true\n' }, { message: 'Base' });
      const place = { branch: 'pull/2', trusted: { commit: base } };
      const runner = await openCheckRunner(runtime, recipe, place, runtime.cancelled);
      // `git add` would change `.npmrc` too.
      const entry = { mode: '100644', id: await repository.writeBlob('.npmrc working-tree-encoding=UTF-16LE\n') };
      const tree = await repository.edit(base, [{ rawPath: '.gitattributes', entry }]);
      const fork = await repository.commit(tree, [base], 'Work\n');

      await inFreshCheckout(runner, fork, async (checkout) => {
        if (areGone) await checkout.workTree.resetTo(base);
        await runSetup(checkout, runner);
        expect(String(await checkout.readFile('/goal/home/as-installed'))).toBe('ignore-scripts=true\n');
        expect((await checkout.readFile('.npmrc')).toString(areGone ? 'utf8' : 'utf16le')).toBe(
          'ignore-scripts=true\n',
        );
      });
    });
  });
});
