import type { EnvironmentRules } from '../ecosystem.ts';

export const environment: EnvironmentRules = {
  programFolders: ['.config/composer/vendor/bin'],
  toolchains: ['php', 'composer'].map((name) => ({ name, action: 'shivammathur/setup-php' })),
  registries: { hosts: ['repo.packagist.org', 'packagist.org'] },
};
