import { branchVerdict, completionOf } from '../../goal/state/proof/evidence.ts';
import { InputError } from '../../lib/errors/errors.ts';
import { proveBranch } from '../../loop/prove-branch.ts';
import type { Base } from '../../loop/recipe/sources.ts';
import { branchHeadline } from '../../report/markdown/check.ts';
import { proofReport } from '../../report/terminal/reports.ts';
import { forTerminal } from '../../report/terminal/text.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Project } from './project.ts';

/** The commit at `ref`, with what it is to be merged into, and the settings there. */
export async function changeAt(
  project: Project,
  ref: string,
): Promise<{ commit: string; base: Base; settings: Settings }> {
  const { repository, flags } = project;
  const baseName = flags.base ?? (await repository.trunk());
  if (baseName === undefined) throw new InputError('No main branch was found. Name one with `--base`.');
  const commitOf = async (name: string): Promise<string> => {
    const commit = await repository.resolve(name);
    if (!commit) throw new InputError(`\`${name}\` is no branch or commit of this repository.`);
    await repository.requireWhole(commit);
    return commit;
  };
  const commit = await commitOf(ref);
  const tip = await commitOf(baseName);
  // The branch may be the one that is checked out, and its own settings must not judge it.
  return { commit, base: { name: baseName, tip }, settings: await project.settings(project.inputs, tip) };
}

export async function prove(project: Project, [ref = '']: string[]): Promise<boolean> {
  const { commit, base, settings } = await changeAt(project, ref);
  return project.withRuntime(settings, async (runtime) => {
    for (const wanted of [commit, base.tip]) await runtime.remote.fetch(wanted, runtime.cancelled);
    runtime.remote.showBranch(base.name.replace(/^origin\//, ''), base.tip);
    const found = await proveBranch(runtime, { base, commit, branch: 'proof' }, (event) => {
      if (event.type === 'step') console.error(forTerminal(runtime.secrets.mask(event.text)));
    });
    const { proof, baseline } = runtime.secrets.masked(found);
    const verdict = branchVerdict(proof);
    console.log(
      project.flags.json
        ? JSON.stringify({
            verdict,
            reason: verdict === 'passed' ? completionOf(proof) : undefined,
            base: baseline.commit,
            ...proof,
            ...Object.assign({}, ...proof.gates.map(({ evidence }) => evidence)),
          })
        : proofReport(branchHeadline(proof), proof, baseline),
    );
    return verdict === 'passed';
  });
}
