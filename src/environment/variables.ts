import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Variables that name a file or folder which builds need to read. */
export const PATH_VARIABLES =
  /^(?:SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|(?:CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO|CARGO_HTTP_CAINFO|PIP_(?:CERT|FIND_LINKS)|JAVA_HOME\w*|GOROOT\w*|RUSTUP_HOME|PYENV_ROOT|ASDF_DATA_DIR|VOLTA_HOME|NVM_DIR|DOTNET_ROOT|ANDROID_HOME|RUNNER_TOOL_CACHE|LD_LIBRARY_PATH|PKG_CONFIG_PATH)$/;

const SETTINGS =
  /^(?:PATH|LANG|LC_\w+|TZ|USER|(?:https?|all|no)_proxy|npm_config_registry|COREPACK_NPM_REGISTRY|YARN_NPM_REGISTRY_SERVER|PIP_(?:(?:EXTRA_)?INDEX_URL|TRUSTED_HOST|DEFAULT_TIMEOUT)|UV_(?:DEFAULT_INDEX|INDEX_URL)|GO(?:PROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)|RUSTUP_(?:TOOLCHAIN|DIST_SERVER)|PYENV_VERSION|RUNNER_TRACKING_ID)$/i;

/** Toolchains that look for themselves under `HOME`, which commands get a private one of. */
const HOME_TOOLCHAINS = { RUSTUP_HOME: '.rustup', PYENV_ROOT: '.pyenv', ASDF_DATA_DIR: '.asdf', VOLTA_HOME: '.volta' };

/** The host's variables that say how to reach tools and the network, and nothing else. */
export function toolVariables(host: Environment): Record<string, string> {
  const kept = Object.entries(host).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && (PATH_VARIABLES.test(entry[0]) || SETTINGS.test(entry[0])),
  );
  const found = Object.entries(HOME_TOOLCHAINS)
    .map(([name, folder]): [string, string] => [name, join(host.HOME ?? '/', folder)])
    .filter(([, folder]) => existsSync(folder));
  return Object.fromEntries([...found, ...kept]);
}

export function withoutUrlCredentials(text: string): string {
  return text.replace(/(\w:\/\/)[^\s/]*@/g, '$1');
}

/** What untrusted commands get: no password even in a proxy's URL, unless `passed` names the variable. */
export function commandEnvironment(
  host: Environment,
  passed: readonly string[],
  { home, temp }: { home: string; temp: string },
): Record<string, string | undefined> {
  const tools = Object.entries(toolVariables(host)).map(([name, value]) => [name, withoutUrlCredentials(value)]);
  return {
    LANG: 'C.UTF-8',
    ...Object.fromEntries(tools),
    PATH: [join(home, '.venv/bin'), join(home, '.local/bin'), host.PATH].join(delimiter),
    // An engine's proxy and a test's own server are on loopback.
    ...Object.fromEntries(
      ['no_proxy', 'NO_PROXY'].map((name) => [
        name,
        [host.no_proxy ?? host.NO_PROXY, '127.0.0.1,localhost'].filter(Boolean).join(),
      ]),
    ),
    HOME: home,
    TMPDIR: temp,
    // Java takes the home folder from the password file, not from HOME.
    MAVEN_OPTS: `-Duser.home=${home}`,
    GRADLE_USER_HOME: join(home, '.gradle'),
    CI: 'true',
    TERM: 'dumb',
    NO_COLOR: '1',
    PAGER: 'cat',
    GIT_EDITOR: 'true',
    GIT_TERMINAL_PROMPT: '0',
    // Bytecode is keyed by size and second, so a quick edit can leave the old code running.
    PYTHONDONTWRITEBYTECODE: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    npm_config_update_notifier: 'false',
    ...Object.fromEntries(passed.map((name) => [name, host[name]]).filter(([, value]) => value !== undefined)),
  };
}
