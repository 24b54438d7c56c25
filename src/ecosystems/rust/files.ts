import type { FileRules } from '../ecosystem.ts';
import { restoreRustTests } from './inline-tests.ts';
import { restoreCargoToml } from './manifest.ts';

export const files: FileRules = {
  extensions: ['.rs'],
  configuration: ['{.cargo/config*,.config/nextest.toml,{,.}{clippy,rustfmt}.toml}'],
  manifests: { 'Cargo.toml': restoreCargoToml },
  inlineTests: restoreRustTests,
};
