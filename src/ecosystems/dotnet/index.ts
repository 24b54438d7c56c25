import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const dotnet: Ecosystem = {
  name: 'dotnet',
  commands: { tools: ['dotnet'] },
  environment,
};
