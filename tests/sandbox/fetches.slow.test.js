import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { findNewLfsContent } from '../../src/git/lfs.ts';
import { Mirrors } from '../../src/git/mirrors.ts';
import { Remote, tokenEnvironment } from '../../src/git/remote.ts';
import { Repository } from '../../src/git/repository.ts';
import { EMPTY_RECIPE } from '../../src/goal/state/recipe.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { attemptBaseline } from '../../src/proof/checks/baseline.ts';
import { refuseMachineFault } from '../../src/proof/checks/machine-faults.ts';
import { runSetup } from '../../src/proof/checks/setup.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { GitServer } from '../support/github/git-server.js';
import { IN_LFS, pointerTo } from '../support/github/lfs.js';
import { listen, send } from '../support/http.js';
import { commitFiles, git, hasSandbox, scratchFolder } from '../support/scratch.js';

const TOKEN = 'made-up-token';
const LOGIN = btoa(`x-access-token:${TOKEN}`);

/** Serves repositories by name, to the token alone unless they are public. */
async function serve(repositories, isPublic = false) {
  const requests = [];
  const server = await listen(async (request, response) => {
    const name = /([^/]+)\.git/.exec(request.url.pathname)?.[1];
    const hasToken = request.headers.authorization === `Basic ${LOGIN}`;
    requests.push({ name, hasToken });
    if (!hasToken && !isPublic) return send(response, { status: 401 });
    send(response, (await repositories[name]?.answer(request)) ?? { status: 403 });
  });
  return { url: `${server.url}/example`, requests, [Symbol.dispose]: server.close };
}

function repositoryWith(name, files, submodules = {}) {
  const server = new GitServer(`example/${name}`, 'main');
  return Object.assign(server, { pin: pushTo(server, files, submodules) });
}

