// Names are looked up by a stand-in, and nothing is sent anywhere but to the test's own loopback server.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { Duplex, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { connect as connectSecurely } from 'node:tls';
import { zoneOf } from '../../src/lib/net/hosts.ts';
import { requireServerName } from '../../src/lib/net/server-name.ts';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { NameProxy } from '../../src/sandbox/network/proxy.ts';
import { Upstream } from '../../src/sandbox/network/upstream.ts';
import { resolveSettings } from '../../src/settings/settings.ts';

test.each([
  ['local', ['127.0.0.2', '0.0.0.0', '::1', '::', '::ffff:7f00:1', '169.254.169.254', 'fd00:ec2::254', 'a.localhost']],
  ['private', ['10.1.2.3', '172.31.0.1', '192.168.0.1', '100.64.0.1', 'fd12::1', '::ffff:10.0.0.1']],
  ['public', ['172.32.0.1', '2001:db8::1', 'example.com', 'notlocalhost']],
])('these are %s: %j', (zone, hosts) => {
  expect(hosts.map((host) => zoneOf(host))).toEqual(hosts.map(() => zone));
});

/** A proxy whose way out only notes where it would have connected. */
async function openProxy(list, names) {
  const state = { isLearning: false, lookedUp: [], connected: [] };
  const resolve = async (host) => {
    state.lookedUp.push(host);
    return [names[host] ?? host].flat().map((address) => ({ address, family: 4 }));
  };
  const upstream = new Upstream({}, { resolve });
  upstream.tunnel = upstream.request = ({ found }) => {
    state.connected.push(found[0].address);
    throw new Error('Noted.');
  };
  const admits = (address, zone) => list.admits(address, zone, state.isLearning);
  const proxy = new NameProxy({ admits, lineAllowing: (hosts) => list.lineAllowing(hosts) }, upstream);
  const server = createServer((client) => proxy.accept(client)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const send = async (options, event) => {
    const [answer] = await once(request({ ...server.address(), host: '127.0.0.1', ...options }).end(), event);
    answer.socket.destroy();
    state.reason = answer.statusMessage;
    return answer.statusCode !== 403;
  };
  state.allowed = async (...hosts) => {
    const allowed = [];
    for (const host of hosts) {
      const isAllowed = await send({ method: 'CONNECT', path: `${host}:443` }, 'connect');
      // A plain request that is allowed and gets no further is cut off, as it would be with no proxy.
      const plain = await send({ path: `http://${host}/` }, 'response').catch(({ code }) => code);
      expect(plain).toBe(isAllowed && 'ECONNRESET');
      if (isAllowed) allowed.push(host);
    }
    return allowed;
  };
  state[Symbol.dispose] = () => server.close();
  return state;
}

test('the recipe teaches names on public and private addresses, and no address of the runner or its network', async () => {
  const names = {
    'a.test': '192.0.2.1',
    'mirror.test': '10.0.0.1',
    'meta.test': '169.254.169.254',
    'me.test': '127.0.0.1',
  };
  const hosts = [...Object.keys(names), '10.0.0.2', '169.254.169.254', '2130706433', 'localhost', '[::ffff:7f00:1]'];
  const list = new AllowList([], true);
  using proxy = await openProxy(list, names);
  proxy.isLearning = true;
  expect(await proxy.allowed(...hosts)).toEqual(['a.test', 'mirror.test']);

  const later = new AllowList([], true);
  for (const host of list.learnt) later.learnt.add(host);
  using resumed = await openProxy(later, names);
  expect(await resumed.allowed(...hosts, 'other.test')).toEqual(['a.test', 'mirror.test']);
  names['a.test'] = ['192.0.2.1', '10.0.0.3'];
  expect(await resumed.allowed('a.test')).toEqual([]);
  expect([new Set(resumed.connected), resumed.lookedUp.includes('other.test')]).toEqual([
    new Set(['192.0.2.1', '10.0.0.1']),
    false,
  ]);
});

test('a person may list any address, but a wildcard does not lead to the runner', async () => {
  const names = { 'me.test': '127.0.0.1', 'a.corp.test': '10.0.0.1', 'b.corp.test': '169.254.169.254' };
  using proxy = await openProxy(new AllowList(['me.test', '10.0.0.2', '*.corp.test'], false), names);
  expect(await proxy.allowed(...Object.keys(names), '10.0.0.2')).toEqual(['me.test', 'a.corp.test', '10.0.0.2']);
  await proxy.allowed('x.test');
  expect(proxy.reason).toContain("`network: [me.test, 10.0.0.2, '*.corp.test', x.test]` in .github/goal.yml");
});

async function clientHello(servername) {
  const { promise, resolve } = Promise.withResolvers();
  const socket = new Duplex({ read() {}, write: (bytes) => resolve(Buffer.from(bytes)) });
  const client = connectSecurely({ socket, servername });
  return promise.finally(() => client.destroy());
}

const bytewise = (bytes) => [...bytes].map((byte) => Buffer.from([byte]));
const inRecords = (hello) => bytewise(hello.subarray(5)).map((byte) => Buffer.from([22, 3, 1, 0, 1, ...byte]));
const passed = (pieces, host, port = 443) =>
  buffer(Readable.from(pieces).pipe(requireServerName({ host, port }))).then(
    (bytes) => bytes.equals(Buffer.concat(pieces)),
    () => 'refused',
  );

test.each([
  ['whole', (hello) => [hello, Buffer.from('more')]],
  ['byte by byte', bytewise],
  ['in many records', inRecords],
])("a tunnel's server name must be its host, when the hello comes %s", async (_, cut) => {
  const [named, unnamed] = [cut(await clientHello('A.test')), cut(await clientHello(''))];
  expect([await passed(named, 'a.test'), await passed(unnamed, '192.0.2.1')]).toEqual([true, true]);
  for (const [pieces, host] of [
    [named, 'b.test'],
    [named, '192.0.2.1'],
    [unnamed, 'a.test'],
    [[Buffer.from([21, 3, 1, 0, 2, 1, 90]), ...named], 'a.test'],
  ])
    expect(await passed(pieces, host, 8443)).toBe('refused');
});

test('another protocol passes, except on the port of HTTPS', async () => {
  const greeting = [Buffer.from('SSH-2.0-client\r\n')];
  expect([await passed(greeting, 'a.test', 22), await passed(greeting, 'a.test')]).toEqual([true, 'refused']);
});

test('the proxy gives a server nothing of a hello for another name', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  const upstream = new Upstream({}, { resolve: async () => [{ address: '127.0.0.1', family: 4 }] });
  const proxy = new NameProxy({ admits: () => true }, upstream);
  const front = createServer((client) => proxy.accept(client)).listen(0, '127.0.0.1');
  await Promise.all([once(server, 'listening'), once(front, 'listening')]);
  const received = async (name) => {
    const opening = Buffer.from(`CONNECT a.test:${server.address().port} HTTP/1.1\r\n\r\n`);
    const bytes = Buffer.concat([opening, await clientHello(name)]);
    connect(front.address().port, '127.0.0.1')
      .on('error', () => {})
      .resume()
      .end(bytes);
    return String(await buffer((await once(server, 'connection'))[0]));
  };
  expect([await received('a.test'), await received('b.test')]).toEqual([expect.stringContaining('a.test'), '']);
  for (const one of [proxy, server, front]) one.close();
});

test("the job's services are read as the runner's ports", () => {
  const portsIn = (json) => resolveSettings({ 'job-services': json })['job-services'];
  const services = { db: { id: 'a', ports: { 5432: '32768' } }, web: { ports: { 80: '80' } }, other: { ports: {} } };
  expect([portsIn(JSON.stringify(services, null, 2)), portsIn('null'), portsIn('{}')]).toEqual([[32768, 80], [], []]);
  expect(() => portsIn('postgres')).toThrow('the JSON of `job.services`');
});
