import { dirname, join } from 'node:path';
import { readFiles } from '../support/scratch.js';

/** A folder of `src/` imports only from the rows above its own. */
const LAYERS = [
  ['budget', 'errors', 'net', 'time'],
  ['text'],
  ['ecosystems', 'model'],
  ['contract', 'environment'],
  ['git', 'goal'],
  ['github', 'plans', 'report', 'sandbox', 'settings', 'store', 'telemetry'],
  ['agent', 'branch', 'recipe', 'transcript'],
  ['assistants', 'mcp', 'proof', 'worker'],
  ['loop'],
  ['backtest'],
  ['bot', 'cli'],
  ['action'],
];

const sources = readFiles('src');
const folderOf = (path) => path.split('/')[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

test('every folder has a layer, and imports go one way', () => {
  expect(Object.keys(sources).filter((path) => layerOf(path) < 0)).toEqual([]);
  const imports = Object.entries(sources).flatMap(([path, text]) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)].map(([, target]) => [path, join(dirname(path), target)]),
  );
  expect(imports).toContainEqual(['loop/loop.ts', 'goal/turn.ts']);
  expect(imports.filter(([from, to]) => folderOf(from) !== folderOf(to) && layerOf(to) >= layerOf(from))).toEqual([]);
});
