import { type CommandRules, withVariables } from '../ecosystem.ts';

export const commands: CommandRules = {
  tools: ['dotnet'],
  launch: ({ name, operands }) => (name === 'dotnet' ? { program: `dotnet ${operands[0]}` } : undefined),
  analysers: /^dotnet (?:build|format|restore|pack)$/,
  testRunners: /^dotnet test$/,
  // MSBuild reads properties from variables. Microsoft.Testing.Platform ignores this one, but would refuse an option.
  withTestNames: withVariables(/\bdotnet test\b/, { VSTestVerbosity: 'normal' }),
};
