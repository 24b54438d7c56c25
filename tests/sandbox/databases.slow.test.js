// The servers are the real ones, from the PATH or from the folder of programs that DATABASES names.
import { spawnSync } from 'node:child_process';
import { databaseFor } from '../../src/recipe/databases.ts';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { onlyStartsDatabase } from '../../src/sandbox/processes/database-servers.ts';
import { RestorePoint } from '../../src/sandbox/restore-point.ts';
import { listen } from '../support/http.js';
import { complete, roles, write } from '../support/model/script.js';
import { withRecipe } from '../support/recipe.js';
import { hasSandbox } from '../support/scratch.js';
import { SUITE, shop, testOf } from '../support/shell-shop.js';
import { ciWith } from '../support/workflow.js';
import { World } from '../support/world.js';

const host = { ...process.env, PATH: [process.env.DATABASES, process.env.PATH].filter(Boolean).join(':') };
/** Every mark that a shell or SQL could take for more than text. */
const AWKWARD = `a'b"c\`d\\e $(f); --g=`;

function describeWith(program) {
  const isInstalled = spawnSync(program, ['--version'], { env: host }).status === 0;
  return process.env.CI || (hasSandbox() && isInstalled) ? describe : describe.skip;
}

async function withDatabase(container, options) {
  const project = await withRecipe({ host, ...options });
  const { services } = databaseFor({ name: 'db', env: {}, ports: [], ...container }, 'ci.yml');
  project.checkRunner.recipe.services.push(...services);
  return project;
}

async function freePort() {
  const server = await listen(() => {});
  server.close();
  return new URL(server.url).port;
}

describeWith('initdb')('PostgreSQL', () => {
  test("a goal is proven by a suite that needs CI's service and its migration, with no settings", async () => {
    const services = { db: { image: 'postgres:16', env: { POSTGRES_PASSWORD: 'made-up' }, ports: ['5432:5432'] } };
    const env = { PGHOST: 'localhost', PGUSER: 'postgres', PGPASSWORD: 'made-up' };
    const schema = (column) => `drop table if exists items; create table items (${column});\n`;
    using world = await World.create({
      files: {
        ...shop,
        ...ciWith(['createdb shop', 'cat db/*.sql | psql -d shop', SUITE], { services, env }),
        '.github/goal.yml': '',
        'db/schema.sql': schema('price int'),
        'test/items.sh': testOf('stores a price', "psql -d shop -c 'insert into items (price) values (1)'"),
      },
      script: roles([
        write(
          'test/count.sh',
          testOf('stores a quantity', "psql -d shop -c 'insert into items (quantity) values (1)'"),
        ),
        write('db/schema.sql', schema('price int, quantity int')),
        complete(),
      ]),
    });
    const { outputs } = await world.say('/goal Store quantities', { env: { PATH: host.PATH } });
    expect([outputs.reason, outputs.turns, world.model.requestsBy('repairer')]).toEqual(['proven', '1', []]);
    expect(world.card).toContain('`stores a quantity` fails before, and passes now.');
  });

  test('each checkout has its own PostgreSQL, which `setup` migrates before a service starts', async () => {
    const env = { POSTGRES_USER: 'app', POSTGRES_PASSWORD: AWKWARD, POSTGRES_DB: 'app "test"' };
    await using project = await withDatabase(
      { image: 'postgres:16', env, ports: ['5433:5432'] },
      {
        allowList: new AllowList([], true),
        env: { PGHOST: 'localhost', PGPORT: '5433', PGUSER: 'app', PGPASSWORD: AWKWARD, PGDATABASE: env.POSTGRES_DB },
        setup: [`createdb other && psql -c "CREATE TABLE notes AS SELECT 'setup' AS text"`],
        services: [`psql -c "INSERT INTO notes SELECT 'service' WHERE (SELECT count(*) FROM notes) = 1"`],
      },
    );
    const read = `psql -At -c 'TABLE notes'`;
    const worker = await project.open();
    expect(worker.failure).toBeUndefined();
    await worker.checkout.services.stop();
    const point = new RestorePoint(worker.checkout, { restorable: true });
    await worker.say(`psql -c "INSERT INTO notes VALUES ('worker')"`);
    await worker.checkout.services.stop();
    const clean = await project.open();
    expect([await worker.say(read), await clean.say(`${read} -h db`)]).toEqual([
      'setup\nservice\nworker',
      'setup\nservice',
    ]);
    expect(await clean.say(`PGPASSWORD=wrong ${read}`)).toContain('password authentication failed');
    expect(await clean.say('git status --short --ignored')).toBe('');
    await worker.checkout.services.stop();
    expect([await point.restore(new Set()), await worker.say(read)]).toEqual([true, 'setup\nservice']);
  });
});

