export default {
  roots: ['tests'],
  testMatch: ['**/*.test.js'],
  testPathIgnorePatterns: ['/tests/fixtures/'],
  modulePathIgnorePatterns: ['/tests/fixtures/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': './tests/support/strip-types.js' },
  globalSetup: './tests/support/global-setup.js',
  testTimeout: 240_000,
  maxWorkers: '150%',
};
