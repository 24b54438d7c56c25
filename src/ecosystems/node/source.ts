import type { SourceRules } from '../ecosystem.ts';

export const source: SourceRules = {
  exitsCleanly: /\bprocess\.(?:exit|reallyExit)\(\s*0?\s*\)|\bexitCode\s*=\s*0/,
  imitatesRunner: /\d+ pass(?:ed|ing)|[#ℹ] pass|\bok \d+ -/,
  touchesRunner:
    /JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\b(?:assert|Assertion\.prototype)\.\w+\s*=[^=]|\bglobal(?:This)?\.(?:expect|test|it|describe)\s*=[^=]|\bexpect\.(?:extend|addEqualityTesters)\(/,
};
