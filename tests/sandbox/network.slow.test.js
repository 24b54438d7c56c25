import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { remoteServer, TOKEN } from '../agents/mcp/servers.js';
import { example, fixBoth } from '../support/example.js';
import { listen } from '../support/http.js';
import { bash, blocked, complete, roles } from '../support/model/script.js';
import { outerProxy } from '../support/outer-proxy.js';
import { npmRegistry } from '../support/registry.js';
import { hasSandbox } from '../support/scratch.js';
import { Terminal } from '../support/terminal.js';
import { openWorkspace } from '../support/workspace.js';
import { World } from '../support/world.js';

const sandboxed = hasSandbox() ? test : test.skip;

let server;
let port;
beforeAll(async () => {
  server = await listen(({ headers, bytes }, response) => response.end(`${headers.host} got ${bytes.length}\n`));
  port = new URL(server.url).port;
});
afterAll(() => server.close());

async function open(hosts, env) {
  const allowList = new AllowList(hosts, false);
  const { workspace, commit } = await openWorkspace({ allowList, host: { ...process.env, ...env } });
  const checkout = await workspace.openCheckout(commit({ 'a.txt': 'a' }), 'goal/1');
  const say = async (command, options) => (await checkout.run(command, { seconds: 100, ...options })).output.trim();
  return { allowList, checkout, say, [Symbol.asyncDispose]: () => workspace.close() };
}

sandboxed("the proxy decides by name, and goes through the runner's own without showing its password", async () => {
  using outer = await outerProxy(server);
  await using place = await open(['*.good.test'], outer.env);
  const { say, allowList } = place;
  expect(await say('head -c 3000000 /dev/zero | curl -sS --data-binary @- http://a.good.test/')).toBe(
    'a.good.test got 3000000',
  );
  expect(await say('curl -sS --proxytunnel http://b.good.test/')).toBe('b.good.test got 0');
  expect(await say(`node --no-warnings -e "fetch('http://c.good.test').then((r) => r.text()).then(console.log)"`)).toBe(
    'c.good.test got 0',
  );
  expect(await say('curl -sS -H "Host: bad.test" http://a.good.test/')).toBe('a.good.test got 0');
  expect(await say('curl -sSf http://bad.test/')).toMatch(
    /403[^]*\[The `network` setting refused `bad.test`. .* `network: \['\*.good.test', bad.test\]` in .github\/goal.yml\]$/,
  );
  expect(await say('curl -sS https://good.test.bad.test/', { network: true })).toMatch(
    /403[^]*refused `good.test.bad.test`/,
  );
  expect([outer.asked.join(), await say('env; cat ~/.npmrc ~/.m2/settings.xml')]).toEqual([
    expect.not.stringContaining('bad'),
    expect.not.stringContaining('made'),
  ]);
  expect([...allowList.used]).toEqual(['a.good.test', 'b.good.test', 'c.good.test']);
});

sandboxed("there is no other route, and only a listed port of the runner's is on loopback", async () => {
  await using closed = await open([]);
  expect(
    await closed.say('tail -n +3 /proc/net/dev | cut -d: -f1; tail -n +2 /proc/net/route', { network: true }),
  ).toBe('lo');
  expect(await closed.say(`curl -s ${server.url}; echo $?; curl -s --noproxy '' ${server.url}`)).toMatch(
    /^7\n.*does not allow/,
  );
  await using listed = await open([`localhost:${port}`]);
  expect(await listed.say(`curl -sS --noproxy '*' ${server.url}`)).toBe(`127.0.0.1:${port} got 0`);
});

sandboxed('a service is bound too, and commands reach it', async () => {
  await using place = await open([]);
  await place.checkout.services.define([
    `curl -s ${server.url} > got || curl -s http://bad.test >> got; node -e "require('http').createServer((_, r) => r.end('mine')).listen(4567)"`,
  ]);
  expect(await place.say('curl -s localhost:4567; cat got')).toMatch(
    /^mineGoalkeeper's `network` setting does not allow this host.$/,
  );
});

