import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';

export const php: Ecosystem = {
  name: 'php',
  ci,
  commands: { tools: ['composer', 'phpunit'] },
};
