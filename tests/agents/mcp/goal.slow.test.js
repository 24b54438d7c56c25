import { fix, green } from '../../support/green.js';
import { bash, call, carryOn, complete, roles } from '../../support/model/script.js';
import { png, widthsIn } from '../../support/png.js';
import { World } from '../../support/world.js';
import { local, mcpCall, remoteServer, serverFile, TOKEN } from './servers.js';

const env = { DOCS_TOKEN: TOKEN };
const open = (files, script, inputs) =>
  World.create({
    files: { ...green, ...serverFile, ...files },
    script: roles(script),
    speed: 4,
    inputs: { checks: 'true', setup: 'none', ...inputs },
  });
const BARE = { sandbox: 'off', transcript: 'false' };
const ONE_TURN = '/goal count quantities\nBudget: 1 turn';
const inFile = (mcpServers) => ({ '.github/goal.yml': 'mcp: .mcp.json', '.mcp.json': JSON.stringify({ mcpServers }) });

test('only the worker gets the tools, the prefix holds, a failure is told once, and no server runs beside the checks', async () => {
  using remote = await remoteServer();
  const shot = { content: [{ type: 'image', mimeType: 'image/png', data: png(5).toString('base64') }] };
  const beat = "setInterval(() => require('fs').writeFileSync(process.env.TMPDIR + '/beat', ''), 10)";
  using world = await open(
    inFile({ own: local, docs: remote.entry, gone: { command: 'no-such-program' } }),
    [
      call('mcp_help', { tool: 'docs/echo' }),
      mcpCall('docs/echo', { words: `FROM DOCS ${TOKEN}` }),
      bash('env; cat /proc/*/environ | wc -c'),
      mcpCall('own/reply', shot),
      mcpCall('own/crash'),
      mcpCall('own/daemon', { script: beat }),
      bash('until [ -e "$TMPDIR/beat" ]; do sleep 0.05; done'),
      fix,
      carryOn(),
      mcpCall('own/crash'),
      complete(),
    ],
    { checks: 'rm -f "$TMPDIR/beat"; sleep 0.3; [ ! -e "$TMPDIR/beat" ]' },
  );
  const { log, outputs } = await world.say('/goal count quantities', { env });
  expect(outputs.status).toBe('complete');

  const [worker, [verifier]] = ['worker', 'verifier'].map((role) => world.model.requestsBy(role));
  expect(worker[0].text + JSON.stringify(worker[0].tools)).not.toContain('SCHEMA');
  expect(worker[1].last).toContain('SCHEMA');
  expect(worker[2].last).toBe('FROM DOCS ***');
  expect(worker[3].last).toContain('HOME=');
  expect(worker[3].last).not.toContain('DOCS_TOKEN');
  expect(widthsIn(worker[4])).toEqual([5]);
  expect(worker[7].last).toBe('[No output]');
  expect(world.goal().journal.map(({ checks }) => checks[0].exitCode)).toEqual([0, 0]);
  for (const [index, request] of worker.slice(1).entries()) {
    expect(request.tools).toEqual(worker[0].tools);
    expect(request.text.startsWith(worker[index].text)).toBe(true);
  }
  expect(JSON.stringify(worker[0].tools)).toContain('mcp_call');
  expect(JSON.stringify(verifier.tools) + verifier.text).not.toMatch(/mcp_|FROM DOCS/);

  expect(world.goal().cautions).toEqual([
    'The MCP server `gone` needs `no-such-program`, which is not installed. Install it in `setup`.',
    "The MCP server `own` ended without an answer. The run's log has the details.",
  ]);
  expect(world.card).toContain('⚠️ The MCP server `own` ended without an answer.');
  expect(log.match(/::warning::The MCP server `own`/g)).toHaveLength(1);
  expect(log).toContain('worker: mcp_call docs/echo');
  expect(log + world.card + JSON.stringify(world.goal())).not.toContain(TOKEN);
});

test("the file is the default branch's, whatever the base has, and a server that is put right leaves the card", async () => {
  using remote = await remoteServer();
  const files = { ...inFile({ trusted: local, docs: remote.entry }), '.github/goal.yml': 'mcp: .mcp.json\nbase: next' };
  using world = await open(files, [carryOn()], BARE);
  world.git.git('branch', 'next', 'main');
  world.git.push('next', { '.mcp.json': JSON.stringify({ mcpServers: { planted: local } }) });
  await world.say(ONE_TURN);
  const tools = JSON.stringify(world.model.requestsBy('worker')[0].tools);
  expect([tools.includes('trusted:'), tools.includes('planted')]).toEqual([true, false]);
  expect(world.card).toContain('The MCP server `docs` needs `DOCS_TOKEN`, which is not set.');
  await world.say('/goal resume 1 turn', { env });
  expect([world.goal().journal.length, world.card]).toEqual([2, expect.not.stringContaining('MCP')]);
});

test('with an outside engine, no server starts and the card says why', async () => {
  using remote = await remoteServer();
  const engine = { ...BARE, engine: 'command', 'engine-command': 'true' };
  using world = await open(inFile({ docs: remote.entry }), [], engine);
  await world.say(ONE_TURN, { env });
  expect(remote.requests).toEqual([]);
  expect(world.card).toContain('`mcp` is for the built-in worker, so `engine: command` gets none of its tools.');
});
