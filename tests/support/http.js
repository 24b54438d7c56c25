import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** A loopback server. `handle` gets the whole request and the response to write to. */
export async function listen(handle) {
  const errors = [];
  const server = createServer((request, response) => {
    buffer(request)
      .then(
        (bytes) =>
          handle({ method: request.method, url: new URL(request.url, url), headers: request.headers, bytes }, response),
        () => response.destroy(),
      )
      .catch((error) => {
        errors.push(error.stack);
        response.destroy();
      });
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => server.close().closeAllConnections();
  return { url, errors, close };
}

export function send(response, { status = 200, headers = {}, body }) {
  const isRaw = body === undefined || Buffer.isBuffer(body);
  response.writeHead(status, isRaw ? headers : { 'content-type': 'application/json', ...headers });
  response.end(isRaw ? body : JSON.stringify(body));
}

/**
 * Serves `answer()` unless `fault` says otherwise: an answer of its own, `reset`, `stall`, or `{ after }`, which lets
 * the request take effect and then loses the answer.
 */
export async function serve(response, fault, answer) {
  if (fault === 'stall') return;
  if (fault === 'reset') return response.destroy();
  if (!fault?.after) return send(response, fault ?? (await answer()));
  await answer();
  await fault.after();
  response.destroy();
}
