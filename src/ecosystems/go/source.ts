import type { SourceRules } from '../ecosystem.ts';

export const source: SourceRules = {
  exitsCleanly: /\b(?:os|syscall)\.Exit\(\s*0?\s*\)/,
  imitatesRunner: /--- PASS/,
  touchesRunner: /\btesting\.Testing\(\)/,
};