/** Each of `submodules` is an address and a commit, by its path. */
function pushTo(server, files, submodules) {
  const entries = Object.entries(submodules);
  const sections = entries.map(([path, [url]]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`);
  const plain = server.push('main', { ...files, ...(entries.length > 0 && { '.gitmodules': sections.join('') }) });
  if (entries.length === 0) return plain;
  server.git('read-tree', plain);
  for (const [path, [, pin]] of entries) server.git('update-index', '--add', '--cacheinfo', `160000,${pin},${path}`);
  server.git('update-ref', 'refs/heads/main', server.git('commit-tree', server.git('write-tree'), '-m', 'Pin'));
  return server.tip('main');
}

/** A run's workspace on the repository at `url`, which trusts `commit`. */
async function openRun(url, commit, { origin = url, passedToSetup, setup = [] } = {}) {
  const folder = scratchFolder();
  const host = { ...process.env, REGISTRY_KEY: 'made-up-registry-key' };
  const repository = await Repository.create(join(folder, 'repository'), host.PATH);
  const env = URL.canParse(url) ? tokenEnvironment(url, TOKEN, { PATH: host.PATH }) : {};
  const remote = new Remote(repository, url, env, { realPause: () => 1 });
  const mirrors = new Mirrors(repository, remote, origin, host.PATH);
  const rules = { isolate: hasSandbox(), network: true, passed: [], passedToSetup, secrets: new Secrets([]) };
  const workspace = await Workspace.open({ folder, repository, host, origin, mirrors, ...rules });
  const limits = { seconds: 200, signal: new AbortController().signal };
  const open = async (fetches, at = commit) => {
    for (const one of [commit, at]) await remote.obtain(one);
    const checkout = await workspace.openCheckout(at, 'goal/1');
    const recipe = { ...EMPTY_RECIPE, fetches, setup: setup.map((command) => ({ command, from: 'test' })) };
    const result = await runSetup(checkout, { workspace, repository, recipe, limits, trusted: { commit } });
    return { ...result, checkout, say: async (command) => (await checkout.run(command, limits)).output.trim() };
  };
  const takeBaseline = async (fetches, command) => {
    await remote.obtain(commit);
    const recipe = { ...EMPTY_RECIPE, fetches, checks: [{ command, kind: 'test', from: 'test' }] };
    const runner = { workspace, repository, branch: 'goal/1', recipe, limits, trusted: { commit } };
    const checkout = await workspace.openCheckout(commit, 'goal/1');
    const plan = async () => ({ recipe, checks: recipe.checks });
    await refuseMachineFault(runner, await attemptBaseline(runner, checkout, commit, plan));
  };
  return { open, takeBaseline, repository, [Symbol.asyncDispose]: () => workspace.close() };
}

const BOTH = { submodules: true, lfs: true };
const NEITHER = { submodules: false, lfs: false };

describe('submodules', () => {
  let library;
  beforeAll(() => (library = repositoryWith('library', { 'a.txt': 'library\n' })));

  test('private and nested ones are fetched, and the token reaches neither the sandbox nor another server', async () => {
    const outer = repositoryWith('outer', {}, { inner: ['git@127.0.0.1:example/library.git', library.pin] });
    using other = await serve({ library }, true);
    const project = repositoryWith(
      'project',
      {},
      { outer: ['../outer.git', outer.pin], public: [`${other.url}/library.git`, library.pin] },
    );
    using own = await serve({ project, outer, library });
    await using run = await openRun(`${own.url}/project.git`, project.pin);

    const bare = await run.open(NEITHER);
    expect([bare.notes, await bare.say('ls -A outer')]).toEqual([[], '']);
    expect([...own.requests, ...other.requests].filter(({ name }) => name !== 'project')).toEqual([]);

    const { failure, notes, say, checkout } = await run.open(BOTH);
    expect([failure, notes]).toEqual([undefined, []]);
    expect(await say('cat outer/inner/a.txt public/a.txt; git status --short')).toBe('library\nlibrary');
    expect(await say(`{ env; grep -rah '' . ~ ${checkout.inside.objects}; } | grep -acF -e ${TOKEN} -e ${LOGIN}`)).toBe(
      '0',
    );
    expect(other.requests.filter(({ hasToken }) => hasToken)).toEqual([]);
  });

  test("a stranger's submodule does not choose what the token fetches", async () => {
    const foreign = new GitServer('stranger/foreign', 'main');
    const pin = pushTo(foreign, { 'a.txt': 'foreign\n' }, { inner: ['../../example/library.git', library.pin] });
    const project = repositoryWith('project', {}, { foreign: ['../../stranger/foreign.git', pin] });
    using own = await serve({ project, foreign, library });
    await using run = await openRun(`${own.url}/project.git`, project.pin);
    expect(await (await run.open(undefined)).say('cat foreign/a.txt')).toBe('foreign');
    expect(own.requests.filter(({ name, hasToken }) => name === 'library' && hasToken)).toEqual([]);
  });

  test('one that the token cannot read is named, and the others are there', async () => {
    const project = repositoryWith(
      'project',
      {},
      { closed: ['../closed.git', library.pin], lib: ['../library.git', library.pin] },
    );
    using own = await serve({ project, library });
    await using run = await openRun(`${own.url}/project.git`, project.pin);
    const { failure, notes, say } = await run.open(undefined);
    expect([failure, await say('cat lib/a.txt')]).toEqual([undefined, 'library']);
    expect(notes).toEqual([expect.stringContaining('could not be fetched: `closed`.')]);
  });

  test('one that CI has and that cannot be had stops the goal, if no test passes without it', async () => {
    const project = repositoryWith('project', {}, { closed: ['../closed.git', library.pin] });
    using own = await serve({ project });
    await using run = await openRun(`${own.url}/project.git`, project.pin);
    await expect(run.takeBaseline(BOTH, 'cat closed/a.txt')).rejects.toThrow('could not be fetched: `closed`.');
    await run.takeBaseline(BOTH, 'echo "1 passed in 0.1s"');
    await run.takeBaseline(undefined, 'cat closed/a.txt');
  });

  test("the token is not used for one that only the worker names, and `setup-env` meets only the trusted commit's", async () => {
    const moving = repositoryWith('moving', { 'a.txt': 'trusted\n' });
    const lib = ['../moving.git', moving.push('main', { 'a.txt': 'chosen\n' })];
    const project = repositoryWith('project', {}, { lib: ['../moving.git', moving.pin] });
    const moved = pushTo(project, {}, { lib });
    const added = pushTo(project, {}, { lib, secret: ['../library.git', library.pin] });
    using own = await serve({ project, moving, library });
    const setup = ['echo "${REGISTRY_KEY:+key }$(cat lib/a.txt)" >> ~/seen'];
    await using run = await openRun(`${own.url}/project.git`, project.pin, { setup, passedToSetup: ['REGISTRY_KEY'] });
    expect(await (await run.open(BOTH, moved)).say('cat ~/seen')).toBe('key trusted\nchosen');
    expect((await run.open(BOTH, added)).failure.output).toContain("'secret'");
    expect(own.requests.filter(({ name, hasToken }) => name === 'library' && hasToken)).toEqual([]);
  });

  test("in a terminal, they and the files of LFS come from the user's clone", async () => {
    const copy = repositoryWith('copy', { 'a.txt': 'copy\n' });
    const files = { '.gitattributes': IN_LFS, 'a.png': pointerTo('picture') };
    const project = repositoryWith('project', files, { lib: ['../copy.git', copy.pin] });
    project.addToLfs('picture');
    const clone = join(scratchFolder(), '.git');
    renameSync(project.folder, clone);
    git(clone, ['config', 'core.bare', 'false']);
    mkdirSync(join(clone, 'modules'));
    renameSync(copy.folder, join(clone, 'modules/lib'));
    await using run = await openRun(clone, project.pin, { origin: 'git@127.0.0.1:example/project.git' });
    const { notes, say } = await run.open(undefined);
    expect([notes, await say('cat lib/a.txt a.png')]).toEqual([[], 'copy\npicture']);
  });
});

describe('Git LFS', () => {
  test('files are there if CI fetches them, whatever `.lfsconfig` says, and count as unchanged', async () => {
    using other = await serve({}, true);
    const project = repositoryWith('project', {
      '.gitattributes': IN_LFS,
      '.lfsconfig': `[lfs]\nurl = ${other.url}/other.git/info/lfs\n`,
      'a.png': pointerTo('picture'),
      'lost.png': pointerTo('lost'),
    });
    project.addToLfs('picture');
    using own = await serve({ project });
    await using run = await openRun(`${own.url}/project.git`, project.pin);
    const bare = await run.open(NEITHER);
    expect([bare.notes, await bare.say('cat a.png')]).toEqual([[], pointerTo('picture').trim()]);

    const { notes, say, checkout } = await run.open(BOTH);
    expect(notes).toEqual([expect.stringContaining('Object does not exist')]);
    expect(await say('git status --short; cat a.png lost.png')).toBe(`picture${pointerTo('lost').trim()}`);
    expect(await say('rm -r a.png .git/lfs; git lfs pull -I a.png >/dev/null; cat a.png')).toBe('picture');
    expect(await checkout.workTree.snapshot()).toMatchObject({ tree: await run.repository.treeOf(project.pin) });

    await say("echo other > a.png; echo '[broken' > .lfsconfig");
    await checkout.workTree.snapshot();
    await checkout.workTree.resetTo(project.pin);
    expect(await say('cat a.png')).toBe('picture');
    expect([other.requests, existsSync(join(run.repository.folder, 'hooks'))]).toEqual([[], false]);
  });

  test('only a pointer that the repository already has in LFS may be committed under a pattern', async () => {
    const repository = await Repository.create(scratchFolder(), process.env.PATH);
    const commit = (files, parent) => commitFiles(repository.folder, files, { parent, message: 'Work' });
    const base = commit({
      'art/.gitattributes': IN_LFS,
      'art/a.png': pointerTo('a'),
      'plain.png': 'plain',
      'stray.txt': pointerTo('stray'),
    });
    const refused = {
      'art/a.png': `${pointerTo('a')}x`,
      'art/new.png': pointerTo('new'),
      'art/raw.png': 'plain',
      'art/stray.png': pointerTo('stray'),
    };
    const work = commit({ ...refused, 'art/copy.png': pointerTo('a'), 'art/a.txt': 'a', 'plain.png': 'other' }, base);
    const found = await findNewLfsContent(repository, work, await repository.changes(base, work), [base]);
    expect(found.map(({ path }) => path)).toEqual(Object.keys(refused));
  });
});
