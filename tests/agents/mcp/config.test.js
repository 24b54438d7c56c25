import { readConfig } from '../../../src/agents/mcp/config.ts';
import { resolveSettings } from '../../../src/settings/settings.ts';

const setting = (yaml) => resolveSettings({}, yaml).mcp;
const fromFile = (text) => readConfig('.mcp.json', async () => text);
const db = { type: 'stdio', command: 'db', args: ['--port', '5432'], env: { DEBUG: 'true' } };

test.each([
  'mcp:\n  db:\n    type: stdio\n    command: db\n    args: [--port, 5432]\n    env: { DEBUG: true }',
  '\ufeffMCP:\r\n  db: { type: STDIO, command: db, args: [--port, "5432"], env: { DEBUG: "true" } }\r\n',
  `mcp: ${JSON.stringify({ mcpServers: { db } })}`,
  `mcp: ${JSON.stringify({ mcpServers: { db: { ...db, type: 'local' } } })}`,
])('goal.yml names servers: %j', (yaml) => {
  expect(setting(yaml)).toEqual({ db });
});

test('goal.yml points at a file', () => {
  expect(['mcp: ./.mcp.json', 'mcp: .vscode/mcp.json'].map(setting)).toEqual(['.mcp.json', '.vscode/mcp.json']);
});

test.each([
  ['mcp: true', 'must be the path of a JSON file'],
  ['mcp: ../other/.mcp.json', 'must be the path of a JSON file'],
  ['mcp: ~/.claude.json', 'must be the path of a JSON file'],
  ['mcp: [db]', 'must be the path of a JSON file'],
  ['mcp: { db: { command: db, arg: [x] } }', '`db` has the unknown key `arg`, which is nearest to `args`'],
  ['mcp: { db: { command: db, args: x } }', '`db` needs `args` to be a list of words'],
  ['mcp: { db: npx db }', '`db` needs either a `command` or a `url`'],
  ['mcp: { db: { command: db, url: x } }', '`db` needs either a `command` or a `url`'],
  ['mcp: { db: { type: http, command: db } }', 'is of the type `http`, which needs a `url`'],
  ['mcp: { db: { url: "${{ secrets.URL }}" } }', 'only a workflow expands'],
  [`mcp: { ${Array.from({ length: 21 }, (_, n) => `s${n}: { command: x }`).join()} }`, '20 servers at most'],
])('%s is refused', (yaml, message) => {
  expect(() => setting(yaml)).toThrow(message);
});

test.each([
  JSON.stringify({ mcpServers: { db } }),
  `// Ours\r\n{ "servers": { "db": ${JSON.stringify({ ...db, autoApprove: [] })}, "old": { "disabled": true }, } }`,
])('a file is read as editors write it: %j', async (text) => {
  expect(await fromFile(text)).toEqual({ servers: [['db', db]], faults: [] });
});

test('a faulty entry of the file costs only that server', async () => {
  expect(await fromFile(JSON.stringify({ mcpServers: { odd: { type: 'ws', url: 'ws://x' }, db } }))).toEqual({
    servers: [['db', db]],
    faults: ['The MCP server `odd` needs `type` to be `stdio`, `http` or `sse`.'],
  });
});

test.each([
  [undefined, 'does not exist'],
  ['{\n"mcpServers": {\n"db" }', 'is not valid JSON, at line 3'],
  ['[]', 'has no `mcpServers`'],
])('the file %j starts no server, and says why', async (text, why) => {
  expect(await fromFile(text)).toEqual({ servers: [], faults: [expect.stringContaining(`\`.mcp.json\` ${why}`)] });
});
