import type { OutputRules } from '../ecosystem.ts';
import { readMinitest, readTestUnit } from './minitest.ts';
import { readRspec } from './rspec.ts';

export const output: OutputRules = {
  readers: [readRspec, readMinitest, readTestUnit],
  failureStart: /Failures:$|(?:\d+\) )?(?:Failure|Error):/,
  noise: /\S+#.* = [\d.]+ s = \./,
  missingScript: /Don't know how to build task/,
};
