import { fileURLToPath } from 'node:url';
import { people } from './github/hub.js';
import { edit, write } from './model/script.js';
import { readFiles } from './scratch.js';

/** A small shop whose tests pass, although its total ignores quantities. */
export const green = readFiles(fileURLToPath(new URL('../fixtures/green', import.meta.url)));

export const bugReport = {
  title: 'The total ignores quantities',
  body: 'Three mugs at 250 cents come to 250. I expected 750.',
  user: people.stranger,
};

/** A test file with one test of `total`. */
export const testOf = (title, body) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('${title}', (t) => {
  ${body}
});
`;

export const quantityTest = testOf('counts quantities', 'assert.equal(total([{ price: 250, quantity: 3 }]), 750);');
export const fixedCart = green['src/cart.js'].replace('item.price', '$& * (item.quantity ?? 1)');

export const reproduce = write('test/quantity.test.js', quantityTest);
export const fix = edit('src/cart.js', 'item.price', 'item.price * (item.quantity ?? 1)');
