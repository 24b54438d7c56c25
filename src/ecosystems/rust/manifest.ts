import { restoreToml } from '../restoring.ts';

const RUNNER_KEYS = [
  'test',
  'bench',
  'lints',
  'package.autotests',
  'lib.test',
  'lib.doctest',
  'lib.harness',
  'profile.test',
  'workspace.lints',
  'workspace.default-members',
];

export function restoreCargoToml(before: string, after: string): string {
  return restoreToml(before, after, RUNNER_KEYS);
}
