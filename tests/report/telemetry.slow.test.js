import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cart, plainWorld } from '../support/cart-world.js';
import { listen, send } from '../support/http.js';
import { blocked, complete, roles } from '../support/model/script.js';
import { scratchFolder } from '../support/scratch.js';
import { Terminal } from '../support/terminal.js';

const AUDIT = ['run', 'Audit it', '--sandbox', 'off'];

test('a collector gets each transition with its spend, and no text', async () => {
  const received = [];
  const collector = await listen((request, response) => {
    received.push(request);
    send(response, { body: {} });
  });
  using world = await plainWorld({
    speed: 4,
    inputs: { sandbox: 'off' },
    script: roles([blocked('Which zebra?'), complete()]),
  });
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/`,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a%20b,x-key=c+d==',
  };
  await world.say('/goal Audit the zebra', { env });
  await world.say('/goal resume The striped zebra', { env });
  collector.close();

  const records = received.map(({ bytes }) => {
    const [{ attributes }] = JSON.parse(bytes).resourceLogs[0].scopeLogs[0].logRecords;
    return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  });
  expect(records.map((record) => `${record['goal.from']} ${record['goal.status']}`)).toEqual([
    'none active',
    'active blocked',
    'blocked active',
    'active complete',
  ]);
  expect(records[3]).toMatchObject({
    'goal.id': '1',
    'goal.reason': 'checked',
    'goal.spent.tokens': world.model.billed.tokens,
    'goal.limit.cost': 10,
  });
  expect(received[0]).toMatchObject({ url: { pathname: '/v1/logs' }, headers: { 'x-team': 'a b', 'x-key': 'c+d==' } });
  expect(Buffer.concat(received.map(({ bytes }) => bytes)).toString()).not.toMatch(/zebra|maintainer|shop/i);
});

test('a collector that never answers holds nothing up', async () => {
  const waiting = [];
  const collector = await listen((_, response) => waiting.push(response));
  const openRequests = [];
  const script = () => {
    openRequests.push(waiting.filter(({ closed }) => !closed).length);
    return complete();
  };
  using terminal = await Terminal.create({ files: cart, script: roles(script) });
  const { status } = await terminal.json(AUDIT, {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url },
  });
  collector.close();
  expect([status, openRequests]).toEqual(['complete', [1]]);
});

test('without the variable the exporter is not loaded', async () => {
  const copy = scratchFolder();
  for (const path of ['dist', 'package.json']) cpSync(path, join(copy, path), { recursive: true });
  rmSync(
    join(
      copy,
      'dist',
      readdirSync('dist').find((name) => name.startsWith('otlp')),
    ),
  );
  using terminal = await Terminal.create({ files: cart, script: roles([complete()]) });
  terminal.program = [process.execPath, join(copy, 'dist/cli.js')];
  expect((await terminal.json(AUDIT)).status).toBe('complete');
});
