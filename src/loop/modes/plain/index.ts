import type { Mode } from '../mode.ts';

/** Turns go on until the worker's claim is proven. The loop does that by itself, so no hook is needed. */
export const plainMode: Mode = { applies: () => true };
