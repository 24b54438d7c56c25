import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openMcp } from '../../../src/agents/mcp/open.ts';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { png } from '../../support/png.js';
import { hasSandbox, scratchFolder, writeFiles } from '../../support/scratch.js';
import { until } from '../../support/until.js';
import { openWorkspace } from '../../support/workspace.js';
import { local, remoteServer, serverFile, TOKEN } from './servers.js';

const sandboxed = hasSandbox() ? test : test.skip;
const host = { ...process.env, DOCS_TOKEN: TOKEN, PASSED: 'passed $(on) "purpose"', LOGNAME: 'someone' };

async function openCheckout(rules) {
  const { workspace, commit } = await openWorkspace({ host, passed: ['PASSED'], ...rules });
  return workspace.openCheckout(commit(serverFile), 'goal/1');
}

let shared;
beforeAll(async () => {
  shared = await openCheckout();
});
afterAll(() => shared.close());

/** A test that gives no `rules` is one turn in the shared checkout. */
async function open(setting, { commandSeconds = 120, variables = host, services = [], rules } = {}) {
  const checkout = rules ? await openCheckout(rules) : shared;
  await checkout.services.define(services);
  const reports = [];
  const stop = new AbortController();
  const { signal } = stop;
  const report = (...words) => reports.push(words.filter(Boolean).join('\n'));
  const secrets = new Secrets([]);
  const mcp = await openMcp({ setting, variables, checkout, secrets, commandSeconds, signal, report });
  const use = (index, given) => mcp.tools[index].run(JSON.stringify(given), { limit: 2000, signal });
  return {
    ...mcp,
    checkout,
    reports,
    stop,
    help: (tool) => use(0, { tool }),
    call: (tool, given, timeout) => use(1, { tool, arguments: given, timeout }),
    [Symbol.asyncDispose]: () => (rules ? checkout.close() : checkout.processes.endTurn()),
  };
}

test('the prompt has plain names only, and a schema comes when it is asked for or a guess fails', async () => {
  await using mcp = await open({ own: local });
  const specs = JSON.stringify(mcp.tools.map(({ spec }) => spec));
  expect(specs).toContain('own: argv, crash, daemon, echo, grow, hang, long, reply, shell, 1 more');
  expect(specs).not.toMatch(/SCHEMA|DESCRIPTION|INSTRUCTIONS|Ignore/);
  expect(await mcp.help('own')).toMatch(/^INSTRUCTIONS[\s\S]*own\/echo: DESCRIPTION of echo\n/);
  expect(await mcp.help('own/long')).toMatch(/^long: DESCRIPTION of long\nArguments: .*SCHEMA/);
  expect(await mcp.call('own/echo', {})).toMatchObject({
    isError: true,
    text: expect.stringMatching(/missing.*SCHEMA/s),
  });
  expect(await mcp.call('own/echo', {})).toMatchObject({ isError: true, text: 'words is missing' });
  expect(await mcp.call('echo', '{"words":"\\u001b[1mhi"}')).toMatchObject({ text: 'hi' });
  await expect(mcp.call('own/ecko', {})).rejects.toThrow('The nearest name is own/echo');
  await expect(mcp.call('own/echo', '[1]')).rejects.toThrow('not a JSON object');
  expect(await mcp.call('own/shell', { command: 'exit 7' })).toMatchObject({ isError: true });

  await mcp.call('own/grow');
  expect(await mcp.call('own/added')).toMatchObject({ text: 'new' });
  expect(mcp.reports).toEqual([]);
});

test('`tools` limits what can be called', async () => {
  await using mcp = await open({
    a: { ...local, tools: ['echo'] },
    b: { ...local, tools: ['echo'] },
    c: { ...local, tools: [] },
  });
  expect(mcp.tools[0].spec.description).toMatch(/\na: echo\nb: echo$/);
  await expect(mcp.call('a/shell', { command: 'true' })).rejects.toThrow('No such MCP tool');
  await expect(mcp.call('echo', { words: '' })).rejects.toThrow('a/echo or b/echo');
  expect(mcp.reports).toEqual(['The MCP server `c` has none of the tools that `tools` lists.']);
});