sandboxed('the default allows what the recipe reached, in later runs too, and the report names the rest', async () => {
  using registry = await npmRegistry({ tool: ['tool', '1.0.0'] }, 'madeUp-registry-token-1');
  using outer = await outerProxy(registry);
  const ask =
    'for name in registry tests other; do curl -s -o /dev/null -w "%{http_code} " http://$name.test/tool; done; echo "[$REGISTRY_TOKEN]"';
  const files = {
    ...example,
    '.npmrc': 'registry=http://registry.test/\n//registry.test/:_authToken=${REGISTRY_TOKEN}',
    '.github/goal.yml': 'setup-env: [REGISTRY_TOKEN]',
  };
  using world = await World.create({
    ownProcess: true,
    files,
    speed: 4,
    script: roles([blocked('Which way?'), bash(ask), fixBoth, complete()]),
    inputs: {
      setup: 'npm view tool version --no-update-notifier; echo $REGISTRY_TOKEN',
      checks: 'curl -s http://tests.test; grep -q quantity src/cart.js',
    },
  });
  const env = { ...outer.env, no_proxy: '127.0.0.1', REGISTRY_TOKEN: 'madeUp-registry-token-1' };
  await world.say('/goal Fix the cart', { env });
  const job = await world.say('/goal resume', { env });
  expect([job.outputs.reason, job.log.includes('Checking the original code')]).toEqual(['proven', false]);
  expect(world.model.requestsBy('worker')[2].last).toBe(
    '401 401 403 []\n[The `network` setting refused `other.test`. A maintainer can allow that with `network: [setup, other.test]` in .github/goal.yml]',
  );
  expect([new Set(outer.asked), world.pull.body]).toEqual([
    new Set(['registry.test', 'tests.test']),
    expect.stringContaining('refused `other.test`. To allow that, put `network: [setup, other.test]` in'),
  ]);
});

sandboxed('a list binds setup and remote MCP servers, and `doctor` prints the line to paste', async () => {
  using outer = await outerProxy(server);
  using remote = await remoteServer();
  const settings = `network: ["*.good.test"]\nmcp: ${JSON.stringify({ docs: remote.entry })}`;
  using terminal = await Terminal.create({ files: { ...example, '.github/goal.yml': settings } });
  const options = { env: { ...outer.env, no_proxy: '127.0.0.1', DOCS_TOKEN: TOKEN } };
  const examine = async (setup) =>
    (await terminal.run(['doctor', '--checks', 'true', '--setup', setup], options)).stdout;
  expect(await examine('curl -sf http://a.good.test http://a.good.test:8080')).toMatch(
    /network: \[a.good.test, 'a.good.test:8080'\][^]*`?docs`? is on a host that/,
  );
  expect(await examine('curl -sf http://a.good.test http://bad.test')).toMatch(
    /network: \['\*.good.test', bad.test\][^]*Setup: .*host that is not allowed/,
  );
  expect(remote.requests).toEqual([]);
});

sandboxed('an engine reaches its model, and nothing else', async () => {
  using terminal = await Terminal.create({
    files: { ...example, '.github/goal.yml': 'network: []' },
    script: roles([{ text: 'Hello' }]),
  });
  const body = '{"messages":[{"role":"system","content":"Work."},{"role":"user","content":"Go."}],"stream":true}';
  const command = `curl -s -H "authorization: Bearer $OPENAI_API_KEY" -d '${body}' $OPENAI_BASE_URL/chat/completions | grep -o DONE > done.txt; curl -s ${server.url} >> done.txt; echo '<promise>COMPLETE</promise>'`;
  const { branch, status } = await terminal.json([
    'run',
    'Add done.txt',
    '--engine',
    'command',
    '--engine-command',
    command,
    '--checks',
    'test -e done.txt',
    '--setup',
    'none',
  ]);
  expect([status, terminal.git('show', `${branch}:done.txt`)]).toEqual(['complete', 'DONE']);
});
