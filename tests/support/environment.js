import { pathToFileURL } from 'node:url';
import { expect } from 'expect';
import { TestEnvironment } from 'jest-environment-node';

const JEST_GLOBALS = ['test', 'describe', 'beforeAll', 'beforeEach', 'afterEach', 'afterAll'];

/**
 * Jest would load the source and its libraries again for each test file, which costs more than most files' tests do.
 * Here Node imports the file, so a worker loads them once. `import-test.js` makes jest ask for that.
 */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.importTest = (path) => {
      for (const name of JEST_GLOBALS) globalThis[name] = this.global[name];
      // Jest's own `expect` is of another realm, where `expect.any(String)` matches nothing of this one.
      globalThis.expect = expect;
      return import(pathToFileURL(path));
    };
  }
}
