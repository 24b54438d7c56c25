import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';

export const cmake: Ecosystem = {
  name: 'cmake',
  ci,
  commands: { tools: ['cmake', 'ctest'] },
};
