import { type CiRules, line, versionOf } from '../ci-rules.ts';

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
  images: { php: 'php' },
  // The option sends the results to a web site.
  adapt: (command) => (command.includes('psalm') ? command.replace(/ --shepherd\S*/, '') : command),
};
