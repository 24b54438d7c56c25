import { simpleCommands } from '../../src/lib/text/shell.ts';
import { databaseFor } from '../../src/recipe/databases.ts';

const read = (image, env = {}, ports = [], name = 'db') => databaseFor({ name, image, env, ports }, 'ci.yml');

test.each([
  ['postgres', 'postgresql'],
  ['postgres:16.4-alpine@sha256:0123', 'postgresql 16'],
  ['registry.example:5000/library/postgres:alpine3.20', 'postgresql'],
  ['bitnami/postgresql:15', 'postgresql 15'],
  ['postgis/postgis:17-3.5', 'postgresql-postgis 17'],
  ['pgvector/pgvector:0.8.0-pg16', 'postgresql-pgvector 16'],
  ['mysql:8.0.36', 'mysql-server 8.0'],
  ['mysql:9.1', 'mysql-server 9'],
  ['mysql:5.7', 'mysql-server 8.0'],
  ['mariadb:11', 'mysql-server 8.0'],
  ['redis:7-alpine', 'redis-server 7'],
  ['valkey/valkey:9', 'valkey-server 9'],
])('%s needs %s', (image, tools) => {
  const labels = read(image).tools.map(({ name, version }) => [name, version].filter(Boolean).join(' '));
  expect(labels.join(', ')).toBe(tools);
});

test.each([
  ['postgres:13', { POSTGRES_PASSWORD: 'pw' }, ['5432/tcp'], 'start-postgres host=db port=5432 password=pw auth=md5'],
  [
    'postgis/postgis',
    { POSTGRES_USER: 'app', POSTGRES_DB: 'test', POSTGRES_HOST_AUTH_METHOD: 'trust' },
    ['127.0.0.1:5433:5432'],
    'start-postgres host=db port=5433 user=app database=test auth=trust extension=postgis',
  ],
  [
    'bitnami/postgresql',
    { POSTGRESQL_USERNAME: 'app', POSTGRESQL_PASSWORD: 'pw', POSTGRESQL_DATABASE: 'test' },
    ['127.0.0.1::5432'],
    'start-postgres host=db port=5432 user=app password=pw database=test',
  ],
  [
    'mariadb',
    { MARIADB_ROOT_PASSWORD: 'pw', MYSQL_DATABASE: 'test' },
    ['33060:33060', '3307:3306'],
    'start-mysql host=db port=3307 root_password=pw database=test auth=native',
  ],
  ['redis', { REDIS_PASSWORD: 'unread' }, [], 'start-redis host=db port=6379'],
])('%s with %j and %j', (image, env, ports, command) => {
  expect(read(image, env, ports).services).toEqual([{ command, isDatabase: true, from: 'ci.yml' }]);
});

test('what a workflow says stays text', () => {
  const password = `'; touch "$(id)" #`;
  const [{ command }] = read('postgres', { POSTGRES_PASSWORD: password }, ['$(id):5432'], 'a; b').services;
  expect(simpleCommands(command).map(({ words }) => words)).toEqual([
    ['start-postgres', 'port=5432', `password=${password}`],
  ]);
  expect(read('postgres', { POSTGRES_DB: 'a\nDROP' })).toBeUndefined();
});

test.each(['mongo:7', 'postgrest/postgrest', 'redis/redis-stack', 'constructor', ''])('%j has no stand-in', (image) => {
  expect(read(image)).toBeUndefined();
});
