import { ISOLATION, withRecipe } from '../support/recipe.js';
import { hasSandbox } from '../support/scratch.js';

/** Like many servers, this one refuses to start beside its own files, and leaves them when it ends. */
const SERVER = `
require('node:fs').writeFileSync('server.pid', String(process.pid), { flag: 'wx' });
require('node:http')
  .createServer((request, response) => (request.url === '/crash' ? process.exit(3) : response.end('up')))
  .listen('app.sock');`;
const ASK = 'curl -s --unix-socket app.sock http://app';

test.each(ISOLATION)('a service starts again without its stale socket and pid file (isolation %j)', async (isolate) => {
  const files = { 'server.cjs': SERVER, 'fixtures/old.pid': '1' };
  await using project = await withRecipe({ isolate, files, services: ['node server.cjs'] });
  const { checkout, say, failure } = await project.open();
  await say('echo 2 > fixtures/new.pid');
  await checkout.services.stop();
  expect([failure, await say(ASK)]).toEqual([undefined, 'up']);

  let ended = await checkout.run(`${ASK}/crash`, project.limits);
  while (ended.deadServices.length === 0) ended = await checkout.run('true', project.limits);
  expect([await say(ASK), await say('ls fixtures')]).toEqual(['up', 'new.pid\nold.pid']);
});

(hasSandbox() ? describe : describe.skip)('in the sandbox', () => {
  test('commands run as an ordinary user who has a name', async () => {
    await using project = await withRecipe();
    const { say } = await project.open();
    const [id, name] = (await say('id -u; id -un')).split('\n');
    expect(Number(id)).toBeGreaterThan(0);
    expect(name).toMatch(/^[a-z_][\w.-]*$/i);
    expect(await say('test -w /etc/passwd || echo read-only; cat /etc/shadow 2>/dev/null')).toBe('read-only');
  });
});
