import { fileURLToPath } from 'node:url';
import { edit } from './model/script.js';
import { readFiles } from './scratch.js';

/** A small shop with two faults, each shown by a failing test. */
export const example = readFiles(fileURLToPath(new URL('../fixtures/example', import.meta.url)));

export const fixQuantity = edit('src/cart.js', 'sum + item.price', 'sum + item.price * item.quantity');
export const fixDiscount = edit('src/cart.js', 'return amount - percent;', 'return amount - (amount * percent) / 100;');
export const fixBoth = { calls: [...fixQuantity.calls, ...fixDiscount.calls] };

/** Runs the tests in one process, at a third of the cost of `node --test` and a quarter of `npm test`. */
export const ONE_PROCESS = 'node --test --test-isolation=none';
