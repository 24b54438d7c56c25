// Worlds for tests of the host, which need neither npm nor Node to judge the work.
import { bareWorld } from './bare-world.js';
import { example } from './example.js';
import { World } from './world.js';

/** The example's source alone, from which no setup and no check is derived. */
export const cart = { 'src/cart.js': example['src/cart.js'] };

/** For a test that names `npm test`. The script starts no second Node. */
export const npmCart = {
  ...cart,
  'package.json': JSON.stringify({ name: 'shop', scripts: { test: 'grep -q item.quantity src/cart.js' } }),
};

/** Inputs that leave out what a test of the host does not look at. */
export const LEAN = { setup: 'none', transcript: 'false' };

/** A grep is the check, so a goal that fixes the cart ends as proven. */
export const cartWorld = ({ inputs, ...options } = {}) =>
  World.quick({ files: cart, ...options, inputs: { ...LEAN, ...inputs } });

/** No check is set. Unless `files` imply one, the verifier judges alone, which saves a third of a run. */
export const plainWorld = ({ inputs, ...options } = {}) => cartWorld({ ...options, inputs: { checks: '', ...inputs } });

/** `cartWorld` with no sandbox and on a slow clock, as in `bareWorld`. */
export const checkedHostWorld = ({ inputs, ...options } = {}) =>
  bareWorld({ files: cart, ...options, inputs: { ...LEAN, ...inputs } });

/** `plainWorld`, likewise. */
export const hostWorld = ({ inputs, ...options } = {}) =>
  checkedHostWorld({ ...options, inputs: { checks: '', ...inputs } });
