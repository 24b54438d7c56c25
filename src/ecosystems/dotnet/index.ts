import type { Ecosystem } from '../ecosystem.ts';

export const dotnet: Ecosystem = {
  name: 'dotnet',
  commands: { tools: ['dotnet'] },
  environment: { pathVariables: /^DOTNET_ROOT$/ },
};
