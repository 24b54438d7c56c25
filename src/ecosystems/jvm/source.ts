import type { SourceRules } from '../ecosystem.ts';

export const source: SourceRules = {
  exitsCleanly: /\b(?:System\.exit|\.halt)\(\s*0?\s*\)/,
  imitatesRunner: /Tests run:/,
};
