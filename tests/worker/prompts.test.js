import { layoutOf } from '../../src/worker/prompts.ts';

test('a small repository is listed whole', () => {
  expect(layoutOf(['README.md', 'src/a.js'])).toEqual(['README.md', 'src/a.js']);
});

test('a crowded top level does not hide the folders', () => {
  const loose = Array.from({ length: 50 }, (_, index) => `flag${index}.go`);
  expect(layoutOf(['.github/goal.yml', ...loose, 'verify/a.sh', 'verify/b/c.sh'])).toEqual([
    'verify/',
    ...loose,
    '.github/',
  ]);
});
