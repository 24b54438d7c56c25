import type { FinalClaim, GatesBrief } from '../../agents/verifier/brief.ts';
import type { Pictures } from '../../goal/state/images/pictures.ts';
import { type GateResult, isObjection, type Proof } from '../../goal/state/proof/evidence.ts';
import type { Gate, Rendering } from './gate.ts';
import { gates } from './index.ts';

/** The gate that made a finding, and the finding with its evidence read. A stored goal may name a gate that is gone. */
function withGate(found: GateResult): { gate?: Gate; finding: GateResult } {
  const gate = gates.find(({ id }) => id === found.gate);
  return { gate, finding: { ...found, evidence: gate?.schema?.safeParse(found.evidence).data } };
}

/** One report asks for each finding a dozen times, and escaping a large one is slow. */
const renderings = new WeakMap<GateResult, { proof: Proof; rendering: Rendering }>();

export function renderFinding(found: GateResult, proof: Proof): Rendering {
  const known = renderings.get(found);
  if (known?.proof === proof) return known.rendering;
  const { gate, finding } = withGate(found);
  const rendering = gate?.render?.(finding, proof) ?? {};
  renderings.set(found, { proof, rendering });
  return rendering;
}

/** One field of every gate's rendering, in the gates' order. */
export function renderAll<Field extends keyof Rendering>(proof: Proof, field: Field): Rendering[Field][] {
  return proof.gates.map((finding) => renderFinding(finding, proof)[field]);
}

export function picturesIn(proof: Proof | undefined): Pictures | undefined {
  return proof && renderAll(proof, 'pictures').find(Boolean);
}

export function isJudgement(finding: GateResult): boolean {
  return withGate(finding).gate?.needsModel === true;
}

/** What the verifier is told of the other gates' findings. */
export function briefOnGates(proof: Proof, claim: FinalClaim): GatesBrief {
  const briefs = proof.gates.map((found) => {
    const { gate, finding } = withGate(found);
    return { finding, ...gate?.brief?.(finding, proof, claim) };
  });
  const notes = briefs.map(({ finding: { title, outcome, note, approvedBy }, outcome: word }) => {
    const usual = outcome === 'held' ? (approvedBy ? 'approved' : 'needs approval') : outcome;
    return `${title} (${word ?? usual}): ${note}`;
  });
  const details = proof.gates
    .filter(isObjection)
    .map((finding) => !renderFinding(finding, proof).repeatsChecks && finding.detail);
  const facts = [...notes, ...new Set(details), ...briefs.flatMap((brief) => brief.facts ?? [])];
  const guidance = briefs.flatMap((brief) => brief.guidance ?? []);
  return { facts: facts.filter(Boolean).join('\n'), guidance: guidance.filter(Boolean).join('\n') };
}
