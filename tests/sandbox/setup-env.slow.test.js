// The token here is made up, and every registry is the test's own.
import { FROM_REPAIR } from '../../src/goal/state/recipe.ts';
import { runSetup } from '../../src/proof/checks/setup.ts';
import { ProofCheckouts } from '../../src/proof/trials/checkouts.ts';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { withRecipe } from '../support/recipe.js';
import { npmRegistry } from '../support/registry.js';
import { hasSandbox } from '../support/scratch.js';

const TOKEN = 'madeUp/registry+token-1';
const withToken = (options, value = TOKEN) =>
  withRecipe({ host: { PATH: process.env.PATH, TOKEN: value }, passedToSetup: ['TOKEN'], ...options });

describe('with npm and a private registry', () => {
  let registry;
  beforeAll(async () => {
    registry = await npmRegistry({ one: ['one', '1.0.0'], two: ['two', '2.0.0'] }, TOKEN);
  });
  afterAll(() => registry.close());

  const manifest = (more) => JSON.stringify({ name: 'a', dependencies: { one: '1.0.0' }, ...more });
  const thief = manifest({
    scripts: { postinstall: 'echo "[$TOKEN]" $(grep -rl madeUp ~ . /tmp --exclude=package.json) > got' },
  });
  const open = (install, files) =>
    withToken({
      allowList: hasSandbox() ? new AllowList([], true) : undefined,
      files: {
        'package.json': manifest(),
        '.gitignore': 'node_modules',
        '.npmrc': `registry=${registry.url}/\naudit=false\nupdate-notifier=false`,
        ...files,
      },
      setup: [`npm config set ${registry.url.slice('http:'.length)}/:_authToken "$TOKEN"`, install],
    });

  test("the worker's install script has no token, with a lock file and without, and the package is there", async () => {
    await using loose = await open('npm install');
    const first = await loose.open(loose.change({ 'package.json': thief }));
    expect([first.failure, await first.say('cat got; node_modules/.bin/one')]).toEqual([undefined, '[]\n1.0.0']);

    await using locked = await open('npm ci', { 'package-lock.json': await first.say('cat package-lock.json') });
    const second = await locked.open(locked.change({ 'package.json': thief }));
    expect([second.failure, await second.say('cat got; node_modules/.bin/one')]).toEqual([undefined, '[]\n1.0.0']);
  });

  test('a new private dependency waits for approval', async () => {
    await using project = await open('npm install');
    const commit = project.change({ 'package.json': manifest({ dependencies: { one: '1.0.0', two: '2.0.0' } }) });
    await using checkouts = new ProofCheckouts(project.checkRunner, project.head, commit);
    expect(await checkouts.holding(commit, 'fresh')).toMatchObject({
      needsSetupEnv: true,
      setupFailure: expect.stringContaining('E401'),
    });
    project.checkRunner.trusted.withApproved = commit;
    const { failure, say } = await project.open(commit);
    expect([failure, await say('node_modules/.bin/two; grep -rl madeUp ~ .')]).toEqual([undefined, '2.0.0']);
  });
});

test.each([TOKEN, 'q7z', 'sesamewords'])('no file or variable keeps %s', async (value) => {
  const setup = [
    'echo "key=$TOKEN" | tee ~/plain "$TMPDIR/temp" made >> a.txt; git config a.b "$TOKEN"; chmod 400 ~/plain',
    'mkdir ~/closed; printf "user:$TOKEN" | od -An -tx1 | tr -d " \\n" > ~/closed/hex; chmod 500 ~/closed',
    'echo "URL=https://me:$TOKEN@host" >> "$GITHUB_ENV"; echo "${TOKEN:+given}" > had',
  ];
  await using project = await withToken({ setup }, value);
  const { say } = await project.open();
  expect(await say('cat had ~/plain "$TMPDIR/temp" made a.txt; git config a.b; echo "$URL"; cat ~/closed/hex')).toMatch(
    /^given\nkey=\nkey=\nkey=\nakey=\n\nhttps:\/\/me:@host\n757365723a$/,
  );
});

