import type { CommandRules } from '../ecosystem.ts';

export const commands: CommandRules = {
  tools: ['cargo'],
  launch: ({ name, operands }) => (name === 'cargo' ? { program: `cargo ${operands[0]}` } : undefined),
  analysers: /^cargo (?:clippy|fmt|check|build|doc)$/,
  testRunners: /^cargo (?:test|nextest)$/,
};
