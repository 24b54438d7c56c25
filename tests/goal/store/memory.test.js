import { join } from 'node:path';
import { Remote } from '../../../src/git/remote.ts';
import { Repository } from '../../../src/git/repository.ts';
import { RepositoryMemory } from '../../../src/goal/store/shared/memory.ts';
import { systemClock } from '../../../src/lib/clock.ts';
import { commitFiles, git, scratchFolder } from '../../support/scratch.js';

const REF = 'refs/goals/repository.memory';

test('a damaged memory is replaced, and a run that loses a race keeps what the other wrote', async () => {
  const origin = scratchFolder();
  git(origin, ['init', '-q', '--bare']);
  git(origin, ['update-ref', REF, commitFiles(origin, { 'memory.json': '{"testsLeft' }, { message: 'Damaged' })]);
  const repository = await Repository.create(join(scratchFolder(), 'repository'), process.env.PATH);
  const open = (url) =>
    new RepositoryMemory(repository, new Remote(repository, url, {}, systemClock, 1), 'refs/goals/');
  const add = (name) => (memory) => ({ testsLeftToCi: [...(memory.testsLeftToCi ?? []), { name, by: 'ann' }] });

  const [first, second] = [open(origin), open(origin)];
  expect([await first.read(), await second.read()]).toEqual([{}, {}]);
  expect([await first.update(add('a')), await second.update(add('b'))]).toEqual([true, true]);
  expect((await open(origin).read()).testsLeftToCi.map(({ name }) => name)).toEqual(['a', 'b']);
  expect(await open(join(origin, 'gone')).update(add('c'))).toBe(false);
});