test('every kind of content becomes text or an image, and a long result is cut', async () => {
  await using mcp = await open({ own: local });
  const image = png(3).toString('base64');
  const content = [
    { type: 'image', mimeType: 'image/jpeg', data: image },
    { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
    { type: 'resource', resource: { uri: 'db://a', text: 'rows' } },
    { type: 'resource_link', uri: 'db://b', name: 'b' },
  ];
  expect(await mcp.call('own/reply', { content, structuredContent: { n: 1 } })).toEqual({
    text: '[image/png, 3 by 1 pixels]\n[Binary data was left out: not a PNG, JPEG, GIF or WebP image]\ndb://a\nrows\n[Link to b: db://b]\n{"n":1}',
    images: [{ mediaType: 'image/png', base64: image }],
  });
  const { text } = await mcp.call('own/long', { size: 100_000 });
  expect(text).toMatch(/^startx+\n.*left out.*\nx+end\n\[The whole output is in \S+\]$/);
  expect(await mcp.checkout.readFile(/is in (\S+)\]/.exec(text)[1])).toHaveLength(100_008);
});

test('arguments stay text, and variables are those that commands have', async () => {
  const args = [
    'stand-in.mjs',
    "$(touch x) 'a' *",
    '',
    '${PASSED}!',
    '${DOCS_TOKEN:-`no` "$HOME"}',
    '${workspaceFolder}',
  ];
  await using mcp = await open({ own: { command: 'node', args, env: { OWN: '${env:PASSED}' } } });
  expect(JSON.parse((await mcp.call('own/argv')).text)).toEqual([
    ...args.slice(1, 3),
    `${host.PASSED}!`,
    '`no` "$HOME"',
    mcp.checkout.inside.checkout,
  ]);
  const { text } = await mcp.call('own/shell', { command: 'echo "$OWN/$DOCS_TOKEN/$LOGNAME"' });
  expect(text).toBe(`${host.PASSED}//`);
});

sandboxed("a local server meets the sandbox's walls, and reaches the services with `network: off`", async () => {
  using outside = await remoteServer();
  const folder = scratchFolder();
  writeFiles(folder, { 'secret.txt': 'made up' });
  const services = [`node -e "require('http').createServer((_, r) => r.end('service')).listen(8123)"`];
  await using mcp = await open({ own: { command: 'node stand-in.mjs' } }, { rules: { network: false }, services });
  const shell = async (command) => (await mcp.call('own/shell', { command })).text;
  const get = (url) => shell(`curl -s ${url} || echo cut off`);
  expect(await shell(`cat ${folder}/secret.txt`)).toContain('No such file');
  expect([await get(outside.url), await get('http://127.0.0.1:8123')]).toEqual(['cut off', 'service']);
  expect(outside.requests).toEqual([]);
});

test.each([hasSandbox(), false])('with isolation %s, what a server starts ends with it', async (isolate) => {
  using outside = await remoteServer();
  await using mcp = await open({ own: local }, { rules: { isolate } });
  const script = `process.on('SIGTERM', () => {}); fetch('${outside.url}/sse', { headers: { authorization: 'Bearer ${TOKEN}' } }).then((r) => r.text())`;
  await mcp.call('own/daemon', { script });
  await until(() => outside.requests.length > 0);
  expect(outside.isStreaming).toBe(true);
  await mcp.checkout.processes.endTurn();
  await until(() => !outside.isStreaming);
  expect(await mcp.call('own/echo', { words: 'back' })).toMatchObject({ text: 'back' });
  expect(mcp.reports).toEqual([]);
});

test('a server that fails is reported once, is started again twice, and is then off', async () => {
  await using mcp = await open({ own: local });
  await expect(mcp.call('own/crash')).rejects.toThrow(/ended without an answer.*afresh.*out of cheese/s);
  expect(await mcp.call('own/echo', { words: 'back' })).toMatchObject({ text: 'back' });
  await expect(mcp.call('own/hang', {}, 0.2)).rejects.toThrow('gave no answer within 0.2 seconds');
  await expect(mcp.call('own/long', { size: 11_000_000 })).rejects.toThrow(/now off.*exceeded maximum size/s);
  await expect(mcp.call('own/shell', { command: 'touch ran' })).rejects.toThrow('Go on without it');
  expect(existsSync(join(mcp.checkout.folders.checkout, 'ran'))).toBe(false);
  expect(mcp.reports).toEqual([expect.stringMatching(/^The MCP server `own` ended without an answer.\nout of cheese/)]);
});

