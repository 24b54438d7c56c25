import type { EnvironmentRules } from '../ecosystem.ts';
import { keepLines } from '../keep-lines.ts';

const pip = keepLines(/^\s*(?:\[|(?:(?:extra-)?index-url|trusted-host|cert|proxy|timeout|find-links)\s*[=:]|https?:)/);

export const environment: EnvironmentRules = {
  pathVariables: /^(?:REQUESTS_CA_BUNDLE|PIP_(?:CERT|FIND_LINKS)|PYENV_ROOT)$/,
  settings:
    /^(?:PIP_(?:(?:EXTRA_)?INDEX_URL|TRUSTED_HOST|DEFAULT_TIMEOUT)|UV_(?:DEFAULT_INDEX|INDEX_URL)|PYENV_VERSION)$/i,
  homeToolchains: { PYENV_ROOT: '.pyenv' },
  versionManagers: ['.pyenv', '.rye', '.pixi', '.venv'],
  programFolders: ['.venv/bin'],
  variables: () => ({
    // Bytecode is keyed by size and second, so a quick edit can leave the old code running.
    PYTHONDONTWRITEBYTECODE: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  }),
  caches: ['.cache/pip', '.cache/uv'],
  mirrors: [
    { path: '.config/pip/pip.conf', filter: pip },
    { path: '.pip/pip.conf', filter: pip },
  ],
};
