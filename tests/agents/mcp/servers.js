import { readFileSync } from 'node:fs';
import { listen, send } from '../../support/http.js';
import { call } from '../../support/model/script.js';
import { answer } from './stand-in.mjs';

export const TOKEN = 'made-up-mcp-token-0123456789';
export const serverFile = { 'stand-in.mjs': readFileSync(new URL('stand-in.mjs', import.meta.url), 'utf8') };
export const local = { command: 'node', args: ['stand-in.mjs'] };
export const mcpCall = (tool, given) => call('mcp_call', { tool, arguments: JSON.stringify(given) });

/** The stand-in on loopback, behind a token: Streamable HTTP at `/mcp` and `/stream`, and the older protocol at `/sse`. */
export async function remoteServer() {
  const remote = { requests: [], interfere: () => undefined };
  let events;
  const server = await listen(async ({ method, url, headers, bytes }, response) => {
    const message = bytes.length > 0 ? JSON.parse(bytes) : {};
    remote.requests.push({ method, headers, message });
    const fault = remote.interfere(message);
    if (fault) return send(response, fault);
    if (headers.authorization !== `Bearer ${TOKEN}`)
      return send(response, { status: 401, body: { error: `${headers.authorization} is wrong` } });
    if (url.pathname === '/sse') {
      events = response.writeHead(200, { 'content-type': 'text/event-stream' });
      remote.isStreaming = true;
      events.on('close', () => (remote.isStreaming = false));
      return events.write('event: endpoint\ndata: /messages\n\n');
    }
    if (method !== 'POST') return send(response, { status: method === 'DELETE' ? 200 : 405 });
    const body = await answer(message);
    if (url.pathname === '/stream' && body) {
      const event = Buffer.from(`data: ${JSON.stringify(body)}\n\n`);
      return send(response, { headers: { 'content-type': 'text/event-stream' }, body: event });
    }
    if (url.pathname === '/mcp' && body) return send(response, { headers: { 'mcp-session-id': 'one' }, body });
    if (body) events.write(`data: ${JSON.stringify(body)}\n\n`);
    send(response, { status: 202 });
  });
  const entry = { url: `${server.url}/mcp`, headers: { Authorization: 'Bearer ${DOCS_TOKEN}' } };
  return Object.assign(remote, { url: server.url, entry, close: server.close, [Symbol.dispose]: server.close });
}
