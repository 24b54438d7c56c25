import { join } from 'node:path';
import type { EnvironmentRules } from '../ecosystem.ts';
import { toolchains } from './toolchain.ts';

const ADDRESS = /^\s*(?:(?:@[\w.-]+:)?registry|(?:https-|no)?proxy|cafile|strict-ssl|nodedir)\s*=/;
const LOGIN = /^\s*\/\/\S+:(?:_authToken|_auth|_password|username)\s*=\s*"?\$\{(\w+)\??\}"?\s*$/;

/** Corepack puts the package managers beside itself unless it is told a folder, and Node 25 comes without it. */
const COREPACK = `
program=$(real corepack 2>/dev/null) || { npm install --global corepack >&2 && program=$(real corepack); } || exit
case "$*" in
  *--install-directory*) ;;
  enable* | disable*) mkdir -p "$home/.corepack" && set -- "$@" --install-directory "$home/.corepack" ;;
esac
exec "$program" "$@"`;

const NODE_CACHES = ['.npm/_cacache', '.cache/yarn', '.yarn/berry/cache', '.cache/pnpm-store', '.cache/node/corepack'];
/** Where test runners keep the browsers that they download. */
const BROWSER_CACHES = ['.cache/ms-playwright', '.cache/Cypress', '.cache/puppeteer'];

export const environment: EnvironmentRules = {
  pathVariables: /^(?:NODE_EXTRA_CA_CERTS|VOLTA_HOME|NVM_DIR)$/,
  settings:
    /^(?:npm_config_registry|COREPACK_(?:NPM_REGISTRY|INTEGRITY_KEYS|ENABLE_\w+)|YARN_NPM_REGISTRY_SERVER|NODEJS_ORG_MIRROR)$/i,
  homeToolchains: { VOLTA_HOME: '.volta' },
  versionManagers: ['.nodenv', '.nvm', '.volta', '.bun', '.deno'],
  credentials: ['.npmrc'],
  programFolders: ['.corepack', '.local/share/pnpm', '.local/share/pnpm/bin', '.bun/bin', '.deno/bin'],
  variables: (home) => ({ NPM_CONFIG_PREFIX: join(home, '.local'), PNPM_HOME: join(home, '.local/share/pnpm') }),
  // The home is another mount than the checkout, so pnpm would put its store among the project's files.
  homeFiles: (home) => ({
    '.config/pnpm/rc': `store-dir=${join(home, '.cache/pnpm-store')}`,
    '.config/pnpm/config.yaml': `storeDir: ${JSON.stringify(join(home, '.cache/pnpm-store'))}`,
  }),
  shims: [{ when: 'npm', programs: ['corepack'], script: COREPACK }],
  toolchains,
  runnerCaches: /^tmp\/(?:jest_|node-compile-cache|v8-compile-cache|tsx-)|(?:^home\/\.npm|\/\.tap)(?:\/|$)/,
  bookkeeping: /^\.npm\/_(?:logs|update-notifier-last-checked)$/,
  caches: [...NODE_CACHES, ...BROWSER_CACHES],
  proxied: ({ url, direct }) => ({
    variables: {
      npm_config_proxy: url,
      npm_config_https_proxy: url,
      npm_config_noproxy: direct.join(),
      YARN_HTTP_PROXY: url,
      YARN_HTTPS_PROXY: url,
      NODE_USE_ENV_PROXY: '1',
    },
  }),
  mirrors: [{ path: '.npmrc', variable: 'NPM_CONFIG_USERCONFIG', filter: keepRegistries }],
  registries: {
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com'],
    namedIn: {
      '.npmrc': /^\s*(?:@[\w.-]+:)?registry\s*=.*/gm,
      '.yarnrc': /^\s*"?(?:@[\w.-]+:)?registry\b.*/gm,
      '.yarnrc.yml': /^\s*npmRegistryServer:.*/gm,
    },
    launchers: /\b(?:npx|bunx|pnpx|npm exec|(?:pnpm|yarn) dlx)\b/,
    preferCache: { npm_config_prefer_offline: 'true', pnpm_config_prefer_offline: 'true' },
    // A registry tells a stranger that a private package of a scope does not exist.
    wantsLogin: /\bE40[13]\b|ENEEDAUTH|ERR_PNPM_FETCH_40[13]|YN0041|404\b.*\/@[\w.-]+(?:%2f|\/)/i,
  },
};

function keepRegistries(text: string, passed: readonly string[]): string {
  return text
    .split('\n')
    .filter((line) => ADDRESS.test(line) || passed.includes(LOGIN.exec(line)?.[1] ?? ''))
    .join('\n');
}
