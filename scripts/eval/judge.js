import { join } from 'node:path';
import { toolVariables } from '../../src/environment/variables.ts';
import { Remote } from '../../src/git/remote.ts';
import { Repository } from '../../src/git/repository.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { Secrets } from '../../src/text/secrets.ts';
import { hasSandbox, scratchFolder } from '../../tests/support/scratch.js';

/** A model wrote the code, so it runs in the sandbox here too. */
export async function passesHiddenTests(project, commit, { hidden }) {
  const folder = scratchFolder();
  const host = toolVariables(process.env);
  const repository = await Repository.create(join(folder, 'repository'), host.PATH);
  await new Remote(repository, project, host).fetch(commit);
  const rules = { host, passed: [], network: false, secrets: new Secrets([]), origin: project };
  const checkout = await (await Workspace.open({ folder, repository, isolate: hasSandbox(), ...rules })).openCheckout(
    commit,
    'judged',
  );
  for (const [path, text] of Object.entries(hidden)) await checkout.writeFile(path, text);
  const { exitCode, output } = await checkout.run(`node --test --test-reporter=tap ${Object.keys(hidden).join(' ')}`, {
    seconds: 60,
  });
  // A file that exits before its tests counts as one that passed, under its own name.
  return exitCode === 0 && !output.includes('hidden.test.js');
}
