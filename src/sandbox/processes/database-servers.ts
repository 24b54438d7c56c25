import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { simpleCommands } from '../../lib/text/shell.ts';
import type { Folders } from '../sandbox.ts';
import { addHostNames } from '../system-files.ts';

/** In a checkout's home. */
export const DATABASES_FOLDER = '.databases';
/** The line that each server prints. PostgreSQL opens its port earlier, and turns clients away until then. */
export const DATABASE_IS_READY = /ready (?:to accept|for) connections/i;

/**
 * Each program takes its settings as `name=value`, since the job's variables are for clients and may differ.
 * It makes its data once for those settings, and then becomes the server.
 */
const OPENING = String.raw`#!/usr/bin/env bash
set -eo pipefail
name=$(basename "$0")
unset $(compgen -e | grep -E '^(PG|MYSQL_)') port user password root_password database auth extension
for setting; do printf -v "$(cut -d= -f1 <<<"$setting")" %s "$(cut -d= -f2- <<<"$setting")"; done
data=$HOME/${DATABASES_FOLDER}/$name-$(cksum <<<"$*" | cut -d' ' -f1)
export TZ=UTC
addresses=127.0.0.1
if grep -qs ' lo$' /proc/net/if_inet6; then addresses+=,::1; fi

# A server may make do with one address of the two, and commands would then reach another's data at the other.
claim_port() {
  [ -n "$port" ] || port=$1
  if (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then echo "Port $port: address already in use"; exit 1; fi
}
# Runs the function that fills $new, which becomes the data only when it is whole.
create_once() {
  [ ! -d "$data" ] || return 0
  new=$data.new
  rm -rf "$new"
  mkdir -p "$new"
  "$1"
  mv "$new" "$data"
}
quietly() { local output; output=$("$@" 2>&1) || { echo "$output"; return 1; }; }
# SQL's quoting: the mark $1 around the text $2, and doubled inside it.
quoted() { printf %s "$1$(sed "s/$1/&&/g" <<<"$2")$1"; }
`;

const POSTGRES = String.raw`
claim_port 5432
[ -n "$user" ] || user=postgres
[ -n "$database" ] || database=$user
[ -n "$password" ] || auth=trust
[ -n "$auth" ] || auth=scram-sha-256
sql() { quietly postgres --single -F -D "$new" -c exit_on_error=on -- "$1" <<<"$2"; }
create() {
  # The image sorts text as American English does.
  locale=$(locale -a | grep -ixE -m1 'en_US\.utf-?8') || locale=$(locale -a | grep -ixE -m1 'C\.utf-?8') || locale=C
  quietly initdb --no-sync -D "$new" -E UTF8 --locale="$locale" --username="$user" --auth="$auth" \
    --pwfile=<(sed 's/^$/none/' <<<"$password")
  [ "$database" = postgres ] || sql postgres "CREATE DATABASE $(quoted '"' "$database")"
  [ -z "$extension" ] || sql "$database" "CREATE EXTENSION $(quoted '"' "$extension")"
}
create_once create
rm -f "$data/postmaster.pid"
chmod 700 "$data"
exec postgres -D "$data" -p "$port" -h "$addresses" -k '' -c lc_messages=C \
  -c fsync=off -c full_page_writes=off -c max_wal_size=256MB`;

const MYSQL = String.raw`
claim_port 3306
options="--no-defaults --skip-log-bin --skip-name-resolve --loose-mysqlx=off --loose-innodb-redo-log-capacity=16M
  --innodb-doublewrite=0 --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=2 --innodb-use-native-aio=0"
[ "$auth" != native ] || options+=' --loose-default-authentication-plugin=mysql_native_password'
accounts() {
  echo "SET sql_mode = 'NO_BACKSLASH_ESCAPES';"
  echo "CREATE USER root@'%' IDENTIFIED BY $(quoted "'" "$root_password");"
  echo "GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION;"
  echo 'DROP USER root@localhost;'
  [ -z "$database" ] || echo "CREATE DATABASE IF NOT EXISTS $(quoted $'\x60' "$database");"
  [ -n "$user" ] && [ "$user" != root ] || return 0
  echo "CREATE USER $(quoted "'" "$user") IDENTIFIED BY $(quoted "'" "$password");"
  [ -z "$database" ] || echo "GRANT ALL ON $(quoted $'\x60' "$database").* TO $(quoted "'" "$user");"
}
create() {
  # The image knows the time zones by name.
  { accounts; echo 'USE mysql;'; mysql_tzinfo_to_sql /usr/share/zoneinfo 2>/dev/null || true; } >"$new.sql"
  quietly mysqld $options --datadir="$new" --initialize-insecure --init-file="$new.sql"
  rm "$new.sql"
}
create_once create
exec mysqld $options --datadir="$data" --port="$port" --bind-address="$addresses" --socket=`;

const redis = (program: string): string => String.raw`
claim_port 6379
create_once true
# With a save point, the server saves as it stops. The file is plain, so that a secret can be taken out of it.
exec ${program} --dir "$data" --port "$port" --bind $(tr , ' ' <<<"$addresses") --requirepass "$password" \
  --save '86400 1' --rdbcompression no --rdbchecksum no`;

const PROGRAMS = new Map([
  ['start-postgres', POSTGRES],
  ['start-mysql', MYSQL],
  ['start-redis', redis('redis-server')],
  ['start-valkey', redis('valkey-server')],
]);

/** Whether a service's command is one of these programs. */
export function startsDatabase(command: string): boolean {
  return PROGRAMS.has(command.split(' ', 1)[0] ?? '');
}

/** Whether the command does nothing else: it has only known settings, whose values are plain or in single quotes. */
export function onlyStartsDatabase(command: string): boolean {
  const setting = / (?:host|port|user|(?:root_)?password|database|auth|extension)=(?:[\w@%+=:,./-]|'[^']*'|\\')+/gy;
  const settings = command.replace(/^[\w-]+/, '');
  return startsDatabase(command) && settings.replace(setting, '') === '';
}

/** Puts the programs on a checkout's PATH, and makes the name in each command's `host=` lead to its loopback. */
export async function prepareDatabases({ shims }: Folders, commands: readonly string[]): Promise<void> {
  for (const [name, script] of PROGRAMS) await writeFile(join(shims, name), `${OPENING}${script}\n`, { mode: 0o755 });
  const words = commands.filter(startsDatabase).flatMap((command) => simpleCommands(command)?.[0]?.words ?? []);
  const names = words.flatMap((word) => /^host=([\w-]+)$/.exec(word)?.[1] ?? []);
  await addHostNames(shims, names);
}
