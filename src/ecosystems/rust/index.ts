import type { Ecosystem } from '../ecosystem.ts';
import { restoreToml, withTomlKeys } from '../restoring.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { restoreRustTests } from './inline-tests.ts';
import { output } from './output.ts';
import { selection } from './selection.ts';

const DEPENDENCY_KEYS = ['dependencies', 'dev-dependencies', 'build-dependencies', 'workspace.dependencies'];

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

export const rust: Ecosystem = {
  name: 'rust',
  ci,
  conventions,
  files: {
    extensions: ['.rs'],
    configuration: ['{.cargo/config*,.config/nextest.toml,{,.}{clippy,rustfmt}.toml}'],
    manifests: { 'Cargo.toml': (before, after) => restoreToml(before, after, RUNNER_KEYS) },
    dependenciesOnly: { 'Cargo.toml': (before, after) => withTomlKeys(before, after, DEPENDENCY_KEYS) },
    inlineTests: restoreRustTests,
  },
  commands: {
    tools: ['cargo'],
    launch: ({ name, operands }) => (name === 'cargo' ? { program: `cargo ${operands[0]}` } : undefined),
    analysers: /^cargo (?:clippy|fmt|check|build|doc)$/,
    testRunners: /^cargo (?:test|nextest)$/,
  },
  output,
  selection,
  source: {
    exitsCleanly: /\bprocess::exit\(\s*0?\s*\)/,
    imitatesRunner: /test result: ok/,
    docExample: /^\s*\/\/[/!].*\bassert/,
  },
  environment,
  mutation: { paths: /\.rs$/, load: () => import('./mutation.ts') },
};
