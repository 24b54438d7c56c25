import { join } from 'node:path';
import { type Ecosystem, withVariables } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { output } from './output.ts';
import { toolchains } from './toolchain.ts';

/** Rake may start RSpec, Minitest or test-unit. */
const throughVariables = withVariables(/\b(?:rake|rspec)(?: |$)/m, {
  SPEC_OPTS: '--format documentation',
  TESTOPTS: '-v',
});

export const ruby: Ecosystem = {
  name: 'ruby',
  ci,
  conventions,
  files: {
    extensions: ['.rb'],
    configuration: ['{Rakefile,.rspec,.simplecov,.rubocop*.yml,.standard.yml}'],
    generated: ['.bundle'],
  },
  commands: {
    tools: ['bundle', 'rake', 'rspec'],
    wrappers: /^bundle$/,
    interpreters: /^ruby$/,
    launch: ({ name, operands }) => (name === 'rails' ? { program: `rails ${operands[0]}` } : undefined),
    analysers: /^(?:rubocop|standardrb|brakeman|steep|srb)$/,
    testRunners: /^(?:rspec|rails test)$/,
    withTestNames: (command) => throughVariables(command.replace(/\brails test$|\bruby .* --$/m, '$& -v')),
  },
  output,
  environment: {
    pathVariables: /^RBENV_ROOT$/,
    settings: /^RBENV_VERSION$/,
    homeToolchains: { RBENV_ROOT: '.rbenv' },
    versionManagers: ['.rbenv'],
    programFolders: ['.gem/bin'],
    variables: (home) => ({ GEM_HOME: join(home, '.gem') }),
    toolchains,
    registries: { hosts: ['rubygems.org', 'index.rubygems.org'], namedIn: { Gemfile: /^\s*source\b[^#\n]*/gm } },
  },
};
