import { InputError } from '../goal/errors.ts';
import { branchVerdict, completionOf } from '../goal/evidence.ts';
import { proveBranch } from '../loop/prove-branch.ts';
import { branchHeadline } from '../report/pull-request.ts';
import { forTerminal, proofReport } from '../report/terminal.ts';
import type { Project } from './project.ts';

export async function prove(project: Project, [ref = '']: string[]): Promise<boolean> {
  const { repository, flags } = project;
  const baseName = flags.base ?? (await repository.trunk());
  if (baseName === undefined) throw new InputError('No main branch was found. Name one with `--base`.');
  const commitOf = async (name: string): Promise<string> => {
    const commit = await repository.resolve(name);
    if (!commit) throw new InputError(`\`${name}\` is no branch or commit of this repository.`);
    return commit;
  };
  const [commit, base] = [await commitOf(ref), await commitOf(baseName)];

  // The branch may be the one that is checked out, and its own settings must not judge it.
  return project.withMachine(await project.settings(project.inputs, base), async (machine) => {
    for (const wanted of [commit, base]) await machine.remote.fetch(wanted, machine.cancelled);
    const found = await proveBranch(machine, { base, commit, branch: 'proof' }, (progress) => {
      if (progress.type === 'step') console.error(forTerminal(progress.text));
    });
    const { proof, baseline } = machine.secrets.masked(found);
    const verdict = branchVerdict(proof);
    console.log(
      flags.json
        ? JSON.stringify({
            verdict,
            reason: verdict === 'passed' ? completionOf(proof) : undefined,
            base: baseline.commit,
            ...proof,
          })
        : proofReport(branchHeadline(proof), proof, baseline),
    );
    return verdict === 'passed';
  });
}
