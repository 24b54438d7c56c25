import { parse } from 'jsonc-parser';
import type { CommandRules } from '../ecosystem.ts';
import type { Project, Script } from '../project.ts';
import { valueAt } from '../restoring.ts';

export const commands: CommandRules = {
  tools: ['composer', 'phpunit'],
  interpreters: /^php$/,
  fileOptions: /^--(?:configuration|bootstrap)$/,
  scriptRunner: {
    programs: /^composer$/,
    scripts: async (names, project, resolve) => {
      const found = await composerScripts(names, project, resolve('composer.json') ?? '');
      // `composer exec phpunit` starts a program.
      return found.length > 0 ? found : [{ text: names.join(' ') }];
    },
  },
  analysers: /^(?:phpstan|psalm|phpcs|php-cs-fixer|pint|parallel-lint)$/,
  testRunners: /^(?:simple-)?phpunit$/,
  withTestNames: (command) =>
    /--(?:testdox|printer|teamcity|no-output)/.test(command)
      ? command
      : command.replace(/(?<=(?:^|&& |\bphp )(?:\w+=\S* )*(?:[\w./]*\/)?(?:simple-)?)phpunit(?= |$)/gm, '$& --testdox'),
};

/** The named scripts of a `composer.json`, as shell text. */
async function composerScripts(names: readonly string[], project: Project, path: string): Promise<Script[]> {
  return Object.entries(valueAt(parse(await project.read(path)), ['scripts']) ?? {})
    .filter(([name]) => names.includes(name))
    .map(([name, lines]) => ({
      id: `${path}#${name}`,
      text: [lines]
        .flat()
        .join('\n')
        .replace(/^@(?=php |composer )/gm, '')
        .replace(/^@/gm, 'composer '),
    }));
}
