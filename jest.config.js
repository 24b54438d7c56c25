import { availableParallelism } from 'node:os';

export default {
  roots: ['tests'],
  testMatch: ['**/*.test.js'],
  testPathIgnorePatterns: [
    '/tests/fixtures/',
    ...(process.env.TESTS === 'all' ? [] : ['\\.slow\\.test\\.js$']),
    // These need the network and other languages' toolchains.
    ...(process.env.RUNNERS === 'real' ? [] : ['/tests/real/']),
  ],
  modulePathIgnorePatterns: ['/tests/fixtures/'],
  transform: { '\\.test\\.js$': './tests/support/import-test.js' },
  globalSetup: './tests/support/global-setup.js',
  testEnvironment: './tests/support/environment.js',
  testSequencer: './tests/support/sequencer.js',
  testTimeout: 240_000,
  // Much of a test is waiting for a process, so more workers than cores keep them busy.
  maxWorkers: availableParallelism() + 2,
  // A process takes longer to start from a large one, and the tests start thousands.
  workerIdleMemoryLimit: '500MB',
};
