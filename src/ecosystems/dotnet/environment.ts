import type { EnvironmentRules } from '../ecosystem.ts';

export const environment: EnvironmentRules = {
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
  registries: {
    hosts: ['api.nuget.org'],
    namedIn: Object.fromEntries(
      ['nuget.config', 'NuGet.config', 'NuGet.Config'].map((name) => [
        name,
        /<packageSources>[\s\S]*?<\/packageSources>/g,
      ]),
    ),
  },
};
