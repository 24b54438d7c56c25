import { join } from 'node:path';
import type { EnvironmentRules } from '../ecosystem.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^RBENV_ROOT$/,
  settings: /^RBENV_VERSION$/,
  homeToolchains: { RBENV_ROOT: '.rbenv' },
  versionManagers: ['.rbenv'],
  programFolders: ['.gem/bin'],
  variables: (home) => ({ GEM_HOME: join(home, '.gem') }),
  toolchains: [
    {
      name: 'ruby',
      action: 'ruby/setup-ruby',
      spell: (version) => version.replace(/^ruby-?/, ''),
      installations: ['"$RUNNER_TOOL_CACHE"/Ruby/*/*', '"$RBENV_ROOT"/versions/*', '"$ASDF_DATA_DIR"/installs/ruby/*'],
    },
  ],
  registries: { hosts: ['rubygems.org', 'index.rubygems.org'], namedIn: { Gemfile: /^\s*source\b[^#\n]*/gm } },
};
