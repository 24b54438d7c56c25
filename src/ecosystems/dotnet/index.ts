import { type Ecosystem, withVariables } from '../ecosystem.ts';
import { uses } from '../toolchain.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { output } from './output.ts';

export const dotnet: Ecosystem = {
  name: 'dotnet',
  ci,
  conventions,
  files: {
    extensions: ['.cs', '.fs', '.vb'],
    configuration: [
      '{*.runsettings,xunit.runner.json,testconfig.json,.globalconfig,Directory.Build.{props,targets,rsp}}',
    ],
    tests: ['*{.Test,Tests}/**', '*{Test,Tests}.{cs,fs,vb}', '*{Test,Tests,Specs}.{cs,fs,vb}proj', '*.verified.*'],
    lockFiles: /(?:packages\.lock\.json|Directory\.Packages\.props)$/,
    // `bin` and `obj` are ordinary names in other languages.
    generated: ['TestResults'],
  },
  commands: {
    tools: ['dotnet'],
    launch: ({ name, operands }) => (name === 'dotnet' ? { program: `dotnet ${operands[0]}` } : undefined),
    analysers: /^dotnet (?:build|format|restore|pack)$/,
    testRunners: /^dotnet test$/,
    // MSBuild reads properties from variables. Microsoft.Testing.Platform ignores this one, but would refuse an option.
    withTestNames: withVariables(/\bdotnet test\b/, { VSTestVerbosity: 'normal' }),
  },
  output,
  environment: {
    pathVariables: /^DOTNET_ROOT$/,
    programFolders: ['.dotnet/tools'],
    toolchains: [
      {
        name: 'dotnet',
        step: uses('actions/setup-dotnet@v5', 'dotnet-version'),
        // The SDKs lie side by side, and the project chooses among them.
        probe: 'dotnet --list-sdks',
        spell: (version) => version.replace(/\.\dxx$/, '.x'),
        conda: ['dotnet'],
        adaptConda: 'ln -sf "$PREFIX/lib/dotnet/dotnet" "$TOOL/bin/"\necho "export DOTNET_ROOT=$PREFIX/lib/dotnet"',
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
  },
};
