import { type Action, type CiRules, firstLine, line } from '../ci-rules.ts';

const setupRuby: Action = async ({ inputs, project }) => {
  const stated = inputs['ruby-version'];
  const isFile = stated === undefined || stated === 'default' || stated.startsWith('.');
  const listed = /^ruby +(\S+)/m.exec(await project.read('.tool-versions'))?.[1];
  return {
    tools: [
      {
        name: 'ruby',
        version: isFile
          ? (firstLine(await project.read('.ruby-version')) ?? listed)
          : stated.replace(/^ruby$/, 'latest'),
      },
    ],
    run: [
      inputs['apt-get'] && line('apt-get install', inputs['apt-get']),
      inputs['bundler-cache'] === 'true' && 'bundle install',
    ]
      .filter(Boolean)
      .join('\n'),
    folder: inputs['working-directory'],
  };
};

export const ci: CiRules = {
  actions: { 'ruby/setup-ruby': setupRuby, 'ruby/setup-ruby-pkgs': setupRuby },
  images: { ruby: 'ruby' },
};
