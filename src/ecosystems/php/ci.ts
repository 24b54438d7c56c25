import { posix } from 'node:path';
import { type CiRules, line, versionOf } from '../ci-rules.ts';
import type { Project, Script } from '../project.ts';
import { composerScripts } from './commands.ts';

export const ci: CiRules = {
  actions: {
    'shivammathur/setup-php': async (call) => {
      const listed = (call.inputs.tools ?? '').split(/[\s,]+/).filter((tool) => tool !== '' && tool !== 'none');
      const tools = listed.map((tool) => ({ name: tool.replace(/:.*/, ''), version: tool.split(':')[1] }));
      return { tools: [{ name: 'php', version: await versionOf(call, 'php') }, ...tools] };
    },
    'ramsey/composer-install': ({ inputs }) => {
      const versions = inputs['dependency-versions'] ?? 'locked';
      const command = versions === 'locked' ? 'composer install' : 'composer update';
      return {
        run: line(command, versions === 'lowest' && '--prefer-lowest --prefer-stable', inputs['composer-options']),
        folder: inputs['working-directory'],
      };
    },
  },
  launcher: /^(?:php(?: -d ?\S+)*|composer exec(?: --)?) (?!-)/,
  roles: [
    [/^psalm.* --shepherd|^php-coveralls|^ocular/, 'publish'],
    [/^composer (?:show|info|config (?:cache-\S+)$)/, 'none'],
    [/^composer (?:global|bin|self-update)|^simple-phpunit install/, 'install'],
    [/^composer (?:require|remove|config)/, 'alter'],
    [/^composer (?:install|update|i|u)\b/, 'dependencies'],
    [/^(?:php-cs-fixer(?:\.phar)? fix|rector|composer normalize)(?!.*--dry-run)|^pint(?!.*--test)|^phpcbf/, 'rewrite'],
    [
      /^(?:phpstan|psalm|phpcs|php-cs-fixer|pint|rector|parallel-lint)\b|^composer (?:validate|audit|normalize)/,
      'lint',
    ],
    [/^(?:phpunit|simple-phpunit|pest|paratest|behat|phpspec)\b|^artisan test/, 'test'],
  ],
  programs: { php: 'php', composer: 'composer' },
  images: { php: 'php' },
  // The option sends the results to a web site.
  adapt: (command) => (command.includes('psalm') ? command.replace(/ --shepherd\S*/, '') : command),
  scripts,
};

async function scripts([program, ...args]: readonly string[], folder: string, project: Project): Promise<Script[]> {
  return program === 'composer' ? composerScripts(args, project, posix.join(folder, 'composer.json')) : [];
}