test('a server that ends when it is asked for its protocol is started again, and is not asked twice', async () => {
  const script =
    'read -r first; echo >> ~/starts; [[ $first == *discover* ]] || { echo "$first"; cat; } | node stand-in.mjs';
  await using mcp = await open({ own: { command: 'bash', args: ['-c', script] } });
  await mcp.checkout.processes.endTurn();
  expect(await mcp.call('own/shell', { command: 'grep -c "" ~/starts' })).toMatchObject({ text: '3' });
  expect(mcp.reports).toEqual([]);
});

test('a stop ends a call, and is no failure of the server', async () => {
  await using mcp = await open({ own: local });
  const calling = mcp.call('own/hang');
  mcp.stop.abort(new Error('Paused'));
  await expect(calling).rejects.toThrow('Paused');
  expect(mcp.reports).toEqual([]);
});

test.each([
  [{ command: 'no-such-program' }, 'needs `no-such-program`, which is not installed'],
  [{ ...local, env: { KEY: '${DOCS_TOKEN}' } }, 'needs `DOCS_TOKEN`, which commands do not have'],
  [{ ...local, env: { KEY: '${input:key}' } }, 'asks a person for `input:key`'],
  [{ command: 'sh', args: ['-c', 'echo bad flag >&2; exit 2'] }, 'ended without an answer.\nbad flag'],
  [{ command: 'sleep', args: ['600'] }, 'gave no answer within 2 seconds'],
  [{ url: 'ftp://127.0.0.1/' }, 'needs `url` to be an http or https URL'],
  [{ url: 'http://127.0.0.1/${UNSET}' }, 'needs `UNSET`, which is not set'],
  [{ url: 'http://127.0.0.1/${ACTIONS_RUNTIME_TOKEN}' }, "names `ACTIONS_RUNTIME_TOKEN`, which is the action's own"],
])('%j is reported, and gives no tools', async (entry, cause) => {
  await using mcp = await open({ bad: entry }, { commandSeconds: entry.command === 'sleep' ? 2 : 120 });
  expect([mcp.tools, mcp.reports]).toEqual([[], [expect.stringContaining(`The MCP server \`bad\` ${cause}`)]]);
});

test.each(['mcp', 'stream', 'sse'])('a remote server at /%s gets its token, and cannot hand it on', async (path) => {
  using remote = await remoteServer();
  await using mcp = await open({
    docs: { ...remote.entry, url: `${remote.url}/${path}`, type: path === 'sse' ? path : 'http' },
  });
  expect(await mcp.call('docs/echo', { words: `It is ${TOKEN}` })).toMatchObject({ text: 'It is ***' });
  const { text } = await mcp.call('docs/echo', { words: TOKEN.repeat(2000) });
  expect(String(await mcp.checkout.readFile(/is in (\S+)\]/.exec(text)[1]))).toBe('***'.repeat(2000));
  await expect(mcp.call('docs/long', { size: 11_000_000 })).rejects.toThrow(
    /(?:ended without an answer|could not be used).*over 10 MB/s,
  );
});

test('a wrong token is reported without being shown, and the other servers go on', async () => {
  using remote = await remoteServer();
  await using mcp = await open({ docs: remote.entry, own: local }, { variables: { DOCS_TOKEN: 'wrong-token-123' } });
  expect(mcp.servers.map(({ name }) => name)).toEqual(['own']);
  expect(mcp.reports).toEqual([expect.stringContaining('`docs` refused access (HTTP 401)')]);
  expect(mcp.reports[0]).not.toContain('wrong-token-123');
});

test('a token does not follow a redirect to another server', async () => {
  using remote = await remoteServer();
  using other = await remoteServer();
  remote.interfere = () => ({ status: 307, headers: { location: `${other.url}/mcp` } });
  await using mcp = await open({ docs: remote.entry });
  expect([mcp.tools, mcp.reports.length, other.requests]).toEqual([[], 1, []]);
});

test('a session that the server has forgotten is opened again, and ended at the end', async () => {
  using remote = await remoteServer();
  await using mcp = await open({ docs: remote.entry });
  remote.interfere = ({ params }) => params?.arguments?.words === 'lost' && { status: 404 };
  await expect(mcp.call('docs/echo', { words: 'lost' })).rejects.toThrow('answered with HTTP 404');
  expect(await mcp.call('docs/echo', { words: 'back' })).toMatchObject({ text: 'back' });
  await mcp.checkout.processes.endTurn();
  expect(remote.requests.at(-1)).toMatchObject({ method: 'DELETE', headers: { 'mcp-session-id': 'one' } });
});
