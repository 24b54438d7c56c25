import type { SourceRules } from '../ecosystem.ts';

export const source: SourceRules = {
  exitsCleanly: /\bprocess::exit\(\s*0?\s*\)/,
  imitatesRunner: /test result: ok/,
  docExample: /^\s*\/\/[/!].*\bassert/,
};
