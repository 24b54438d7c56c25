import type { EnvironmentRules } from '../ecosystem.ts';
import { keepLines } from '../keep-lines.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^(?:NODE_EXTRA_CA_CERTS|VOLTA_HOME|NVM_DIR)$/,
  settings: /^(?:npm_config_registry|COREPACK_NPM_REGISTRY|YARN_NPM_REGISTRY_SERVER)$/i,
  homeToolchains: { VOLTA_HOME: '.volta' },
  versionManagers: ['.nodenv', '.nvm', '.volta', '.bun', '.deno'],
  credentials: ['.npmrc'],
  variables: () => ({ npm_config_update_notifier: 'false' }),
  caches: ['.npm/_cacache', '.cache/yarn'],
  mirrors: [
    {
      path: '.npmrc',
      variable: 'NPM_CONFIG_USERCONFIG',
      filter: keepLines(/^\s*(?:(?:@[\w.-]+:)?registry|(?:https-|no)?proxy|cafile|strict-ssl|nodedir)\s*=/),
    },
  ],
};
