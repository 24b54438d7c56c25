import { createRequire } from 'node:module';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/** Each use of a global goes through jest's proxy, which is slow. A constant of the same name is found before it. */
const FAST_GLOBALS = `const {
  Array, Boolean, Buffer, Error, Function, JSON, Map, Math, Number, Object, Promise, Reflect, RegExp, Set, String, Symbol,
  TypeError, Uint8Array, WeakMap, WeakSet, parseInt,
} = globalThis;`;

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(FAST_GLOBALS, this.context);
    // For load-once.js.
    this.global.requireInWorker = createRequire(import.meta.url);
  }
}
