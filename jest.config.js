export default {
  roots: ['tests'],
  testMatch: ['**/*.test.js'],
  // tests/real needs the network and other languages' toolchains.
  testPathIgnorePatterns: ['/tests/fixtures/', ...(process.env.RUNNERS === 'real' ? [] : ['/tests/real/'])],
  modulePathIgnorePatterns: ['/tests/fixtures/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': './tests/support/strip-types.js' },
  globalSetup: './tests/support/global-setup.js',
  testTimeout: 240_000,
  maxWorkers: '150%',
};
