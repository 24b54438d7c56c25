import { join } from 'node:path';
import { Repository } from '../../src/git/repository.ts';
import { commitFiles, scratchFolder } from '../support/scratch.js';

const create = () => Repository.create(join(scratchFolder(), 'repository'), process.env.PATH);
const commit = (repository, files) => commitFiles(repository.folder, files, { message: 'Work' });

test('files are read whole and in order, whatever they hold and whatever is missing between them', async () => {
  const repository = await create();
  const files = { empty: '', large: 'é\n'.repeat(200_000), 'named 5': 'x missing\n', 'folder/inner': 'inner' };
  const links = { link: { link: 'folder/inner' }, outside: { link: '/etc/hostname' }, dangling: { link: 'none' } };
  const head = commit(repository, { ...files, ...links });
  const missing = ['absent 7', 'outside', 'dangling', 'folder', 'empty/below', '../up', 'two\nlines'];
  const paths = [...missing, ...Object.keys(files), 'link'];
  const both = await Promise.all([repository.readAll(head, paths), repository.readAll(head, paths.toReversed())]);
  expect(both.map(Object.fromEntries)).toEqual(Array(2).fill({ ...files, link: 'inner' }));
});

test('a commit that was missing is found once it is fetched, and a ref is read as it is now', async () => {
  const [repository, other] = [await create(), await create()];
  const [own, fetched] = [commit(repository, { a: '1' }), commit(other, { a: '2' })];
  await repository.git(['update-ref', 'refs/tip', own]);
  expect([await repository.has(fetched), await repository.read('refs/tip', 'a')]).toEqual([false, '1']);
  await expect(repository.treeOf(fetched)).rejects.toThrow(fetched);

  await repository.git(['fetch', '--keep', other.folder, `+${fetched}:refs/tip`]);
  expect([await repository.has(fetched), await repository.read('refs/tip', 'a')]).toEqual([true, '2']);
});

test('reading goes on after a revision that makes git exit', async () => {
  const repository = await create();
  const head = commit(repository, { a: '1' });
  await expect(repository.find('@{upstream}')).rejects.toThrow('could not be read');
  expect(await repository.read(head, 'a')).toBe('1');
});