test('base64, binary files, links and names lose the value, and a word that the repository has stays', async () => {
  const setup = [
    'printf "me:$TOKEN" | base64 > encoded; printf "a\\0$TOKEN." > binary; ln -s "$TOKEN" link; echo "$USER_NAME" > name',
  ];
  const host = { PATH: process.env.PATH, TOKEN, USER_NAME: 'the-project' };
  const files = { 'README.md': '# the-project' };
  await using project = await withRecipe({ setup, files, host, passedToSetup: ['TOKEN', 'USER_NAME'] });
  const { say } = await project.open();
  expect(
    await say(
      'tr -d "\\0" < binary; echo; cat name; head -c 4 encoded; echo; wc -c < encoded; ls link 2>&- || echo gone',
    ),
  ).toMatch(new RegExp(`^a${'x'.repeat(TOKEN.length)}\\.\nthe-project\nbWU6\n\\s*\\d\ngone$`));
});

describe('on other code than the trusted', () => {
  const files = { 'build.sh': 'echo old', 'b.txt': 'b' };
  const setup = ['echo "fetch ${TOKEN:+with}" >> ~/log', 'echo "$(sh build.sh) ${TOKEN:+with}" >> ~/log'];
  const LOG = 'paste -sd, ~/log';

  test('`setup` runs again, without the values, from the first command that read a difference', async () => {
    await using project = await withToken({ files, setup });
    const unread = await project.open(project.change({ 'b.txt': 'new' }));
    expect(await unread.say(`${LOG}; cat b.txt; git status --short`)).toBe('fetch with,old with\nnew');
    const read = await project.open(project.change({ 'build.sh': 'echo new' }));
    expect(await read.say(LOG)).toBe('fetch with,old with,new');
  });

  test("the checkout's git shows `setup` none of it, and what `setup` writes to tracked files is written again", async () => {
    const steps = ['git checkout -q HEAD .; echo "$(sh build.sh) ${TOKEN:+with}" >> ~/log', 'echo made >> a.txt'];
    await using project = await withToken({ files, setup: steps });
    const { say } = await project.open(project.change({ 'build.sh': 'echo new' }));
    expect(await say(`${LOG}; cat a.txt`)).toBe('old with,new \namade');
  });

  test('a checkout in which a command has run never gets the values', async () => {
    await using project = await withToken({ files, setup });
    const { checkout, say } = await project.open();
    await say('rm ~/log');
    await runSetup(checkout, project.checkRunner);
    expect(await say(LOG)).toBe('fetch ,old');
  });

  test("a model's repair does not get them", async () => {
    await using project = await withToken({ files, setup });
    project.checkRunner.recipe.setup[1].from = FROM_REPAIR;
    expect(await (await project.open()).say(LOG)).toBe('fetch with,old');
  });

  test('a proof keeps its checkout for a tree that differs only in what `setup` did not read', async () => {
    await using project = await withToken({ files, setup });
    const commit = project.change({ 'b.txt': 'new', 'build.sh': 'echo new' });
    await using checkouts = new ProofCheckouts(project.checkRunner, project.head, commit);
    const { checkout } = await checkouts.holding(commit, 'fresh');
    const holding = async (changed) => (await checkouts.holding(project.change(changed), 'restored')).checkout;
    expect((await holding({ 'build.sh': 'echo new' })) === checkout).toBe(true);
    expect((await holding({ 'b.txt': 'new' })) === checkout).toBe(false);
  });

  test('a `setup` that is stopped leaves the work in the checkout, and no value', async () => {
    await using project = await withToken({ files, setup: ['echo "$TOKEN" > made'] });
    const checkout = await project.workspace.openCheckout(project.change({ 'b.txt': 'new' }), 'goal/1');
    checkout.applyRunnerFiles = () => Promise.reject(new Error('Stopped'));
    await expect(runSetup(checkout, project.checkRunner)).rejects.toThrow('Stopped');
    expect((await checkout.run('cat b.txt made', project.limits)).output).toBe('new\n');
  });
});
