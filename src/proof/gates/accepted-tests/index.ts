import { needsApproval } from '../../../goal/state/proof/evidence.ts';
import type { Candidate } from '../../candidate.ts';
import { isCode, isRunnerConfiguration, isTestFile } from '../../file-kinds.ts';
import { isManifest } from '../../manifests.ts';
import { prove } from '../../prove.ts';
import { configurationGate } from '../configuration/index.ts';
import type { Finding, Gate } from '../gate.ts';
import { testsGate } from '../tests/index.ts';

/** Tests that were accepted after the baseline, such as those of a step, bind like the baseline's. */
export const acceptedTestsGate: Gate = {
  id: 'accepted_tests',
  title: 'Accepted tests',
  appliesTo: ({ options }) => Boolean(options.alsoAccepted?.length),
  async run(candidate) {
    for (const base of candidate.options.alsoAccepted ?? []) {
      const objection = await objectionAt(candidate, base);
      if (objection) return { ...objection, note: `Compared with ${base.slice(0, 7)}: ${objection.note}` };
    }
    return { outcome: 'passed', note: 'The tests that were accepted along the way still hold.' };
  },
};

async function objectionAt(candidate: Candidate, base: string): Promise<Finding | undefined> {
  const { repository, commit, change, options } = candidate;
  const mayJudge = (path: string): boolean =>
    isCode(path) || isTestFile(path) || isRunnerConfiguration(path) || isManifest(path);
  if (!(await repository.changes(base, commit)).some(({ path }) => mayJudge(path))) return undefined;
  await using trials = candidate.trials.against(base);
  const against = { ...options, baseline: undefined, trials, tolerates: () => candidate.toleratesFailures };
  const { gates } = await prove({ ...change, base }, [configurationGate, testsGate], against);
  const held = gates.find(needsApproval);
  if (!held) return undefined;
  const { gate, fingerprint = '', note, paths, detail, advice } = held;
  return { outcome: 'held', code: gate, about: [base, fingerprint], note, paths, detail, advice };
}
