import type { FileRules } from '../ecosystem.ts';
import { withTomlKeys } from '../restoring.ts';
import { restoreRustTests } from './inline-tests.ts';
import { restoreCargoToml } from './manifest.ts';

const DEPENDENCY_KEYS = ['dependencies', 'dev-dependencies', 'build-dependencies', 'workspace.dependencies'];

export const files: FileRules = {
  extensions: ['.rs'],
  configuration: ['{.cargo/config*,.config/nextest.toml,{,.}{clippy,rustfmt}.toml}'],
  manifests: { 'Cargo.toml': restoreCargoToml },
  dependenciesOnly: { 'Cargo.toml': (before, after) => withTomlKeys(before, after, DEPENDENCY_KEYS) },
  inlineTests: restoreRustTests,
};
