import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { bashTool } from '../../src/agents/tools/bash.ts';
import { PLAYWRIGHT_VERSION } from '../../src/sandbox/browser/provide.ts';
import { hasPages } from '../../src/sandbox/browser/sign.ts';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { hasSandbox, scratchFolder } from '../support/scratch.js';
import { openWorkspace } from '../support/workspace.js';

const manifest = createRequire(import.meta.url).resolve('playwright-core/package.json');
const hasChrome = spawnSync('sh', ['-c', 'command -v chromium || command -v google-chrome']).status === 0;
const withBrowser = hasChrome || process.env.CI ? test : test.skip;

const FILES = {
  'index.html': `<!doctype html><input id="name"><button id="greet" onclick="say()">Greet</button><p id="out"></p>
<div style="position: relative"><button id="buy">Buy</button><div id="banner" style="position: absolute; inset: 0"></div></div>
<script>
  function say() {
    out.textContent = 'Hello ' + document.querySelector('#name').value;
    fetch('/api/missing');
    throw new Error('made-up fault');
  }
</script>`,
  'serve.cjs': `require('node:http')
  .createServer(({ url }, response) =>
    url === '/' ? response.end(require('node:fs').readFileSync('index.html')) : response.writeHead(404).end())
  .listen(8123, () => console.log('listening'))`,
};

async function openProject(rules) {
  const { workspace, commit } = await openWorkspace(rules);
  const open = () => workspace.openCheckout(commit(FILES), 'goal/1');
  const checkout = await open();
  const context = { limit: 4000, signal: new AbortController().signal };
  const bash = (command, more) => bashTool(checkout, 200).run(JSON.stringify({ command, ...more }), context);
  return { workspace, open, checkout, bash, [Symbol.asyncDispose]: () => workspace.close() };
}

test('the tests have the version of Playwright that users get', () => {
  expect(JSON.parse(readFileSync(manifest, 'utf8')).version).toBe(PLAYWRIGHT_VERSION);
});

test.each([
  ['src/App.tsx', true],
  ['shop/templates/cart.html', true],
  ['src/index.ts', false],
  ['docs/_static/theme.css', false],
  ['src/test/resources/page.html', false],
])('%s is something to see: %j', (path, expected) => {
  expect(hasPages(['README.md', path])).toBe(expected);
});

test("a later checkout starts with the browsers that a suite's set-up downloaded", async () => {
  await using project = await openProject();
  const browsers = '~/.cache/ms-playwright/chromium-1 ~/.cache/Cypress/15.0.0';
  await project.bash(`mkdir -p ${browsers}`);
  await project.workspace.keepCachesOf(project.checkout);
  expect(await (await project.open()).run(`ls ${browsers}`, { seconds: 100 })).toMatchObject({ exitCode: 0 });
});

