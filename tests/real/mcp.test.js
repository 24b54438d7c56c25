// Published MCP servers, fetched by `npx` inside the sandbox. The model is scripted.
import { mcpCall } from '../agents/mcp/servers.js';
import { green } from '../support/green.js';
import { call, complete, roles } from '../support/model/script.js';
import { widthsIn } from '../support/png.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const SETTINGS = `mcp:
  files:
    command: npx
    args: [-y, '@modelcontextprotocol/server-filesystem@2026.8.31', /]
  everything:
    command: npx
    args: [-y, '@modelcontextprotocol/server-everything@2026.8.31']
`;

test('a goal is done through the reference servers, which see only the sandbox', async () => {
  const outside = scratchFolder();
  writeFiles(outside, { 'secret.txt': 'made up' });
  const edits = [{ oldText: 'item.price', newText: 'item.price * (item.quantity ?? 1)' }];
  using world = await World.create({
    files: { ...green, '.github/goal.yml': SETTINGS },
    speed: 1,
    ownProcess: true,
    script: roles([
      call('mcp_help', { tool: 'files/edit_file' }),
      mcpCall('files/read_text_file', { path: `${outside}/secret.txt` }),
      mcpCall('everything/get-env', {}),
      mcpCall('everything/get-tiny-image', {}),
      mcpCall('files/edit_file', { path: '/goal/repo/src/cart.js', edits }),
      complete(),
    ]),
  });
  const { outputs } = await world.say('/goal count quantities in the total');
  const [, help, read, variables, image] = world.model.requestsBy('worker');
  expect(help.last).toContain('oldText');
  expect(read.last).toContain('ENOENT');
  expect(variables.last).toContain('"HOME": "/goal/home"');
  expect(variables.last).not.toContain('INPUT_');
  expect(widthsIn(image)).toEqual([20]);
  expect([outputs.status, world.goal().cautions]).toEqual(['complete', undefined]);
  expect(world.git.read(world.goal().branch, 'src/cart.js')).toContain('item.quantity');
});
