import { World } from './world.js';

/**
 * A world for tests of the loop and the store, whose commands are `sh` and `grep`. It has no `setup` and no sandbox,
 * which cost several processes for each checkout, and its clock is slow enough that a lease is seldom renewed.
 */
export function bareWorld({ inputs, ...options } = {}) {
  return World.quick({ speed: 4, ...options, inputs: { setup: 'none', sandbox: 'off', ...inputs } });
}
