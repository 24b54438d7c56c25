import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const php: Ecosystem = {
  name: 'php',
  commands: { tools: ['composer', 'phpunit'] },
  environment,
};
