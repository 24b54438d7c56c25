import type { Ecosystem } from '../ecosystem.ts';

export const cmake: Ecosystem = {
  name: 'cmake',
  commands: { tools: ['cmake', 'ctest'] },
};
