import type { OutputRules } from '../ecosystem.ts';
import { readMinitest, readTestUnit } from './minitest.ts';
import { readRspec } from './rspec.ts';

export const output: OutputRules = {
  readers: [readRspec, readMinitest, readTestUnit],
  missingDependency: { pattern: /cannot load such file -- (\w[\w-]*)/, installer: 'gem install' },
  missingName: /undefined method [`'](\w+)|uninitialized constant (?:\w+::)*(\w+)/,
  staleLock: /lockfile can't be updated because|after changing\s+your Gemfile/,
  failureStart: /Failures:$|(?:\d+\) )?(?:Failure|Error):/,
  noise: /\S+#.* = [\d.]+ s = \./,
  missingScript: /Don't know how to build task/,
};
