import type { Recipe } from '../goal/state/recipe.ts';
import { quote } from '../lib/text/shell.ts';

/** An entry of a job's `services`, with its expressions filled in. */
export interface ServiceContainer {
  /** The entry's key, which is the server's host name for a job in a container. */
  name: string;
  image: string;
  env: Record<string, string>;
  /** As written: `5432`, `5433:5432` or `5432/tcp`. */
  ports: string[];
}

/** An image, as its name and its variables describe it. */
interface Image {
  /** The last part of the name, such as `postgres`. */
  name: string;
  tag: string;
  isBitnami: boolean;
  /** The value of the first of these variables that has one. */
  variable: (...names: string[]) => string | undefined;
}

interface Server {
  /** One of the programs in `database-servers.ts`. */
  program: string;
  port: number;
  tools: Omit<Recipe['tools'][number], 'from'>[];
  settings: Record<string, string | undefined>;
}

const SERVERS = new Map([
  ['postgres', postgres],
  ['postgresql', postgres],
  ['postgis', postgres],
  ['pgvector', postgres],
  ['mysql', mysql],
  ['mysql-server', mysql],
  ['mariadb', mysql],
  ['redis', redis],
  ['valkey', redis],
]);

/** The tools and the service that stand in for a container, if its image is a database that can run here. */
export function databaseFor(container: ServiceContainer, from: string): Pick<Recipe, 'tools' | 'services'> | undefined {
  const image = readImage(container);
  const server = SERVERS.get(image.name)?.(image);
  if (!server) return undefined;
  const host = /^[\w-]+$/.test(container.name) ? container.name : undefined;
  const settings = { host, port: hostPort(container.ports, server.port), ...server.settings };
  const words = Object.entries(settings).flatMap(([name, value]) => (value ? `${name}=${quote(value)}` : []));
  // The servers read a name or a password as one line.
  if (words.some((word) => /\p{Cc}/u.test(word))) return undefined;
  return {
    tools: server.tools.map((tool) => ({ ...tool, from })),
    services: [{ command: [server.program, ...words].join(' '), isDatabase: true, from }],
  };
}

function readImage({ image, env }: ServiceContainer): Image {
  const path = image.trim().replace(/@.*/s, '').split('/');
  const [name = '', tag = ''] = (path.at(-1) ?? '').split(':');
  return {
    name,
    tag,
    isBitnami: path.some((part) => part.startsWith('bitnami')),
    variable: (...names) => names.map((one) => env[one]).find(Boolean),
  };
}

/** Where CI publishes the server's port. Docker would choose a port that has no host part, and here it keeps its number. */
function hostPort(ports: readonly string[], own: number): string {
  const mappings = ports.map((port) =>
    port
      .trim()
      .replace(/\/tcp$/, '')
      .split(':'),
  );
  // A server that was given another port has only that one published.
  const mapping = mappings.find((parts) => parts.at(-1) === `${own}`) ?? mappings[0] ?? [];
  return mapping.slice(-2).find((part) => /^[1-9]\d{0,4}$/.test(part)) ?? `${own}`;
}

function postgres({ name, tag, variable }: Image): Server {
  // pgvector's tags start with its own version, and have PostgreSQL's after `pg`.
  const version = (name === 'pgvector' ? /pg(\d+)/ : /^(\d+)/).exec(tag)?.[1];
  const hasExtension = ['postgis', 'pgvector'].includes(name);
  const usualAuth = Number(version) < 14 ? 'md5' : undefined;
  return {
    program: 'start-postgres',
    port: 5432,
    tools: [{ name: hasExtension ? `postgresql-${name}` : 'postgresql', version }],
    settings: {
      user: variable('POSTGRESQL_USERNAME', 'POSTGRESQL_USER', 'POSTGRES_USERNAME', 'POSTGRES_USER'),
      password: variable('POSTGRESQL_PASSWORD', 'POSTGRES_PASSWORD'),
      database: variable('POSTGRESQL_DATABASE', 'POSTGRES_DB'),
      auth: variable('POSTGRES_HOST_AUTH_METHOD') ?? usualAuth,
      extension: name === 'postgis' ? name : undefined,
    },
  };
}

/** conda-forge has no MariaDB and no MySQL before 8.0, so 8.0 stands in, with the logins that their clients know. */
function mysql({ name, tag, variable }: Image): Server {
  const written = /^(?:8\.0|\d+)/.exec(tag)?.[0];
  const isStandIn = name === 'mariadb' || Number(written) < 8;
  const version = isStandIn ? '8.0' : written;
  const either = (suffix: string): string | undefined =>
    variable(...(name === 'mariadb' ? [`MARIADB_${suffix}`] : []), `MYSQL_${suffix}`);
  return {
    program: 'start-mysql',
    port: 3306,
    tools: [{ name: 'mysql-server', version }],
    settings: {
      root_password: either('ROOT_PASSWORD'),
      user: either('USER'),
      password: either('PASSWORD'),
      database: either('DATABASE'),
      auth: isStandIn ? 'native' : undefined,
    },
  };
}

function redis({ name, tag, isBitnami, variable }: Image): Server {
  return {
    program: `start-${name}`,
    port: 6379,
    tools: [{ name: `${name}-server`, version: /^\d+/.exec(tag)?.[0] }],
    // The official images read no password from their variables.
    settings: { password: isBitnami ? variable('REDIS_PASSWORD', 'VALKEY_PASSWORD') : undefined },
  };
}
