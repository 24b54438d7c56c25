import type { Role } from '../../ecosystems/ci-rules.ts';
import { simpleCommands } from '../../lib/text/shell.ts';
import { type Contexts, fill } from './expressions.ts';
import type { Variables } from './steps.ts';
import { table } from './workflows.ts';

/** What the rest of a job lacks here, because of the steps that were left to CI. */
export interface Needs {
  /** Why no later step can run. */
  blocked?: string | undefined;
  /** What the tests need that cannot be had here. */
  testsNeed?: string | undefined;
  /** Servers that the tests need. A maintainer can start those in Goalkeeper's own job. */
  servers?: string | undefined;
  /** A step ran as root or with Docker, and does not show what it starts. */
  mayStartServers?: boolean;
  /** Steps that may have prepared something for the later ones. */
  skipped: string[];
}

export const STARTED = 'the servers that an earlier step starts';
export const SERVER = /postgres|mysql|maria|redis|valkey|mongo|couchdb|memcache|elastic|rabbit|kafka|sql.?server/i;
const STARTS_SERVER = new RegExp(`^(?:start|launch|run|set ?up) (?:${SERVER.source})(?!.*(?:test|client|driver))`, 'i');
/** Packages that workflows install out of habit, though GitHub's runners have them. */
const ON_RUNNER =
  /^(?:[cg]?make|ninja(?:-build)?|build-essential|pkg-config|gcc|g\+\+|clang(?:-format|-tidy)?|auto\w+|libtool|git|curl|wget|jq|(?:un)?zip|python3?|ruby|php|npm|bash|shellcheck|yamllint|ant)$/;

/** The images of a job's service containers, without their registries and tags. */
export function serviceImages(services: unknown, contexts: Contexts): string[] {
  return Object.values(table(services)).flatMap(
    (service) => /([^/:@]+)(?:[:@][^/]*)?$/.exec(fill(table(service).image ?? service, contexts))?.[1] ?? [],
  );
}

export function startsServer(stepName: string): boolean {
  return STARTS_SERVER.test(stepName);
}

/** Records what later steps lose by a command that is left to CI. */
export function noteLeft(needs: Needs, role: Role | 'service', text: string): void {
  if (role === 'clone') needs.blocked ??= 'It works on another repository or commit.';
  if (role === 'root' && /\bmount /.test(text)) needs.blocked ??= 'It needs what an earlier step mounts as root.';
  if (role === 'docker' && /^\S+ build\b/.test(text)) needs.testsNeed ??= 'what an earlier step builds with Docker';
  const starts = role === 'docker' ? /\b(?:up|start)\b| (?:-d|--detach)\b/ : /\b(?:service|systemctl)\b/;
  if (role === 'docker' || role === 'root') {
    if (starts.test(text)) needs.servers ??= STARTED;
    if (!/\bapt(?:-get)? /.test(text)) needs.mayStartServers = true;
  }
  const addsNothing = /\bapt(?:-get)? /.test(text) && packagesIn(text).every((name) => ON_RUNNER.test(name));
  if (role === 'alter' || role === 'build' || (role === 'root' && !addsNothing)) needs.skipped.push(text);
}

/** The servers that a test with these variables needs, if any. */
export function serversFor({ servers, mayStartServers }: Needs, variables: Variables): string | undefined {
  const connects = Object.values(variables).some((value) => /localhost|127\.0\.0\.1/.test(value));
  return servers ?? (mayStartServers && connects ? STARTED : undefined);
}

/** A program that the statements start, and that one of the job's `left` steps would have installed as root. */
export function systemProgram(statements: readonly string[], left: readonly string[]): string | undefined {
  const packages = left.flatMap(packagesIn);
  return (simpleCommands(statements.join('\n')) ?? [])
    .flatMap(({ words: [program = '', ...args] }) => (program === 'xargs' ? args.slice(0, 2) : [program]))
    .find((program) => packages.includes(program) && !ON_RUNNER.test(program));
}

function packagesIn(text: string): string[] {
  return (/\bapt(?:-get)? .*\binstall (.*)/.exec(text)?.[1]?.split(/\s+/) ?? []).filter((word) => /^\w/.test(word));
}
