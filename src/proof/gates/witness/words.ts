import type { FinalClaim } from '../../../agents/verifier/brief.ts';
import type { GateResult, Proof } from '../../../goal/state/proof/evidence.ts';
import { needsJudgement } from '../../../goal/state/proof/witness.ts';
import { code, fenced } from '../../../lib/markdown/escape.ts';
import { details, list } from '../../../lib/markdown/layout.ts';
import { clipMiddle } from '../../../lib/text/clip.ts';
import type { Brief, Rendering } from '../gate.ts';

const NO_WITNESS = `There is no witness: nothing was seen to fail on the old code and pass on the new. If the goal or the diff changes behaviour, reject, and ask for a test that the checks run and that fails without the change. Accept without one only if behaviour stays the same (a refactoring, docs, an upgrade, tests alone) or no such test can be written here, and say which. If no such test can be written, show the goal met with a comparison and name it as \`witness\`.`;
const WITNESS = 'A test or script counts only if it fails on the old code for the reason that the goal is about.';
const ONLY_TESTS = 'Only tests changed. They count only if they test what the goal asks for, and expect what is right.';
const JUDGE_WITNESS = `No run could show whether the witness runs the change, so that is yours to judge. Read it. If it only finds a name, or only reads the text of the changed file, or passes only because a comment silences a tool, set witness_runs_change to false, and reject if a real test could be written. Otherwise set it to true.`;

/** The finding's `detail` is how the witnesses fail on the old code, for a reviewer to see that the reason is right. */
export function renderWitness({ outcome, detail }: GateResult, { witnesses = [] }: Proof): Rendering {
  const names = witnesses.map(({ name }) => code(name));
  return {
    isInLead: outcome !== 'held',
    headline: 'No test fails without the change, and `require: proof` asks for one',
    cause: '`require: proof` in `.github/goal.yml` asks for a test that fails without the change.',
    gaps: [names.length === 0 && 'That the change works: nothing that runs it fails without it.'],
    // A comparison is shown with the verifier's others.
    section:
      witnesses.some(({ kind }) => kind !== 'faults' && kind !== 'comparison') &&
      details('What fails on the old code', list(names), detail && fenced(detail, 4000)),
  };
}

export function briefOnWitness({ outcome, detail }: GateResult, { witnesses = [] }: Proof, claim: FinalClaim): Brief {
  const usual = witnesses[0]?.kind === 'faults' ? ONLY_TESTS : WITNESS;
  const guidance = [witnesses.length > 0 ? usual : NO_WITNESS, needsJudgement(witnesses) && JUDGE_WITNESS];
  return {
    outcome: outcome === 'passed' ? undefined : 'none',
    facts: [detail && `On the old code:\n${clipMiddle(detail, 2500)}`],
    guidance: claim.proposal === 'complete' ? guidance : [],
  };
}
