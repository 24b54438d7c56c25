import { type Action, type CiRules, line } from '../ci-rules.ts';

const setupRuby: Action = ({ inputs }) => {
  const stated = inputs['ruby-version'];
  const isFile = stated === undefined || stated === 'default' || stated.startsWith('.');
  return {
    tools: [{ name: 'ruby', version: isFile ? undefined : stated.replace(/^ruby$/, 'latest') }],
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
