import { createRequire } from 'node:module';

/**
 * Loads a package, or a path from this folder, once for each worker. Jest would load it again for each test file, and
 * run it more slowly. Its objects are of another realm, so `instanceof` and `toStrictEqual` fail on them.
 */
export const loadOnce = globalThis.requireInWorker ?? createRequire(import.meta.url);
