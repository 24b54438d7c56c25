import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { ProxyAddress } from '../ecosystems/ecosystem.ts';
import { collect, matcher } from '../ecosystems/rules.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Variables that name a file or folder which builds need to read. */
export const isPathVariable = matcher(
  ({ environment }) => environment?.pathVariables,
  /^(?:SSL_CERT_(?:FILE|DIR)|CURL_CA_BUNDLE|GIT_SSL_CAINFO|ASDF_DATA_DIR|RUNNER_TOOL_CACHE|LD_LIBRARY_PATH|PKG_CONFIG_PATH|CHROME_BIN|(?:CHROME|EDGE|GECKO)WEBDRIVER)$/,
);

const isSetting = matcher(
  ({ environment }) => environment?.settings,
  /^(?:PATH|LANG|LC_\w+|TZ|USER|(?:https?|all|no)_proxy|RUNNER_TRACKING_ID)$/i,
);

/** Toolchains that look for themselves under `HOME`, which commands get a private one of. */
const HOME_TOOLCHAINS: [string, string][] = [
  ['ASDF_DATA_DIR', '.asdf'],
  ...collect(({ environment }) => Object.entries(environment?.homeToolchains ?? {})),
];
const PROGRAM_FOLDERS = [...collect(({ environment }) => environment?.programFolders), '.local/bin'];
const SYSTEMS: Partial<Record<string, string>> = { darwin: 'macOS', win32: 'Windows' };
const FIXED_VARIABLES = collect(({ environment }) => environment?.variables);

/** What only the models' own commands get. A check gets nothing that CI would not give it. */
export const AGENT_VARIABLES: Readonly<Record<string, string>> = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  ...Object.fromEntries(collect(({ environment }) => Object.entries(environment?.agentVariables ?? {}))),
};

/** The folders that start the PATH: where a command's own installs go, and then the shims. */
export function programFolders({ home, shims }: Record<'home' | 'shims', string>): string[] {
  return [...PROGRAM_FOLDERS.map((folder) => join(home, folder)), shims];
}

/** The host's variables that say how to reach tools and the network, and nothing else. */
export function toolVariables(host: Environment): Record<string, string> {
  const kept = Object.entries(host).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && (isPathVariable(entry[0]) || isSetting(entry[0])),
  );
  const inHome = HOME_TOOLCHAINS.map(([name, folder]) => [name, join(host.HOME ?? '/', folder)] as const);
  return Object.fromEntries([...inHome.filter(([, folder]) => existsSync(folder)), ...kept]);
}

export function withoutUrlCredentials(text: string): string {
  return text.replace(/(\w:\/\/)[^\s/]*@/g, '$1');
}

/** What untrusted commands get: no password even in a proxy's URL, unless `passed` names the variable. */
export function commandEnvironment(
  host: Environment,
  passed: readonly string[],
  folders: Record<'checkout' | 'home' | 'temp' | 'shims', string>,
): Record<string, string | undefined> {
  const { home, temp } = folders;
  const tools = Object.entries(toolVariables(host)).map(([name, value]) => [name, withoutUrlCredentials(value)]);
  const hasProxy = Object.keys(host).some((name) => /^(?:https?|all)_proxy$/i.test(name));
  // An engine's proxy and a test's own server are on loopback.
  const direct = [host.no_proxy ?? host.NO_PROXY, '127.0.0.1,localhost'].filter(Boolean).join();
  return {
    LANG: 'C.UTF-8',
    ...Object.fromEntries(tools),
    PATH: [...programFolders(folders), host.PATH].join(delimiter),
    ...(hasProxy && { no_proxy: direct, NO_PROXY: direct }),
    HOME: home,
    TMPDIR: temp,
    // A comparison's script is also run by hand, and only a comparison gets a folder whose pictures are kept.
    GOAL_EVIDENCE: temp,
    CI: 'true',
    ...Object.fromEntries(FIXED_VARIABLES.flatMap((variables) => Object.entries(variables(home)))),
    ...Object.fromEntries(passed.map((name) => [name, host[name]]).filter(([, value]) => value !== undefined)),
    ...runnerVariables(folders),
  };
}

/** The variables that point commands at the proxy. They replace the runner's own, whose proxy commands cannot reach. */
export function proxyVariables(proxy: ProxyAddress): Environment {
  const usual = { http_proxy: proxy.url, https_proxy: proxy.url, all_proxy: undefined, no_proxy: proxy.direct.join() };
  const inCapitals = Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value]);
  const ofTools = collect(({ environment }) => Object.entries(environment?.proxied?.(proxy).variables ?? {}));
  return { ...usual, ...Object.fromEntries([...inCapitals, ...ofTools]) };
}

export function runnerFiles(home: string): Record<`GITHUB_${'ENV' | 'PATH' | 'OUTPUT' | 'STEP_SUMMARY'}`, string> {
  return {
    GITHUB_ENV: join(home, '.github-env'),
    GITHUB_PATH: join(home, '.github-path'),
    GITHUB_OUTPUT: join(home, '.github-output'),
    GITHUB_STEP_SUMMARY: join(home, '.github-summary'),
  };
}

/** Private stand-ins for what a workflow's steps expect of a runner. The job's own files are never named. */
function runnerVariables(folders: Record<'checkout' | 'home' | 'temp', string>): Record<string, string> {
  return {
    ...runnerFiles(folders.home),
    GITHUB_WORKSPACE: folders.checkout,
    RUNNER_TEMP: folders.temp,
    RUNNER_OS: SYSTEMS[process.platform] ?? 'Linux',
    RUNNER_ARCH: process.arch.toUpperCase(),
  };
}

/** The `NAME=value` lines and `NAME<<END` blocks of a `GITHUB_ENV` file. */
export function readAssignments(text: string): [string, string][] {
  const lines = text.split(/\r?\n/);
  const assignments: [string, string][] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, name, operator, rest = ''] = /^(.+?)(=|<<)(.*)$/.exec(lines[at] ?? '') ?? [];
    if (!name) continue;
    const end = operator === '=' ? at : lines.indexOf(rest, at + 1);
    if (end < 0) break;
    assignments.push([name, operator === '=' ? rest : lines.slice(at + 1, end).join('\n')]);
    at = end;
  }
  return assignments;
}
