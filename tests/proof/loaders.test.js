import { loadersOf } from '../../src/proof/originals/loaders.ts';
import { openWorkspace } from '../support/workspace.js';

test('a loader is found behind hundreds of files that only mention the name', async () => {
  const { workspace, repository, commit } = await openWorkspace({ isolate: false });
  const others = Array.from({ length: 510 }, (_, index) => [`a/${index}.js`, '// helpers\n']);
  const tree = commit({
    ...Object.fromEntries(others),
    'test/helpers.js': '',
    'z.js': "import './test/helpers.js';\n",
  });
  const loaders = await loadersOf(repository, tree, ['test/helpers.js']);
  await workspace.close();
  expect(loaders.get('test/helpers.js')).toEqual(['z.js']);
});
