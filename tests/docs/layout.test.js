import { dirname, join } from 'node:path';
import { readFiles } from '../support/scratch.js';

/** A folder of `src/` imports only from the rows above its own. */
const LAYERS = [
  ['lib', 'goal/budget'],
  ['ecosystems', 'model'],
  ['goal/contract', 'environment'],
  ['git', 'goal/state'],
  ['goal/store', 'sandbox', 'settings'],
  ['recipe'],
  ['agents'],
  ['proof'],
  ['loop'],
  ['backtest', 'report'],
  ['host'],
  ['entry'],
];

const sources = readFiles('src');
const folderOf = (path) => LAYERS.flat().find((folder) => path.startsWith(`${folder}/`));
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));
const importsOf = (path) =>
  [...sources[path].matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)].map(([, target]) => join(dirname(path), target));

test('every folder has a layer, and imports go one way', () => {
  expect(Object.keys(sources).filter((path) => layerOf(path) < 0)).toEqual([]);
  const imports = Object.keys(sources).flatMap((path) => importsOf(path).map((target) => [path, target]));
  expect(imports).toContainEqual(['loop/loop.ts', 'goal/state/turn.ts']);
  expect(imports.filter(([from, to]) => folderOf(from) !== folderOf(to) && layerOf(to) >= layerOf(from))).toEqual([]);
});

test('no files import each other in a circle, not even for types', () => {
  let left = Object.keys(sources);
  for (let before = Infinity; left.length < before; ) {
    before = left.length;
    const open = new Set(left);
    left = left.filter((path) => importsOf(path).some((target) => open.has(target)));
  }
  expect(left).toEqual([]);
});
