import { type CommandRules, withVariables } from '../ecosystem.ts';

/** Rake may start RSpec, Minitest or test-unit. */
const throughVariables = withVariables(/\b(?:rake|rspec)(?: |$)/m, {
  SPEC_OPTS: '--format documentation',
  TESTOPTS: '-v',
});

export const commands: CommandRules = {
  tools: ['bundle', 'rake', 'rspec'],
  wrappers: /^bundle$/,
  interpreters: /^ruby$/,
  launch: ({ name, operands }) => (name === 'rails' ? { program: `rails ${operands[0]}` } : undefined),
  analysers: /^(?:rubocop|standardrb|brakeman|steep|srb)$/,
  testRunners: /^(?:rspec|rails test)$/,
  withTestNames: (command) => throughVariables(command.replace(/\brails test$|\bruby .* --$/m, '$& -v')),
};
