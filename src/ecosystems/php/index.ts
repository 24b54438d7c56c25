import type { Ecosystem } from '../ecosystem.ts';

export const php: Ecosystem = {
  name: 'php',
  commands: { tools: ['composer', 'phpunit'] },
};