describeWith('mysqld')('MySQL', () => {
  test("MySQL has CI's accounts, and keeps its data when the network closes after `setup`", async () => {
    const port = await freePort();
    const env = { MYSQL_ROOT_PASSWORD: 'root', MYSQL_USER: 'app', MYSQL_PASSWORD: AWKWARD, MYSQL_DATABASE: 'app-test' };
    const client = `mysql --no-defaults -N -h 127.0.0.1 -P ${port}`;
    await using project = await withDatabase(
      { image: 'mysql:8', env, ports: [`${port}:3306`] },
      {
        network: false,
        env: { MYSQL_PWD: AWKWARD },
        setup: [`${client} -u app app-test -e "CREATE TABLE notes AS SELECT 'setup' AS text"`],
      },
    );
    const { failure, say } = await project.open();
    expect(failure).toBeUndefined();
    expect(await say(`MYSQL_PWD=root ${client} -u root app-test -e 'TABLE notes'`)).toBe('setup');
    expect(await say(`${client} -u app -e 'CREATE DATABASE other'`)).toContain('Access denied');
  });
});

describeWith('redis-server')('Redis', () => {
  test("on the machine's network, checkouts take turns at Redis's port and keep their data", async () => {
    const port = await freePort();
    const client = `redis-cli -p ${port}`;
    await using project = await withDatabase(
      { image: 'bitnami/redis:7.2', env: { REDIS_PASSWORD: AWKWARD }, ports: [`${port}:6379`] },
      { env: { REDISCLI_AUTH: AWKWARD }, setup: [`${client} set owner setup`] },
    );
    const worker = await project.open();
    await worker.say(`${client} set owner worker`);
    const clean = await project.open();
    expect([await clean.say(`${client} get owner`), await worker.say(`${client} get owner`)]).toEqual([
      'setup',
      'worker',
    ]);
    expect(await worker.say(`env -u REDISCLI_AUTH ${client} get owner`)).toContain('NOAUTH');
  });

  test('`setup` has the values of `setup-env` beside a database, which does not keep them', async () => {
    const port = await freePort();
    await using project = await withDatabase(
      { image: 'redis', ports: [`${port}:6379`] },
      {
        host: { ...host, TOKEN: 'madeUp-token-1' },
        passedToSetup: ['TOKEN'],
        setup: ['true', `test -n "$TOKEN" && redis-cli -p ${port} set token "$TOKEN"`],
      },
    );
    const { failure, say } = await project.open();
    expect(failure).toBeUndefined();
    expect(await say(`redis-cli -p ${port} get token`)).not.toContain('madeUp');
  });
});

test('only a command with nothing but plain settings leaves `setup` the values of `setup-env`', () => {
  const [{ command }] = databaseFor(
    { name: 'db', image: 'mysql', env: { MYSQL_USER: AWKWARD }, ports: [] },
    '',
  ).services;
  const others = ['port=1; ./mine', 'port=$(./mine)', 'PATH=bin', "user='a'\n./mine"].map(
    (rest) => `start-redis ${rest}`,
  );
  expect([command, ...others].filter(onlyStartsDatabase)).toEqual([command]);
});

test("`setup` does not run if another server has the database's port", async () => {
  const other = await listen(() => {});
  const { port } = new URL(other.url);
  await using project = await withDatabase(
    { image: 'postgres', ports: [`${port}:5432`] },
    { setup: ['touch migrated'] },
  );
  const { failure, say } = await project.open();
  const files = await say('ls').finally(other.close);
  expect(failure).toMatchObject({ stage: 'service', output: `Port ${port}: address already in use\n[Exit code 1]` });
  expect(files).toBe('a.txt');
});
