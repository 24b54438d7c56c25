import { join } from 'node:path';
import { toolVariables } from '../../src/workspace/environment.ts';
import { Remote } from '../../src/workspace/remote.ts';
import { Repository } from '../../src/workspace/repository.ts';
import { Secrets } from '../../src/workspace/secrets.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { hasSandbox, scratchFolder } from '../../tests/support/scratch.js';

/** A model wrote the code, so it runs in the sandbox here too. */
export async function passesHiddenTests(project, commit, { hidden }) {
  const folder = scratchFolder();
  const host = toolVariables(process.env);
  const repository = await Repository.create(join(folder, 'repository'), host.PATH);
  await new Remote(repository, project, host).fetch(commit);
  const rules = { host, passed: [], network: false, secrets: new Secrets([]), origin: project };
  const room = await (await Workspace.open({ folder, repository, isolate: hasSandbox(), ...rules })).openRoom(
    commit,
    'judged',
  );
  for (const [path, text] of Object.entries(hidden)) await room.writeFile(path, text);
  const { exitCode, output } = await room.run(`node --test --test-reporter=tap ${Object.keys(hidden).join(' ')}`, {
    seconds: 60,
  });
  // A file that exits before its tests counts as one that passed, under its own name.
  return exitCode === 0 && !output.includes('hidden.test.js');
}
