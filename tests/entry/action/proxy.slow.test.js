import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { hostWorld } from '../../support/cart-world.js';
import { complete, roles } from '../../support/model/script.js';

test('GitHub and the model are reached through the proxy that the variables name', async () => {
  using world = await hostWorld({
    ownProcess: true,
    script: roles([complete()]),
  });
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, client) => {
    tunnels.push(url);
    const server = connect(Number(url.split(':')[1]), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const [from, to] of [
      [client, server],
      [server, client],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  // Git does not tunnel plain HTTP, and reads only the lower-case name.
  const env = {
    HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    http_proxy: undefined,
    no_proxy: undefined,
    NO_PROXY: undefined,
  };
  const { outputs } = await world.say('/goal Audit the cart', { env });
  proxy.close();
  expect(outputs.status).toBe('complete');
  expect(new Set(tunnels)).toEqual(new Set([world.hub, world.model].map(({ server }) => new URL(server.url).host)));
});
