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

test('a diff keeps the blank line that ends its last hunk', async () => {
  const repository = await create();
  const [from, to] = [commit(repository, { a: 'old\n\n' }), commit(repository, { a: 'new\n\n' })];
  expect(await repository.diff(from, to)).toMatch(/@@ -1,2 \+1,2 @@\n-old\n\+new\n \n$/);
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

test.each(['sha1', 'sha256'])('git finds no fault in the %s objects that are written without it', async (format) => {
  const identity = { name: 'Zoë <z>\n', email: 'z@example.com' };
  const repository = await Repository.create(join(scratchFolder(), 'repository'), process.env.PATH, identity, format);
  const bytes = Buffer.from([0, 255, 10]);
  const blob = await repository.writeBlob(bytes);
  const texts = Object.entries({ 'goal.json': 'é', goal: '', 10: 'ten', 9: 'nine', é: 'name' });
  const first = await repository.commitFiles({ texts, blobs: [['image', blob]] }, undefined, 'First\n');
  const second = await repository.commit(first, [first, first], 'Sec\0ond é\n', 5);

  await repository.git(['fsck', '--strict', second]);
  expect(await repository.git(['log', '-1', '--format=%P %an %at %s', second])).toBe(`${first} Zoë z 5 Second é`);
  expect(await repository.bytes(['show', `${second}:image`])).toEqual(bytes);
  const listed = [...(await repository.readFolder(second))].map(([name, id]) => `100644 blob ${id}\t${name}\0`);
  expect(await repository.git(['ls-tree', '-z', second])).toBe(listed.join(''));
  await expect(repository.commit(first, [blob], 'Third\n')).rejects.toThrow('is no commit');
});
