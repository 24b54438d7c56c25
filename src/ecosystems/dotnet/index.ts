import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';

export const dotnet: Ecosystem = {
  name: 'dotnet',
  ci,
  commands: { tools: ['dotnet'] },
  environment: { pathVariables: /^DOTNET_ROOT$/ },
};