(hasSandbox() ? describe : describe.skip)('with a closed network', () => {
  const closed = () => ({ allowList: new AllowList([], true) });

  test('a background command serves later ones, until it is replaced, its log is deleted or the turn ends', async () => {
    await using project = await openProject(closed());
    const { bash, checkout } = project;
    const start = () => bash('echo $$ > server.pid; node serve.cjs', { background: true });
    const ask = () => bash('curl -s -o /dev/null -w "%{http_code}" localhost:8123; true');
    expect(await start()).toMatch(/^listening\n\[Running until the turn ends/);
    expect(await bash('node serve.cjs', { background: true })).toMatchObject({
      text: expect.stringMatching(/EADDRINUSE.*\[Exit code 1\]/s),
      hasFailed: true,
    });
    const [, log] = /^listening\n.*log is (\S+);/.exec(await start());
    expect(await ask()).toBe('200');
    expect(await bash(`cat ${log}; rm ${log}`)).toBe('listening');
    expect(await ask()).toBe('000');

    await start();
    await checkout.processes.endTurn();
    expect(await ask()).toBe('000');
    expect(checkout.workTree.has('server.pid')).toBe(false);
  });

  test('a background command that passes a limit later is stopped, and a later result says so', async () => {
    await using project = await openProject({ ...closed(), limits: { processes: 20 } });
    const { bash } = project;
    const flood = 'until [ -e go ]; do sleep 0.1; done; for n in $(seq 30); do sleep 60 & done';
    expect(await bash(flood, { background: true, timeout: 0.1 })).toContain('[Running');
    let result = await bash('touch go');
    for (let tries = 0; result === '[No output]' && tries < 200; tries++) result = await bash('sleep 0.2');
    expect(result).toContain('it had over 20 processes');
  });

  test("Playwright is downloaded at the first use, once, and the checkout's network stays closed", async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'package/lib/tools/cli-client'), { recursive: true });
    const about = { name: 'playwright-core', version: PLAYWRIGHT_VERSION };
    writeFileSync(join(folder, 'package/package.json'), JSON.stringify(about));
    writeFileSync(join(folder, 'package/lib/tools/cli-client/cli.js'), 'console.log("stand-in")');
    const archive = execFileSync('tar', ['-cz', 'package'], { cwd: folder });
    const asked = [];
    await using registry = createServer(({ url, headers }, response) => {
      asked.push(url);
      const versions = { [about.version]: { ...about, dist: { tarball: `http://${headers.host}/archive.tgz` } } };
      response.end(url === '/archive.tgz' ? archive : JSON.stringify({ ...about, versions }));
    }).listen(0, '127.0.0.1');
    await once(registry, 'listening');
    const PATH = process.env.PATH.split(delimiter).filter((path) => !path.endsWith('node_modules/.bin'));
    const host = {
      PATH: PATH.join(delimiter),
      HOME: folder,
      CHROME_BIN: '/bin/true',
      npm_config_registry: `http://127.0.0.1:${registry.address().port}`,
    };
    await using project = await openProject({ ...closed(), host });
    expect(await project.bash('browser --help')).toContain('browser click TARGET');
    expect(asked).toEqual([]);

    expect(await project.bash('browser snapshot')).toBe('stand-in');
    expect(await (await project.open()).run('browser snapshot', { seconds: 100 })).toMatchObject({ exitCode: 0 });
    expect(asked.filter((url) => url === '/archive.tgz')).toHaveLength(1);
    expect(project.workspace.allowList.admits({ host: 'registry.npmjs.org', port: 443 })).toBe(false);

    const bare = 'unset CHROME_BIN; shim=$(command -v browser); PATH=/nowhere "$BASH" "$shim" snapshot';
    expect((await project.bash(bare)).text).toMatch(/no Chrome or Chromium.*setup-chrome.*\n\[Exit code 127\]/);
  });

  withBrowser('a page stays open between commands, until the turn ends', async () => {
    const host = { ...process.env, PATH: [join(dirname(manifest), '../.bin'), process.env.PATH].join(delimiter) };
    await using project = await openProject({ ...closed(), host });
    const { bash, checkout, workspace } = project;
    await bash('node serve.cjs', { background: true });
    const snapshot = await bash('browser open localhost:8123 && browser snapshot');
    expect(snapshot).toEqual(expect.stringContaining('button "Greet"'));
    const [, ref] = /"Greet" \[ref=(\w+)\]/.exec(snapshot);
    expect(await bash(`browser fill '#name' Ada && browser click ${ref} && browser expect 'Hello Ada'`)).toBe(
      '[No output]',
    );
    expect(await bash('browser console; browser requests')).toMatch(/made-up fault.*api\/missing => \[404\]/s);
    expect(await bash('browser screenshot /tmp/a.png; head -c 4 /tmp/a.png | tail -c 3; git status -s')).toBe('PNG');
    expect((await bash("browser click '#buy'")).text).toMatch(
      /id="banner".* intercepts pointer events.*\[Exit code 1\]/s,
    );
    expect([...workspace.allowList.refused]).toEqual([]);

    await checkout.processes.endTurn();
    expect((await bash('browser snapshot')).text).toContain('No page is open');
  });
});
