import { type Action, type CiRules, firstLine } from '../ci-rules.ts';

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
    run: inputs['bundler-cache'] === 'true' ? 'bundle install' : undefined,
    folder: inputs['working-directory'],
    ...(inputs['apt-get'] && { provides: `system packages (${inputs['apt-get']})` }),
  };
};

export const ci: CiRules = {
  actions: { 'ruby/setup-ruby': setupRuby, 'ruby/setup-ruby-pkgs': setupRuby },
  launcher: /^bundle exec /,
  roles: [
    [/^gem (?:push|yank)|^rake release/, 'publish'],
    [/^gem update --system/, 'root'],
    [/^bundle(?: install| --|$)/, 'install'],
    [/^bundle (?:config|update)|^gem (?:install|update)|^appraisal install/, 'install'],
    [/^(?:rubocop|standardrb) .*(?:-[aA]\b|--auto-?correct|--fix)/, 'rewrite'],
    [/^(?:rake )?(?:rubocop|standard(?:rb)?|brakeman|steep|srb|yard)\b/, 'lint'],
    [/^(?:rspec|cucumber|rails test)\b|^rake(?: default)?$/, 'test'],
    [/^gem build|^rake compile$/, 'build'],
  ],
  programs: { ruby: 'ruby', bundle: 'ruby', gem: 'ruby' },
  images: { ruby: 'ruby' },
};
