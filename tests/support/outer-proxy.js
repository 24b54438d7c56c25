import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';

/** A runner's own proxy, behind a password. Whatever name it is asked for, it answers from one server on loopback. */
export async function outerProxy({ url }) {
  const { port } = new URL(url);
  const asked = [];
  const isKnown = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa('runner:made up')}`;
  const server = createServer((request, response) => {
    if (!isKnown(request)) return response.writeHead(407).end();
    const { host, pathname } = new URL(request.url);
    asked.push(host);
    const options = { host: '127.0.0.1', port, path: pathname, method: request.method, headers: request.headers };
    request.pipe(forward(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
  }).on('connect', (request, client) => {
    if (!isKnown(request)) return client.end('HTTP/1.1 407 No\r\n\r\n');
    asked.push(request.url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .on('error', () => {})
      .pipe(connect(port, '127.0.0.1').on('error', () => {}))
      .pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `http://runner:made%20up@127.0.0.1:${server.address().port}`;
  return {
    asked,
    env: { http_proxy: address, https_proxy: address, no_proxy: '' },
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
