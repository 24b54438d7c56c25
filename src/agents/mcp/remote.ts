import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Environment } from '../../environment/variables.ts';
import { fetchWithin, withLargestBody } from '../../lib/net/fetch.ts';
import { addressOf } from '../../lib/net/hosts.ts';
import { Secrets } from '../../lib/text/secrets.ts';
import type { AllowList } from '../../sandbox/network/allow-list.ts';
import type { ServerEntry } from '../../settings/mcp.ts';
import { type Endpoint, partsOf, UnusableServer, variablesIn } from './endpoint.ts';

/** The same as a local server may send. */
const LARGEST_MESSAGE = 10 * 1024 * 1024;
const CREDENTIAL = /auth|key|token|secret|cookie/i;

/** A server on the network. Only this process talks to it, so its credentials never enter the sandbox. */
export function remoteEndpoint(entry: ServerEntry, host: Environment, allowList?: AllowList): Endpoint {
  const { type, url = '', headers = {} } = entry;
  const variables = variablesIn([url, ...Object.values(headers)]);
  for (const { name, fallback } of variables) {
    if (/^(?:INPUT_|ACTIONS_)/.test(name)) throw new UnusableServer(`names \`${name}\`, which is the action's own`);
    if (fallback === undefined && !host[name]?.trim())
      throw new UnusableServer(`needs \`${name}\`, which is not set. In a workflow, set it in the step's \`env\``);
  }
  const expand = (value: string): string =>
    partsOf(value)
      .map((part) => (typeof part === 'string' ? part : host[part.name]?.trim() || (part.fallback ?? '')))
      .join('');
  const address = URL.parse(expand(url));
  if (!address || !/^https?:$/.test(address.protocol))
    throw new UnusableServer('needs `url` to be an http or https URL');
  // `network: setup` allows the servers that the settings name.
  const isRestricted = allowList && !allowList.followsSetup;
  if (isRestricted && !allowList.admits(addressOf(address)))
    throw new UnusableServer('is on a host that the `network` setting does not allow');
  const sent = Object.entries(headers).map(([name, value]): [string, string] => [name, expand(value)]);
  const credentials = sent.flatMap(([name, value]) => (CREDENTIAL.test(name) ? value.split(' ').at(-1) : []));
  // Each request has a deadline of its own, and a stream of events may rightly be silent.
  const send = withLargestBody(fetchWithin(0), LARGEST_MESSAGE);
  // A redirect would lead past the list.
  const fetch: typeof send = isRestricted ? (to, init) => send(to, { ...init, redirect: 'error' }) : send;
  const options = { fetch, requestInit: { headers: Object.fromEntries(sent) } };
  return {
    isLocal: false,
    secrets: new Secrets([...variables.map(({ name }) => host[name]), ...credentials]),
    open: () => new (type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(address, options),
  };
}
