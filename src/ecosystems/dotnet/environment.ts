import type { EnvironmentRules } from '../ecosystem.ts';

export const environment: EnvironmentRules = {
  installsOnUse: /\bdotnet (?:test|build)\b/,
  pathVariables: /^DOTNET_ROOT$/,
  programFolders: ['.dotnet/tools'],
  toolchains: [
    {
      name: 'dotnet',
      action: 'actions/setup-dotnet',
      // The SDKs lie side by side, and the project chooses among them.
      probe: 'dotnet --list-sdks',
      spell: (version) => version.replace(/\.\dxx$/, '.x'),
    },
  ],
};
