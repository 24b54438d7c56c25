import { posix } from 'node:path';
import type { Review } from '../../../agents/verifier/verdict.ts';
import { THROWN } from '../../../ecosystems/mutants/throwing.ts';
import type { Edit, FileChange } from '../../../git/repository.ts';
import type { Proof } from '../../../goal/state/proof/evidence.ts';
import { describeWitnesses, namesOf, needsJudgement, type Witness } from '../../../goal/state/proof/witness.ts';
import { listSome } from '../../../lib/text/clip.ts';
import { simpleCommands } from '../../../lib/text/shell.ts';
import type { Candidate } from '../../candidate.ts';
import { originalsOf } from '../../originals/originals.ts';
import type { Finding } from '../gate.ts';
import { chooseMutants } from '../mutation/choose.ts';
import { editOf } from '../mutation/reach.ts';
import { withoutWitness, witnessGate } from '../witness/index.ts';
import { missingNamesIn } from '../witness/new-code.ts';
import { editsToOldCode, newScriptsOf } from '../witness/old-code.ts';
import { probesOf, textOnlyEdits } from '../witness/probes.ts';
import { fateIn, type RunProbe, thoseThatRun } from '../witness/runs-change.ts';
import { type Comparison, runOn } from './comparison.ts';

const READS_TEXT =
  /^(?:[ef]?grep|rg|cat|head|tail|sed|awk|[jy]q|tr|cut|sort|uniq|diff|cmp|wc|ls|find|git|test|\[|echo|printf|read|cd|set|exit|true|false|:)?$/;
const MOST_MUTANTS = 8;

/** The witness gate's finding in the light of the review, if that changes it. A test outranks a comparison. */
export async function revisedWitness(
  candidate: Candidate,
  proof: Proof,
  review: Review,
  comparisons: readonly Comparison[],
): Promise<Finding | undefined> {
  const judged = judgedWitness(candidate, proof, review);
  const comparison = comparisons[(review.witness ?? 0) - 1];
  if (!comparison || review.verdict.decision !== 'accept' || (judged ?? proof).witnesses?.length) return judged;
  const found = await asWitness(candidate, comparison, `comparison ${review.witness}`);
  if ('whyNone' in found) {
    const earlier = judged ?? proof.gates.find(({ gate }) => gate === witnessGate.id);
    return withoutWitness(candidate, `${earlier?.note ?? ''} The verifier's ${found.whyNone}`.trim());
  }
  return passedWith(found.witnesses);
}

/** The verifier has answered what no run could. */
function judgedWitness(candidate: Candidate, { witnesses = [], gates }: Proof, review: Review): Finding | undefined {
  const { decision, witnessRunsChange = true } = review.verdict;
  if (!needsJudgement(witnesses) || (decision !== 'accept' && witnessRunsChange)) return undefined;
  if (witnessRunsChange) return passedWith(witnesses, gates.find(({ gate }) => gate === witnessGate.id)?.detail);
  return withoutWitness(
    candidate,
    `The verifier did not find that ${listSome(namesOf(witnesses), 3)} runs the change.`,
  );
}

function passedWith(found: readonly Witness[], detail?: string): Finding {
  const witnesses = found.map((witness): Witness => ({ ...witness, runsChange: witness.runsChange && 'judged' }));
  return { outcome: 'passed', note: describeWitnesses(witnesses), detail, witnesses };
}

async function asWitness(candidate: Candidate, comparison: Comparison, name: string): ReturnType<typeof thoseThatRun> {
  const { command } = comparison;
  if (simpleCommands(command)?.every(({ words: [program = ''] }) => READS_TEXT.test(posix.basename(program))))
    return { whyNone: `${name} only reads files.` };
  const run = (edits: readonly Edit[]): ReturnType<typeof runOn> => runOn(candidate, candidate.commit, command, edits);
  const { work, undone } = await workOf(candidate, command);
  const probes = await probesOf(candidate, work);
  const unreliable = { whyNone: `${name} does not reliably fail on the old code and pass on the new.` };
  if (comparison.old.outcome === 'passed' || comparison.now.outcome !== 'passed') return unreliable;
  // The probes of stylesheets have the old rules and then the new, so they are the second runs. A browser is slow to start.
  const isOnlyStyles = work.length > 0 && probes.decoys.length === work.length;
  if (!isOnlyStyles) {
    // A new test fails on the old code by its absence, so the second run has the new tests.
    const old = await run(undone);
    if (!old.isSetUp || old.outcome === 'passed' || (await run([])).outcome !== 'passed') return unreliable;
    const missesNewCode = old.outcome === 'not_run' || missingNamesIn(old.output).length > 0;
    if (missesNewCode && (await missesAllMutants(candidate, command)))
      return {
        whyNone: `${name} fails on the old code only because that lacks what it calls, and catches no deliberate fault.`,
      };
  }

  const runProbe: RunProbe = async (edits, witnesses, { mustThrow = false } = {}) => {
    const fates = { passed: [], swallowed: [], failed: [], unknown: [] };
    if (edits.length === 0 || witnesses.length === 0) return { ...fates, passed: witnesses };
    const { outcome, output } = await run(edits);
    const ran = { command, outcome, seconds: 0, excerpt: '', hasThrown: output.includes(THROWN) || undefined };
    return { ...fates, [fateIn(ran, [], mustThrow)([])]: witnesses };
  };
  const found = await thoseThatRun(probes, [{ kind: 'comparison', name }], runProbe);
  // A search fails too on a file that was put back, or on a line that was made to throw.
  const isInDoubt = !isOnlyStyles && 'witnesses' in found && needsJudgement(found.witnesses);
  if (isInDoubt && (await run(await textOnlyEdits(candidate, work))).outcome === 'passed')
    return { whyNone: `${name} still passes when all of the code is broken, so it does not run the change.` };
  return found;
}

/** What a command has to run, and the edits that take that out. Where only tests change, it is the edited ones. */
async function workOf(candidate: Candidate, command: string): Promise<{ work: FileChange[]; undone: Edit[] }> {
  const { source } = (await originalsOf(candidate)).restore;
  if (source.length === 0) {
    const work = (await candidate.changes()).filter(({ before }) => before);
    return { work, undone: work.map(({ rawPath, before }) => ({ rawPath, entry: before })) };
  }
  const scripts = await newScriptsOf(candidate, { command });
  const { code, dependencies } = await editsToOldCode(candidate, scripts);
  return { work: source.filter(({ path }) => !scripts.includes(path)), undone: code.length > 0 ? code : dependencies };
}

/** Anything that names new code fails without it, so it must notice wrong code too, if some can be tried. */
async function missesAllMutants(candidate: Candidate, command: string): Promise<boolean> {
  const { commit, options } = candidate;
  const mutants = options.mutationSeconds ? (await chooseMutants(candidate)).slice(0, MOST_MUTANTS) : [];
  for (const mutant of mutants) {
    const edit = await editOf(candidate, mutant.path, mutant.source());
    if ((await runOn(candidate, commit, command, [edit])).outcome === 'failed') return false;
  }
  return mutants.length > 0;
}
