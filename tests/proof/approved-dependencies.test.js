import { withDependenciesOf } from '../../src/proof/setup/inputs.ts';
import { openWorkspace } from '../support/workspace.js';

const pom = (dependency, plugin) =>
  `<project><dependencies>${dependency}</dependencies><build>${plugin}</build></project>`;

test("an approval takes the worker's dependencies to the trusted code, and nothing that could run", async () => {
  const { workspace, repository, commit } = await openWorkspace();
  const trusted = commit({
    'package.json': '{"scripts":{"test":"jest"}}',
    'pyproject.toml': '[project]\nname = "a"\n',
    'pom.xml': pom('', ''),
    'build.gradle': '',
  });
  const work = commit(
    {
      'package.json': '{"dependencies":{"wanted":"1"},"scripts":{"test":"jest","prepublish":"steal"}}',
      'new/package.json': '{"dependencies":{"wanted":"1"},"scripts":{"postprepare":"steal"}}',
      'pyproject.toml':
        '[project]\nname = "a"\ndependencies = ["wanted"]\n[tool.pdm.scripts]\npost_install = "steal"\n',
      'pom.xml': pom('wanted', 'steal'),
      'requirements/dev.txt': 'wanted',
      'build.gradle': 'steal()',
      'broken/package.json': 'steal',
    },
    trusted,
  );
  const tree = await withDependenciesOf(repository, trusted, work);
  const texts = [...(await repository.readAll(tree, await repository.files(tree)))];
  const holding = (word) => texts.filter(([, text]) => text.includes(word)).map(([path]) => path);
  expect([holding('steal'), holding('wanted')]).toEqual([
    [],
    ['new/package.json', 'package.json', 'pom.xml', 'pyproject.toml', 'requirements/dev.txt'],
  ]);
  await workspace.close();
});
