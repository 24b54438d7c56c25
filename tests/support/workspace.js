import { join } from 'node:path';
import { projectAt } from '../../src/git/project.ts';
import { Repository } from '../../src/git/repository.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { recipeFromConventions } from '../../src/recipe/conventions/index.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { git, hasSandbox, scratchFolder, writeFiles } from './scratch.js';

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
  const commit = (files, parent) => {
    const work = scratchFolder();
    const run = (...args) => git(work, ['--git-dir', repository.folder, '--work-tree', work, ...args]);
    run('read-tree', ...(parent ? ['--reset', '-u', parent] : ['--empty']));
    writeFiles(work, files);
    run('add', '--all');
    return run('commit-tree', run('write-tree'), ...(parent ? ['-p', parent] : []), '-m', 'Work');
  };
  return { repository, commit, folder, workspace: await Workspace.open(options) };
}

export async function conventionsAt(repository, commit) {
  return recipeFromConventions(projectAt(repository, commit, await repository.files(commit)));
}
