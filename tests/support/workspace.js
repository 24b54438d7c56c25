import { join } from 'node:path';
import { projectAt } from '../../src/git/project.ts';
import { Repository } from '../../src/git/repository.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { recipeFromConventions } from '../../src/recipe/conventions/index.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { commitFiles, hasSandbox, scratchFolder } from './scratch.js';

/** The product's own repository and workspace, with no GitHub and no model. */
export async function openWorkspace({ host = process.env, secrets = [], ...rules } = {}) {
  const folder = scratchFolder();
  const repository = await Repository.create(join(folder, 'repository'), host.PATH);
  const options = {
    folder,
    repository,
    host,
    secrets: new Secrets(secrets),
    origin: 'http://127.0.0.1/none.git',
    isolate: hasSandbox(),
    network: true,
    passed: [],
    ...rules,
  };

  /** Commits files on top of `parent`. As in a worker's checkout, ignored files stay out. */
  const commit = (files, parent) => commitFiles(repository.folder, files, { parent, message: 'Work' });
  return { repository, commit, folder, workspace: await Workspace.open(options) };
}

export async function conventionsAt(repository, commit) {
  return recipeFromConventions(projectAt(repository, commit, await repository.files(commit)));
}
