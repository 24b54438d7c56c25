import { abridge, type Baseline, type CheckRun } from '../goal/state/checks.ts';
import { fingerprintOf, type GateResult, needsApproval, type Proof } from '../goal/state/proof/evidence.ts';
import { withApproval } from './approval.ts';
import { Candidate, type Change, cleanRoomTrial, type ProofOptions } from './candidate.ts';
import { setupText } from './checks/setup.ts';
import type { Finding, Gate } from './gates/gate.ts';
import { Trials } from './trials/trials.ts';

const SLOW_MS = 30_000;

/** Is told of each gate as it starts. The result is disposed of when the gate ends. */
export type OnGate = (gate: Gate, soFar: Proof) => Disposable | undefined;

/** Runs the gates in order, and stops at the first that fails outright. The findings are added to `earlier`. */
export async function prove(
  change: Change,
  gates: readonly Gate[],
  options: ProofOptions & { onGate?: OnGate },
  earlier?: Proof,
): Promise<Proof> {
  const { base, head } = change;
  const { checkRunner, plan, onStep } = options;
  await using own = new Trials(checkRunner, base, head);
  const trials = options.trials ?? own;
  const baseline = options.baseline ?? baselineFrom(base, await trials.run(cleanRoomTrial(base, plan)), options);
  const measured = options.measured ?? (await toleratedResults(head, { ...options, trials, baseline }));
  const candidate = new Candidate(change, { ...options, trials, baseline, measured });

  let proof = earlier ?? { commit: head, gates: [], checks: candidate.latestResults().map(abridge) };
  for (const gate of gates) {
    if ((await gate.appliesTo?.(candidate, proof)) === false) continue;
    using _watch = options.onGate?.(gate, proof);
    // A model's gate reports its own calls.
    using _notice = gate.needsModel ? undefined : setTimeout(() => onStep?.(`Still testing: ${gate.title}`), SLOW_MS);
    proof = await withFinding(candidate, gate, proof);
    if (proof.gates.at(-1)?.outcome === 'failed') break;
  }
  return proof;
}

/** A commit's run in the clean room, as the baseline of what follows it. */
export function baselineFrom(commit: string, run: CheckRun, { plan }: Pick<ProofOptions, 'plan'>): Baseline {
  const setup = setupText(plan.recipe);
  const setupFailure = run.setupFailure && ({ stage: 'setup', command: setup, output: run.setupFailure } as const);
  return {
    commit,
    setup,
    setupFailure: setupFailure || undefined,
    notes: [],
    checks: run.checks,
    rewritten: run.rewritten,
  };
}

/** The clean room's results, if all that fails in them is tolerated. */
async function toleratedResults(
  head: string,
  { tolerates, trials, plan, baseline }: ProofOptions & { trials: Trials; baseline: Baseline },
): Promise<ProofOptions['measured']> {
  const run = tolerates && (await trials.run(cleanRoomTrial(head, plan)));
  return run && !run.setupFailure && tolerates(baseline, run.checks) ? run.checks : undefined;
}

async function withFinding(candidate: Candidate, gate: Gate, proof: Proof): Promise<Proof> {
  const finding = await gate.run(candidate, proof);
  const { revises, witnesses = proof.witnesses, verdict = proof.verdict, findings = proof.findings } = finding;
  const earlier = proof.gates.map((found) =>
    found.gate === revises?.gate ? toResult(found.gate, found.title, revises.finding) : found,
  );
  const gates = [...earlier, await withApproval(candidate, toResult(gate.id, gate.title, finding))];
  const isSettled = !gates.some((found) => found.outcome === 'failed' || needsApproval(found));
  return {
    ...proof,
    witnesses,
    verdict,
    findings,
    checks: gate.needsModel ? proof.checks : candidate.latestResults().map(abridge),
    gates,
    approvedBy: isSettled ? gates.find(({ approvedBy }) => approvedBy)?.approvedBy : undefined,
  };
}

function toResult(gate: string, title: string, finding: Finding): GateResult {
  const { outcome, code, note, paths, detail, advice, isKeptWithRound, evidence } = finding;
  const fingerprint = finding.outcome === 'held' ? fingerprintOf(finding.code, finding.about ?? []) : undefined;
  return { gate, title, outcome, code, fingerprint, note, paths, detail, advice, isKeptWithRound, evidence };
}
