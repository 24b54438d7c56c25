// The time that the mutants of a 40-line change take, for each bundle that is named: `mutants.js [dist]...`.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { provideBubblewrap } from '../../tests/support/bubblewrap.js';
import { git, scratchFolder, writeFiles } from '../../tests/support/scratch.js';
import { printTable } from './measure.js';

const TEST_MS = 250;
const OTHER_FILES = 11;
const TESTS_PER_FILE = 20;

const OLD_CODE = 'export function cents(amount) {\n  return Math.round(amount * 100);\n}\n';
const NEW_CODE = `
export function shipping(total, isExpress) {
  if (total >= 5000 && !isExpress) {
    return 0;
  }
  let fee = 495;
  if (isExpress) {
    fee += 700;
  }
  return fee;
}

export function discount(total, orders) {
  if (orders < 3) {
    return 0;
  }
  const percent = Math.min(orders - 2, 10);
  const amount = Math.floor((total * percent) / 100);
  return amount > 2000 ? 2000 : amount;
}

export function subtotal(items) {
  let sum = 0;
  for (const item of items) {
    if (item.quantity <= 0 || item.isGift) {
      continue;
    }
    sum += item.price * item.quantity;
  }
  return sum;
}

export function points(total, isMember) {
  if (!isMember || total < 100) {
    return 0;
  }
  const base = Math.floor(total / 100);
  const bonus = total > 10000 ? base * 2 : 0;
  return base + bonus;
}
`;
const NEW_CASES = [
  ['shipping(4999, false)', 495],
  ['shipping(5000, false)', 0],
  ['shipping(5000, true)', 1195],
  ['discount(1000, 2)', 0],
  ['discount(1000, 3)', 10],
  ['discount(90000, 20)', 2000],
  ['subtotal([{ price: 300, quantity: 2 }])', 600],
  ['subtotal([{ price: 300, quantity: -1 }])', 0],
  ['subtotal([{ price: 300, quantity: 1, isGift: true }])', 0],
  ['points(500, false)', 0],
  ['points(500, true)', 5],
  ['points(20000, true)', 600],
];
const OLD_CASES = Array.from({ length: TESTS_PER_FILE }, (_, index) => [`cents(${index})`, index * 100]);

/** Each test waits, as one that talks to a database does. */
function testFile(name, cases) {
  const tests = cases.map(
    ([call, expected], index) =>
      `test('${name}, case ${index + 1} of it', async () => {\n  await wait(${TEST_MS});\n  assert.equal(prices.${call}, ${expected});\n});\n`,
  );
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as wait } from 'node:timers/promises';
import * as prices from '../src/prices.js';
${tests.join('')}`;
}

function makeProject() {
  const folder = scratchFolder();
  const commit = (files) => {
    writeFiles(folder, files);
    git(folder, ['add', '--all']);
    git(folder, ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', 'commit', '--message', 'A change']);
  };
  const others = Array.from({ length: OTHER_FILES }, (_, index) => [
    `test/part-${index}.test.js`,
    testFile(`part ${index}`, OLD_CASES),
  ]);
  git(folder, ['init', '--initial-branch=main']);
  commit({
    ...Object.fromEntries(others),
    'package.json': '{ "type": "module" }\n',
    '.github/goal.yml': 'setup: none\nchecks: node --test --test-concurrency=1\n',
    'src/prices.js': OLD_CODE,
    'test/prices.test.js': testFile('prices', OLD_CASES),
  });
  git(folder, ['switch', '--create', 'work']);
  commit({
    'src/prices.js': OLD_CODE + NEW_CODE,
    'test/prices.test.js': testFile('prices', [...OLD_CASES, ...NEW_CASES]),
  });
  return folder;
}

async function measure(dist) {
  const argv = [resolve(dist, 'cli.js'), 'prove', 'work', '--base', 'main', '--json'];
  const { stdout } = await execa(process.execPath, argv, { cwd: makeProject() });
  const { mutation, checks } = JSON.parse(stdout);
  const { seconds, caught, survivors, untried } = mutation;
  return [dist, checks[0].seconds, seconds, caught, survivors.length, untried];
}

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-bench-')));
try {
  const lack = await provideBubblewrap(join(process.env.TEST_FOLDER, 'bubblewrap'));
  if (lack) throw new Error(lack);
  const rows = [];
  for (const dist of process.argv.length > 2 ? process.argv.slice(2) : ['dist']) rows.push(await measure(dist));
  printTable(['Bundle', 'The suite, s', 'Mutants, s', 'Caught', 'Survived', 'Untried'], rows);
} finally {
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}
